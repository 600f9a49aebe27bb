// The operations of `fs`, in the blocking form from which the others are made.
import paths from "path-browserify";
import { MAX_TRANSFER, SystemError } from "../program.js";
import { decodeName } from "../text.js";
import { pathOf } from "../wasi/descriptors.js";
import { readToEnd } from "../wasm.js";
import { Buffer, asBuffer } from "./buffer.js";
import { writeAll } from "./output.js";
import { USER } from "./process.js";
import { fileURLToPath } from "./url.js";

export const constants = {
  ...{ F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4, COPYFILE_EXCL: 1, O_RDONLY: 0, O_WRONLY: 1, O_RDWR: 2, O_CREAT: 0o100 },
  ...{ O_EXCL: 0o200, O_TRUNC: 0o1000, O_APPEND: 0o2000, O_NONBLOCK: 0o4000, O_DIRECTORY: 0o200000 },
  ...{ O_NOFOLLOW: 0o400000, S_IFMT: 0o170000, S_IFREG: 0o100000, S_IFDIR: 0o40000, S_IFLNK: 0o120000 },
};
const KINDS = { FIFO: 1, CharacterDevice: 2, Directory: 4, BlockDevice: 6, File: 8, SymbolicLink: 10, Socket: 12 };
const MODE = Symbol("mode");

class Entry {
  constructor(mode) {
    Object.defineProperty(this, MODE, { value: mode });
  }
}
for (const [kind, number] of Object.entries(KINDS))
  Entry.prototype[`is${kind}`] = function () {
    return this[MODE] >> 12 === number;
  };

export class Dirent extends Entry {}

export class Stats extends Entry {
  constructor([mode, size, ino, dev, nlink, ...times], bigint) {
    super(mode);
    const fields = { dev, mode, nlink, uid: USER, gid: USER, rdev: 0, blksize: 4096, ino, size };
    fields.blocks = Math.ceil(size / 512);
    for (const [name, index] of Object.entries({ atime: 0, mtime: 2, ctime: 4, birthtime: 4 })) {
      fields[`${name}Ms`] = times[index] * 1000 + times[index + 1] / 1e6;
      this[name] = new Date(Math.round(fields[`${name}Ms`]));
    }
    for (const [name, value] of Object.entries(fields)) this[name] = bigint ? BigInt(Math.floor(value)) : value;
  }
}

function invalid(name, value, code = "ERR_INVALID_ARG_TYPE") {
  throw Object.assign(new TypeError(`The "${name}" argument is invalid. Received ${String(value)}`), { code });
}

function refuse(code, message) {
  throw new SystemError(code, message);
}

export function toPath(path) {
  if (path instanceof URL) return fileURLToPath(path);
  return typeof path === "string" ? path : path instanceof Uint8Array ? decodeName(path) : invalid("path", path);
}

function toFlags(flags) {
  if (typeof flags === "number") return flags;
  if (!/^(rs?|[wa]x?|as)\+?$/.test(flags)) invalid("flags", flags, "ERR_INVALID_ARG_VALUE");
  const { O_CREAT, O_TRUNC, O_APPEND, O_EXCL } = constants;
  const access = flags.endsWith("+") ? 2 : flags[0] === "r" ? 0 : 1;
  return access | { r: 0, w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND }[flags[0]] | (flags[1] === "x" ? O_EXCL : 0);
}

function toTime(time) {
  const microseconds = Math.round((time instanceof Date ? time / 1000 : Number(time)) * 1e6);
  const seconds = Math.floor(microseconds / 1e6);
  return [seconds, (microseconds - seconds * 1e6) * 1000];
}

const toMode = (mode) => (typeof mode === "string" ? parseInt(mode, 8) : mode) & 0o7777;
export const toOptions = (options) => (typeof options === "string" ? { encoding: options } : (options ?? {}));
const toBytes = (data, encoding) =>
  typeof data === "string"
    ? Buffer.from(data, encoding)
    : ArrayBuffer.isView(data)
      ? asBuffer(data)
      : invalid("data", data);

/** The part of `buffer` that a read or write names, and the position in the file, if it gives one. */
export function span(buffer, ...rest) {
  const [offset, length, position] =
    typeof rest[0] === "object" && rest[0] ? [rest[0].offset, rest[0].length, rest[0].position] : rest;
  const bytes = toBytes(buffer).subarray(offset ?? 0);
  if (length > bytes.length) invalid("length", length, "ERR_OUT_OF_RANGE");
  return [bytes.subarray(0, length ?? undefined), (position ?? -1) < 0 ? null : Number(position)];
}

function onDescriptors(system, files) {
  const names = new Map();
  const nameOf = (fd) => pathOf(system, { fd, path: names.get(fd) });
  return {
    open(path, flags, mode) {
      const { fd } = system.call("open", toPath(path), toFlags(flags ?? "r"), toMode(mode ?? 0o666));
      names.set(fd, paths.resolve(toPath(path)));
      return fd;
    },
    close: (fd) => void (system.call("close", fd), names.delete(fd)),
    read(fd, ...where) {
      const [into, position] = span(...where);
      const data =
        position === null ? system.call("read", fd, into.length) : system.call("pread", fd, into.length, position);
      into.set(data);
      return data.length;
    },
    write(fd, data, ...rest) {
      const [bytes, position] =
        typeof data === "string" ? span(toBytes(data, rest[1]), 0, null, rest[0]) : span(data, ...rest);
      if (position === null) writeAll(system, fd, bytes);
      else
        for (let done = 0; done < bytes.length;)
          done += system.call("pwrite", fd, position + done, bytes.subarray(done, done + MAX_TRANSFER));
      return bytes.length;
    },
    fstat: (fd, options) => new Stats(system.call("fstat", fd), options?.bigint),
    fsync: (fd) => void (system.call("fstat", fd), system.call("sync")),
    fdatasync: (fd) => files.fsync(fd),
    ftruncate: (fd, length) => void system.call("truncate", fd, length ?? 0),
    fchmod: (fd, mode) => files.chmod(nameOf(fd), mode),
    fchown: (fd, ...owner) => files.chown(nameOf(fd), ...owner),
    futimes: (fd, ...times) => files.utimes(nameOf(fd), ...times),
  };
}

function onWholeFiles(system, files) {
  function using(file, flag, mode, work) {
    if (typeof (file?.fd ?? file) === "number") return work(file.fd ?? file);
    const ahead = flag === "r" ? MAX_TRANSFER : 0;
    const { fd, data } = system.call("open", toPath(file), toFlags(flag), toMode(mode ?? 0o666), ahead);
    try {
      return work(fd, data);
    } finally {
      if (data) system.defer("close", fd);
      else system.call("close", fd);
    }
  }
  return {
    readFile(file, options) {
      const { encoding, flag = "r" } = toOptions(options);
      const bytes = asBuffer(using(file, flag, 0, (fd, data) => data ?? readToEnd(system, fd)));
      return encoding ? bytes.toString(encoding) : Buffer.from(bytes.buffer.slice(bytes.byteOffset));
    },
    writeFile(file, data, options) {
      const { encoding, flag = "w", mode } = toOptions(options);
      const bytes = toBytes(data, encoding ?? undefined);
      using(file, flag, mode, (fd) => writeAll(system, fd, bytes));
    },
    appendFile: (file, data, options) => files.writeFile(file, data, { flag: "a", ...toOptions(options) }),
    truncate: (path, length) => using(path, "r+", 0, (fd) => files.ftruncate(fd, length)),
    copyFile(from, to, how) {
      const flag = how & constants.COPYFILE_EXCL ? "wx" : "w";
      files.writeFile(to, files.readFile(from), { flag, mode: files.stat(from).mode });
    },
  };
}

function onTrees(system, files) {
  const probe = (path) => files.lstat(path, { throwIfNoEntry: false });
  return {
    readdir(path, options) {
      const { withFileTypes, recursive } = toOptions(options);
      const found = [];
      for (const pending = [""]; pending.length;) {
        const below = pending.shift();
        const parentPath = below ? paths.join(toPath(path), below) : toPath(path);
        for (const [name, mode] of system.call("list", parentPath)) {
          const entry = Object.assign(new Dirent(mode), { name, parentPath, path: parentPath });
          found.push(withFileTypes ? entry : paths.join(below, name));
          if (recursive && entry.isDirectory()) pending.push(paths.join(below, name));
        }
      }
      return found;
    },
    mkdir(path, options) {
      const { recursive, mode = 0o777 } = typeof options === "object" ? (options ?? {}) : { mode: options };
      const parent = paths.dirname((path = toPath(path)));
      if (recursive && files.stat(path, { throwIfNoEntry: false })?.isDirectory()) return undefined;
      const first = recursive && parent !== path ? files.mkdir(parent, options) : undefined;
      system.call("mkdir", path, toMode(mode));
      return recursive ? (first ?? path) : undefined;
    },
    mkdtemp(prefix) {
      const path = toPath(prefix) + Buffer.from(crypto.getRandomValues(new Uint8Array(3))).toString("hex");
      files.mkdir(path, 0o700);
      return path;
    },
    rmdir: (path, options) =>
      options?.recursive ? files.rm(path, options) : void system.call("rmdir", toPath(path)),
    rm(path, { recursive, force } = {}) {
      const stat = force ? probe(path) : files.lstat(path);
      if (!stat?.isDirectory()) return stat && files.unlink(path);
      if (!recursive) refuse("ERR_FS_EISDIR", "Path is a directory");
      for (const name of files.readdir(path)) files.rm(`${toPath(path)}/${name}`, { recursive, force });
      return files.rmdir(path);
    },
    cp(from, to, options = {}) {
      const { recursive, force = true, errorOnExist, dereference, filter, preserveTimestamps } = options;
      [from, to] = [toPath(from), toPath(to)];
      if (filter?.(from, to) === false) return;
      const stat = dereference ? files.stat(from) : files.lstat(from);
      if (`${paths.resolve(to)}/`.startsWith(`${paths.resolve(from)}/`))
        refuse("ERR_FS_CP_EINVAL", "Copy into itself");
      if (stat.isDirectory() && !recursive) refuse("ERR_FS_EISDIR", "Path is a directory");
      files.mkdir(stat.isDirectory() ? to : paths.dirname(to), { recursive: true });
      if (stat.isDirectory())
        for (const name of files.readdir(from)) files.cp(`${from}/${name}`, `${to}/${name}`, options);
      else if (!force && probe(to)) errorOnExist && refuse("ERR_FS_CP_EEXIST", "File exists");
      else if (stat.isSymbolicLink()) (files.rm(to, { force }), files.symlink(files.readlink(from), to));
      else (files.copyFile(from, to), preserveTimestamps && files.utimes(to, stat.atime, stat.mtime));
    },
  };
}

function onNames(system, files) {
  const stat = (follow) => (path, options) => {
    try {
      return new Stats(system.call("stat", toPath(path), follow), options?.bigint);
    } catch (error) {
      if (options?.throwIfNoEntry === false && ["ENOENT", "ENOTDIR"].includes(error.code)) return undefined;
      throw error;
    }
  };
  const utimes = (follow) => (path, atime, mtime) =>
    void system.call("utime", toPath(path), toTime(atime), toTime(mtime), follow);
  // Every file belongs to the one user.
  const chown =
    (follow) =>
    (path, ...owner) => {
      stat(follow)(path);
      if (owner.some((id) => id !== USER && ~id)) refuse("EPERM", "Operation not permitted");
    };
  const between = (name) => (from, to) => void system.call(name, toPath(from), toPath(to));
  return {
    ...{ stat: stat(true), lstat: stat(false), utimes: utimes(true), lutimes: utimes(false) },
    ...{ chown: chown(true), lchown: chown(false) },
    ...{ rename: between("rename"), link: between("link"), symlink: between("symlink") },
    access(path, wanted = 0) {
      if (((files.stat(path).mode >> 6) & wanted) !== wanted) refuse("EACCES", "Permission denied");
    },
    chmod: (path, mode) => void system.call("chmod", toPath(path), toMode(mode)),
    readlink: (path) => system.call("readlink", toPath(path)),
    realpath: (path) => system.call("realpath", toPath(path)),
    unlink: (path) => void system.call("unlink", toPath(path)),
  };
}

export function createOperations(system) {
  const files = {};
  for (const part of [onDescriptors, onWholeFiles, onTrees, onNames]) Object.assign(files, part(system, files));
  return files;
}
