// Puts the kernel under Emscripten's C library, by replacing what the interpreter imports.
import { SystemError } from "../program.js";
import { decodeName, encodeName } from "../text.js";
import { descriptorCalls, read, wasiCalls } from "./descriptors.js";
import { pathCalls } from "./paths.js";

const [MAP_SHARED, PROT_WRITE, PAGE, SIGABRT, DAY] = [1, 2, 65536, 6, 86400];

/** A mapping is a copy, which is written back when it is flushed or dropped. */
function mappings(table, memory, module) {
  const mapped = new Map();
  function flush(address, length, protection, flags) {
    const [start, { file, offset }] = [...mapped].find(
      ([base, { size }]) => address >= base && address < base + size,
    );
    const at = offset + address - start;
    const end = protection & PROT_WRITE && flags & MAP_SHARED ? Math.min(length, file.stat()[1] - at) : 0;
    for (let done = 0; done < end;) done += file.write(memory.slice(address + done, end - done), at + done);
  }
  return {
    _mmap_js(size, _protection, _flags, fd, offset, allocated, out) {
      const file = table.shared(fd);
      const address = module._emscripten_builtin_memalign(PAGE, size);
      if (!address) throw new SystemError("ENOMEM");
      read(file, [memory.slice(address, size).fill(0)], Number(offset));
      file.references++;
      mapped.set(address, { file, size, offset: Number(offset) });
      memory.setInts(allocated, 1);
      memory.setInts(out, address);
    },
    _msync_js: (address, length, protection, flags) =>
      mapped.size && flush(address, length, protection, flags),
    _munmap_js(address, ...rest) {
      flush(address, ...rest);
      table.release(mapped.get(address).file);
      mapped.delete(address);
    },
  };
}

/** Local time follows TZ. `process.offset(seconds)` gives twice the offset from UTC, plus one in summer. */
function clocks(process, memory) {
  function setLocalTime(seconds, out) {
    const zone = process.offset(seconds);
    const date = new Date((seconds + (zone >> 1)) * 1000);
    const dayOfYear = Math.floor((date - new Date(date).setUTCMonth(0, 1)) / DAY / 1000);
    const fields = ["Seconds", "Minutes", "Hours", "Date", "Month"].map((name) => date[`getUTC${name}`]());
    memory.setInts(
      out,
      ...fields,
      date.getUTCFullYear() - 1900,
      date.getUTCDay(),
      dayOfYear,
      zone & 1,
      zone >> 1,
    );
  }
  return {
    _tzset_js: (_offset, _summer, ...names) =>
      names.forEach((name) => memory.bytes.set(encodeName("UTC\0"), name)),
    _localtime_js: (seconds, out) => setLocalTime(Number(seconds), out),
    _mktime_js(address) {
      const [second, minute, hour, day, month, year, , , summer] = Array.from({ length: 9 }, (_, index) =>
        memory.int(address + 4 * index),
      );
      const wall =
        new Date(0).setUTCFullYear(year + 1900, month, day) / 1000 + hour * 3600 + minute * 60 + second;
      if (Number.isNaN(wall)) return -1n;
      const zones = [wall - DAY, wall + DAY].map((seconds) => process.offset(seconds));
      const fits = (zone) =>
        summer < 0 ? process.offset(wall - (zone >> 1)) === zone : (zone & 1) === Math.sign(summer);
      const seconds = wall - ((zones.find(fits) ?? zones[0]) >> 1);
      setLocalTime(seconds, address);
      return BigInt(seconds);
    },
    // Every program counts from the same moment, which a snapshot's readings come before.
    emscripten_get_now: () => performance.timeOrigin + performance.now(),
  };
}

export function replaceImports({ env, wasi_snapshot_preview1: wasi }, process) {
  const { table, memory, module } = process;
  const withErrno =
    (sign, call) =>
    (...words) => {
      try {
        return call(...words) ?? 0;
      } catch (error) {
        if (!(error instanceof SystemError)) throw error;
        process.failure = error.message;
        return sign * module.ERRNO_CODES[error.code];
      }
    };
  // Extension modules are linked against these too, which needs the signature.
  const replace = (name, call) => (env[name] = wasi[name] = Object.assign(call, { sig: env[name].sig }));

  for (const [name, call] of Object.entries({
    ...pathCalls(table, memory),
    ...descriptorCalls(table, memory),
  }))
    replace(`__syscall_${name}`, withErrno(-1, call));
  for (const [name, call] of Object.entries(wasiCalls(table, memory))) replace(name, withErrno(1, call));
  for (const [name, call] of Object.entries(mappings(table, memory, module)))
    replace(name, withErrno(-1, call));

  const { emscripten_resize_heap: grow } = env;
  let bySignal = false;
  function exit(status) {
    if (!table.cwd) throw new Error(decodeName(table.file(2).read(Infinity, 0)));
    table.system.exit(status, bySignal ? status - 128 : 0);
  }
  const others = {
    ...clocks(process, memory),
    emscripten_resize_heap: (size) => size >>> 0 <= process.memoryLimit && grow(size),
    _Py_CheckEmscriptenSignals_Helper: () => (process.takeSignals(), 0),
    // The C library does this just before a signal's default action ends the program.
    _emscripten_runtime_keepalive_clear: () => void (bySignal = true),
    _abort_js: () => table.system.exit(0, SIGABRT),
    proc_exit: (status) => exit(status),
    exit: (status) => (module._fflush(0), exit(status)),
  };
  for (const [name, call] of Object.entries(others)) replace(name, call);
}

/** The dynamic linker reads the libraries that an extension needs through Emscripten's own file system. */
export function replaceLinkerFiles({ table, module }) {
  const { lookupPath } = module.FS;
  module.FS.lookupPath = (path, options) => (options ? lookupPath(path, options) : table.stat(path, true));
  module.FS.readFile = (path) => {
    const fd = table.open(path, 0, 0);
    const bytes = new Uint8Array(table.file(fd).stat()[1]);
    read(table.file(fd), [bytes]);
    table.close(fd);
    return bytes;
  };
}
