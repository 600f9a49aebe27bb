// A WASI preview 1 host: its imports, made of system calls. Those that are not about files are here.
import { SystemError } from "../program.js";
import { Memory } from "../python/memory.js";
import { encodeName } from "../text.js";
import { concatenate } from "../wasm.js";
import { ERRNOS, fail } from "./abi.js";
import { Descriptors, descriptorCalls } from "./descriptors.js";
import { pathCalls } from "./paths.js";

const [CLOCK, FD_READ] = [0, 1];
const [POLLIN, POLLOUT, POLLERR, POLLHUP] = [1, 4, 8, 16];
const [SUBSCRIPTION_SIZE, EVENT_SIZE] = [48, 32];
const MAX_RANDOM = 65536;

class Exit {
  constructor(status) {
    this.status = status;
  }
}

/** Nanoseconds. A worker cannot measure its processor time, so those clocks follow the monotonic one. */
function now(clock) {
  if (clock >>> 0 > 3) fail("EINVAL");
  return clock ? BigInt(Math.round(performance.now() * 1e6)) : BigInt(Date.now()) * 1_000_000n;
}

function stringCalls(memory, prefix, strings) {
  const encoded = strings.map((string) => encodeName(`${string}\0`));
  const whole = concatenate(encoded);
  return {
    [`${prefix}_sizes_get`](count, size) {
      memory.setInts(count, encoded.length);
      memory.setInts(size, whole.length);
    },
    [`${prefix}_get`](pointers, buffer) {
      memory.bytes.set(whole, buffer);
      encoded.reduce((at, { length }, index) => (memory.setInts(pointers + 4 * index, at), at + length), buffer);
    },
  };
}

function poll(system, memory, files, subscriptions, events, count, result) {
  if (!count) fail("EINVAL");
  const all = Array.from({ length: count }, (_, index) => {
    const address = subscriptions + SUBSCRIPTION_SIZE * index;
    const [type, subject] = [memory.bytes[address + 8], memory.int(address + 16)];
    const event = { type, tag: memory.view.getBigInt64(address, true) };
    if (type !== CLOCK) return { ...event, fd: files.get(subject)?.fd ?? -1 };
    const origin = memory.bytes[address + 40] & 1 ? now(subject) : 0n;
    return { ...event, delay: Math.max(0, Number(memory.view.getBigUint64(address + 24, true) - origin) / 1e9) };
  });
  const watched = all.filter(({ type }) => type !== CLOCK);
  const delay = Math.min(...all.map((event) => event.delay ?? Infinity));
  const wanted = watched.map(({ fd, type }) => [fd, type === FD_READ ? POLLIN : POLLOUT]);
  const states = system.call("poll", wanted, delay === Infinity ? null : delay);
  const ready = watched.filter((event, index) => (event.state = states[index]));
  const happened = ready.length ? ready : all.filter((event) => event.delay === delay);
  happened.forEach(({ tag, type, fd, state = 0 }, index) => {
    const errno = ERRNOS.indexOf(fd === -1 ? "EBADF" : state & POLLERR ? "EIO" : "ESUCCESS");
    const length = state & POLLIN ? system.call("available", fd) : 0;
    memory.setLongs(events + EVENT_SIZE * index, tag, errno + (type << 16), length, state & POLLHUP ? 1 : 0);
  });
  memory.setInts(result, happened.length);
}

function asImport(call) {
  return (...words) => {
    try {
      call(...words);
      return 0;
    } catch (error) {
      if (error instanceof RangeError) return ERRNOS.indexOf("EFAULT");
      if (!(error instanceof SystemError)) throw error;
      return ERRNOS.indexOf(ERRNOS.includes(error.code) ? error.code : "EIO");
    }
  };
}

export class Host {
  #memory = new Memory();

  /** `standard` describes descriptors 0 to 2. Each of `preopens` has a `name`, a `path` and perhaps an `origin`. */
  constructor(system, { args, env, standard, preopens }) {
    const [memory, files] = [this.#memory, new Descriptors()];
    standard.forEach((file, number) => file && files.add(file, {}, number));
    for (const { name, path, origin } of preopens)
      files.add(system.call("open", path, 0), { preopen: name, origin });
    const variables = Object.entries(env).map((pair) => pair.join("="));
    const calls = {
      ...descriptorCalls(system, memory, files),
      ...pathCalls(system, memory, files),
      ...stringCalls(memory, "args", args),
      ...stringCalls(memory, "environ", variables),
      clock_res_get: (clock, result) => (now(clock), memory.setLongs(result, clock ? 20_000 : 1_000_000)),
      clock_time_get: (clock, _, result) => memory.setLongs(result, now(clock)),
      poll_oneoff: (...words) => poll(system, memory, files, ...words),
      proc_exit(status) {
        throw new Exit(status);
      },
      // WASI's numbers are Linux's, without SIGSTKFLT.
      proc_raise: (signal) => system.call("kill", system.call("start").pid, signal < 16 ? signal : signal + 1),
      random_get(buffer, length) {
        for (let done = 0; done < length; done += MAX_RANDOM)
          crypto.getRandomValues(memory.slice(buffer + done, Math.min(MAX_RANDOM, length - done)));
      },
      sched_yield: () => system.signals(),
    };
    this.imports = Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, asImport(call)]));
  }

  /** Calls `entry`, if the instance exports it, and gives the exit status. */
  run(instance, entry) {
    this.#memory.wasm = instance.exports.memory;
    try {
      instance.exports[entry]?.();
      return 0;
    } catch (error) {
      if (error instanceof Exit) return error.status;
      throw error;
    }
  }
}
