// WASI's calls on open files. A program's descriptors have numbers of their own, since 3 must be a directory.
import { MAX_TRANSFER } from "../program.js";
import { encodeName } from "../text.js";
import { concatenate } from "../wasm.js";
import { ALL_RIGHTS, APPEND, DIRECTORY, NONBLOCK, READ, SEEK, SOCKET, TELL, WRITE } from "./abi.js";
import { chosenTimes, fail, fileType, setFilestat } from "./abi.js";

export class Descriptors extends Map {
  at(number, needed = 0n) {
    const file = this.get(number) ?? fail("EBADF");
    return (file.rights & needed) === needed ? file : fail("EBADF");
  }

  /** `opened` is the kernel's description of a file. */
  add({ fd, stat, terminal, path }, details, number = this.#lowestFree()) {
    // To isatty(3), a terminal is a character device that cannot seek.
    const rights = (details.rights ?? ALL_RIGHTS) & ~(terminal ? SEEK | TELL : 0n);
    this.set(number, { fd, type: fileType(stat[0]), flags: 0, inheriting: ALL_RIGHTS, path, ...details, rights });
    return number;
  }

  #lowestFree() {
    let number = 3;
    while (this.has(number)) number++;
    return number;
  }
}

function transfers(system, memory, files) {
  const scatter = (vectors, count, result, read) => {
    const buffers = memory.vectors(vectors, count);
    const data = read(buffers.reduce((length, buffer) => length + buffer.length, 0));
    buffers.reduce(
      (rest, buffer) => (buffer.set(rest.subarray(0, buffer.length)), rest.subarray(buffer.length)),
      data,
    );
    memory.setInts(result, data.length);
  };
  const gather = (vectors, count) => {
    let room = MAX_TRANSFER;
    const take = (buffer) => buffer.subarray(0, room - (room = Math.max(0, room - buffer.length)));
    return concatenate(memory.vectors(vectors, count).map(take));
  };
  const socket = (number) => (files.at(number).type === SOCKET ? files.at(number) : fail("ENOTSOCK"));
  const calls = {
    fd_read(number, vectors, count, result) {
      const { fd, flags } = files.at(number, READ);
      scatter(vectors, count, result, (length) => system.call("read", fd, length, !(flags & NONBLOCK)));
    },
    fd_pread(number, vectors, count, offset, result) {
      const { fd } = files.at(number, READ);
      scatter(vectors, count, result, (length) => system.call("pread", fd, length, Number(offset)));
    },
    fd_write(number, vectors, count, result) {
      const { fd, flags, appends } = files.at(number, WRITE);
      if (flags & APPEND && !appends) system.defer("seek", fd, 0, 2);
      memory.setInts(result, system.call("write", fd, !(flags & NONBLOCK), gather(vectors, count)));
    },
    fd_pwrite(number, vectors, count, offset, result) {
      const { fd } = files.at(number, WRITE);
      memory.setInts(result, system.call("pwrite", fd, Number(offset), gather(vectors, count)));
    },
    sock_accept: (number) => socket(number) && fail("EINVAL"),
    sock_recv(number, vectors, count, flags, result, resultFlags) {
      if (socket(number) && flags) fail("ENOTSUP");
      calls.fd_read(number, vectors, count, result);
      memory.setShorts(resultFlags, 0);
    },
    sock_send: (number, vectors, count, _, result) =>
      socket(number) && calls.fd_write(number, vectors, count, result),
    sock_shutdown: (number, how) => socket(number) && how & 2 && system.call("shutdown", socket(number).fd),
  };
  return calls;
}

function directories(system, memory, files) {
  const preopenName = (number) => encodeName(files.at(number).preopen ?? fail("EBADF"));
  return {
    fd_prestat_get: (number, result) => memory.setInts(result, 0, preopenName(number).length),
    fd_prestat_dir_name(number, buffer, length) {
      const name = preopenName(number);
      memory.bytes.set(name.length <= length ? name : fail("ENAMETOOLONG"), buffer);
    },
    fd_readdir(number, buffer, length, cookie, result) {
      const file = files.at(number);
      if (file.type !== DIRECTORY) fail("ENOTDIR");
      const dots = (name) => [name, 0o040000, system.call("stat", `${file.path}/${name}`)[2]];
      if (!cookie || !file.entries) file.entries = [dots("."), dots(".."), ...system.call("list", file.path)];
      let used = 0;
      for (let index = Number(cookie); index < file.entries.length && used < length; index++) {
        const [name, mode, inode] = file.entries[index];
        const bytes = encodeName(name);
        const head = BigUint64Array.from([index + 1, inode, bytes.length + fileType(mode) * 2 ** 32], BigInt);
        const entry = concatenate([new Uint8Array(head.buffer), bytes]).subarray(0, length - used);
        memory.bytes.set(entry, buffer + used);
        used += entry.length;
      }
      memory.setInts(result, used);
    },
  };
}

export function descriptorCalls(system, memory, files) {
  const seek = (number, offset, whence, result) =>
    memory.setLongs(result, system.call("seek", files.at(number).fd, Number(offset), whence));
  const close = (number) => {
    system.call("close", files.at(number).fd);
    files.delete(number);
  };
  const sync = (number) => files.at(number) && system.call("sync");
  return {
    ...transfers(system, memory, files),
    ...directories(system, memory, files),
    fd_advise: (number, _offset, _length, advice) => files.at(number) && advice > 5 && fail("EINVAL"),
    fd_allocate(number, offset, length) {
      const [{ fd }, end] = [files.at(number, WRITE), Number(offset + length)];
      if (system.call("fstat", fd)[1] < end) system.call("truncate", fd, end);
    },
    fd_close: close,
    fd_datasync: sync,
    fd_sync: sync,
    fd_fdstat_get(number, result) {
      const { type, flags, rights, inheriting } = files.at(number);
      memory.setLongs(result, type + (flags << 16), rights, inheriting);
    },
    fd_fdstat_set_flags(number, flags) {
      if (files.at(number).appends && !(flags & APPEND)) fail("ENOTSUP");
      files.at(number).flags = flags;
    },
    fd_fdstat_set_rights(number, rights, inheriting) {
      const file = files.at(number);
      if (rights & ~file.rights || inheriting & ~file.inheriting) fail("ENOTCAPABLE");
      Object.assign(file, { rights, inheriting });
    },
    fd_filestat_get: (number, result) => setFilestat(memory, result, system.call("fstat", files.at(number).fd)),
    fd_filestat_set_size: (number, size) => system.call("truncate", files.at(number).fd, Number(size)),
    fd_filestat_set_times: (number, ...times) =>
      system.call("utime", pathOf(system, files.at(number)), ...chosenTimes(system, ...times)),
    fd_renumber(from, to) {
      const file = files.at(from);
      if (from === to) return;
      close(to);
      files.set(to, file).delete(from);
    },
    fd_seek: seek,
    fd_tell: (number, result) => seek(number, 0, 1, result),
  };
}

/** The kernel changes attributes only by name, so the name that a file was opened by must still be its own. */
export function pathOf(system, { fd, path }) {
  const [opened, named] = [system.call("fstat", fd), system.call("stat", path ?? fail("ENOTSUP"))];
  return opened[2] === named[2] && opened[3] === named[3] ? path : fail("ENOENT");
}
