// The built-in modules, by name.
import EventEmitter from "events";
import path from "path-browserify";
import Stream from "readable-stream";
import { StringDecoder } from "string_decoder";
import { Host } from "../wasi/host.js";
import { assert } from "./assert.js";
import { Buffer } from "./buffer.js";
import { createChildProcess } from "./children.js";
import { SIGNALS, USER } from "./process.js";
import { readline } from "./readline.js";
import { fileURLToPath, pathToFileURL } from "./url.js";
import { PROMISIFIED, util } from "./util.js";

function createOs({ env, platform, arch }) {
  const homedir = () => env.HOME ?? "/home/user";
  return {
    EOL: "\n",
    devNull: "/dev/null",
    constants: { signals: SIGNALS },
    arch: () => arch,
    availableParallelism: () => 1,
    cpus: () => [],
    endianness: () => "LE",
    homedir,
    hostname: () => "pinion",
    platform: () => platform,
    release: () => "0",
    tmpdir: () => env.TMPDIR?.replace(/(?<=.)\/$/, "") || "/tmp",
    type: () => "Linux",
    userInfo: () => ({ uid: USER, gid: USER, username: "user", homedir: homedir(), shell: "/bin/bash" }),
  };
}

const MAX_HASHED = 60 << 20;

/** The frame is not a secure context, so the browser withholds its own hashes and `randomUUID`. */
function createCrypto(system) {
  function createHash(algorithm) {
    const parts = [];
    const hash = {
      update: (data, encoding) => (parts.push(Buffer.from(data, encoding)), hash),
      digest(encoding) {
        const data = Buffer.concat(parts);
        if (data.length > MAX_HASHED) throw new RangeError(`At most ${MAX_HASHED >> 20} MiB can be hashed`);
        const digest = Buffer.from(system.call("digest", algorithm.toLowerCase().replace("-", ""), data));
        return encoding ? digest.toString(encoding) : digest;
      },
    };
    return hash;
  }
  crypto.randomUUID ??= () => {
    const bytes = randomBytes(16);
    [bytes[6], bytes[8]] = [(bytes[6] & 15) | 64, (bytes[8] & 63) | 128];
    return bytes.toString("hex").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  };
  const randomBytes = (size) => {
    const bytes = Buffer.alloc(size);
    for (let done = 0; done < size; done += 65536) crypto.getRandomValues(bytes.subarray(done, done + 65536));
    return bytes;
  };
  return {
    createHash,
    webcrypto: crypto,
    getRandomValues: (array) => crypto.getRandomValues(array),
    randomUUID: () => crypto.randomUUID(),
    randomBytes: (size, callback) =>
      callback ? void setImmediate(callback, null, randomBytes(size)) : randomBytes(size),
  };
}

function createWasi(system, files) {
  return class WASI {
    #host;

    constructor({ args = [], env = {}, preopens = {}, stdin = 0, stdout = 1, stderr = 2 } = {}) {
      const describe = (fd) => files.find((file) => file.fd === fd) ?? { fd, stat: system.call("fstat", fd) };
      const directories = Object.entries(preopens).map(([name, path]) => ({ name, path }));
      this.#host = new Host(system, {
        args,
        env,
        standard: [stdin, stdout, stderr].map(describe),
        preopens: directories,
      });
      this.wasiImport = this.#host.imports;
    }

    getImportObject = () => ({ wasi_snapshot_preview1: this.wasiImport });
    start = (instance) => this.#host.run(instance, "_start");
    initialize = (instance) => void this.#host.run(instance, "_initialize");
  };
}

function timerPromises(timers) {
  const setTimeout = (delay, value, { signal, ref = true } = {}) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const timer = timers.setTimeout(resolve, delay, value);
      if (!ref) timer.unref();
      signal?.addEventListener("abort", () => (timer.close(), reject(signal.reason)));
    });
  const setImmediate = (value) => new Promise((resolve) => timers.setImmediate(resolve, value));
  [timers.setTimeout[PROMISIFIED], timers.setImmediate[PROMISIFIED]] = [setTimeout, setImmediate];
  return { setTimeout, setImmediate };
}

export function createBuiltins({ system, loop, timers, process, fs }, start) {
  Object.assign(path, { toNamespacedPath: (name) => name });
  const promises = timerPromises(timers);
  const isatty = (number) => start.files.some(({ fd, terminal }) => fd === number && terminal);
  return {
    assert,
    "assert/strict": assert.strict,
    buffer: { Buffer, Blob, atob, btoa },
    child_process: createChildProcess(system, loop),
    console,
    crypto: createCrypto(system),
    events: EventEmitter,
    fs,
    "fs/promises": fs.promises,
    os: createOs(process),
    path,
    "path/posix": path,
    perf_hooks: { performance },
    process,
    readline,
    "readline/promises": readline.promises,
    stream: Stream,
    "stream/promises": Stream.promises,
    string_decoder: { StringDecoder },
    timers: { ...timers, promises },
    "timers/promises": promises,
    tty: { isatty },
    url: { URL, URLSearchParams, fileURLToPath, pathToFileURL },
    util,
    wasi: { WASI: createWasi(system, start.files) },
  };
}
