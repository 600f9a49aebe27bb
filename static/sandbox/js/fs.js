// fs: each operation as a blocking function, with a callback and with a promise, and streams on files.
import { Readable, Writable } from "readable-stream";
import { Ended, SystemError } from "../program.js";
import { Buffer } from "./buffer.js";
import { Dirent, Stats, constants, createOperations, span, toOptions, toPath } from "./files.js";
import { checked } from "./loop.js";
import { BLOCK } from "./streams.js";

const SYSCALLS = {
  readFile: "open",
  writeFile: "open",
  appendFile: "open",
  readdir: "scandir",
  copyFile: "copyfile",
};
const TWO_PATHS = ["rename", "link", "symlink", "copyFile"];
const ERRNOS = {
  EPERM: 1,
  ENOENT: 2,
  EIO: 5,
  EBADF: 9,
  EAGAIN: 11,
  EACCES: 13,
  EEXIST: 17,
  EXDEV: 18,
  ENOTDIR: 20,
  EISDIR: 21,
  EINVAL: 22,
  EMFILE: 24,
  ENOSPC: 28,
  ESPIPE: 29,
  EROFS: 30,
  EPIPE: 32,
  ENOTEMPTY: 39,
  ELOOP: 40,
};
const WORDING = { EEXIST: "file already exists", EISDIR: "illegal operation on a directory" };

/** Words a failed system call as Node.js does. */
function explained(error, name, [first, second]) {
  if (!(error instanceof SystemError)) return error;
  const [code, syscall] = [error.code, SYSCALLS[name] ?? name];
  const details = { errno: -(ERRNOS[code] ?? ERRNOS.EIO), code, syscall };
  let message = `${code}: ${WORDING[code] ?? error.message.replace(/^./, (letter) => letter.toLowerCase())}, ${syscall}`;
  if (typeof (first.fd ?? first) !== "number") message += ` '${(details.path = toPath(first))}'`;
  if (TWO_PATHS.includes(name)) message += ` -> '${(details.dest = toPath(second))}'`;
  return Object.assign(new Error(message), details);
}

function fileStreams(fs) {
  function lifeOf(path, options, defaultFlags) {
    const { fd = null, flags = defaultFlags, mode, autoClose = true } = options;
    function construct(done) {
      Object.assign(this, { path, fd: fd?.fd ?? fd });
      if (fd !== null) return done();
      return fs.open(path, flags, mode, (error, opened) => {
        if (!error) (this.emit("open", (this.fd = opened)), this.emit("ready"));
        done(error);
      });
    }
    function destroy(error, done) {
      if (autoClose && this.fd !== null) fs.closeSync(this.fd);
      done(error);
    }
    return { highWaterMark: options.highWaterMark ?? BLOCK, signal: options.signal, construct, destroy };
  }
  return {
    createReadStream(path, options) {
      const { start, end = Infinity, encoding } = (options = toOptions(options));
      let position = start ?? 0;
      function read(size) {
        const buffer = Buffer.alloc(Math.min(size, end + 1 - position));
        fs.read(this.fd, buffer, 0, buffer.length, start === undefined ? null : position, (error, count) => {
          position += count;
          return error ? this.destroy(error) : this.push(count ? buffer.subarray(0, count) : null);
        });
      }
      const stream = new Readable({ ...lifeOf(path, options, "r"), encoding, read });
      return Object.assign(stream, { close: () => stream.destroy() });
    },
    createWriteStream(path, options) {
      let { start: position, encoding: defaultEncoding } = (options = toOptions(options));
      function write(chunk, _, done) {
        fs.write(this.fd, chunk, 0, chunk.length, position, done);
        if (position !== undefined) position += chunk.length;
      }
      const stream = new Writable({ ...lifeOf(path, options, "w"), defaultEncoding, write });
      return Object.assign(stream, { close: (done) => stream.end(done) });
    },
  };
}

function fileHandle(fs, later, fd) {
  const handle = {
    fd,
    read: async (buffer, ...rest) => ({ bytesRead: await later.read(fd, buffer, ...rest), buffer }),
    write: async (buffer, ...rest) => ({ bytesWritten: await later.write(fd, buffer, ...rest), buffer }),
    close: async () => void (handle.fd >= 0 && ((handle.fd = -1), await later.close(fd))),
    createReadStream: (options) => fs.createReadStream(null, { ...options, fd }),
    createWriteStream: (options) => fs.createWriteStream(null, { ...options, fd }),
  };
  for (const name of [
    "readFile",
    "writeFile",
    "appendFile",
    "stat",
    "sync",
    "datasync",
    "truncate",
    "chmod",
    "utimes",
  ])
    handle[name] = (...words) => (later[`f${name}`] ?? later[name])(handle.fd, ...words);
  return handle;
}

export function createFs(system, loop, { setImmediate }) {
  const fs = { constants, Dirent, Stats };
  const later = {};
  for (const [name, operation] of Object.entries(createOperations(system))) {
    const blocking = (fs[`${name}Sync`] = (...words) => {
      try {
        return operation(...words);
      } catch (error) {
        throw explained(error, name, words);
      }
    });
    // The work is done at once, which keeps its order. Only the news of it waits for a turn of the loop.
    later[name] = (...words) =>
      new Promise((resolve, reject) => {
        try {
          setImmediate(resolve, blocking(...words));
        } catch (error) {
          if (!(error instanceof Ended)) setImmediate(reject, error);
        }
      });
    fs[name] = (...words) => {
      const callback = name === "close" && words.length < 2 ? () => {} : checked(words.pop());
      const buffer = name === "read" || name === "write" ? [words[1]] : [];
      later[name](...words).then(
        (value) => loop.dispatch(callback, null, ...(value === undefined ? [] : [value]), ...buffer),
        (error) => loop.dispatch(callback, error),
      );
    };
  }
  // A terminal or a pipe may have nothing for a long time, during which timers must still fire.
  const readAtOnce = later.read;
  later.read = async (fd, ...where) => {
    const [into, position] = span(...where);
    if (position !== null || fs.fstatSync(fd).isFile()) return readAtOnce(fd, ...where);
    const data = await loop.during(system.ask("read", fd, into.length)).catch((error) => {
      throw explained(error, "read", [fd]);
    });
    into.set(data);
    return data.length;
  };
  fs.existsSync = (path) => {
    try {
      return Boolean(system.call("stat", toPath(path)));
    } catch {
      return false;
    }
  };
  fs.realpathSync.native = fs.realpathSync;
  fs.realpath.native = fs.realpath;
  fs.promises = {
    ...later,
    constants,
    open: async (...words) => fileHandle(fs, later, await later.open(...words)),
  };
  return Object.assign(fs, fileStreams(fs));
}
