// The C library's system calls on descriptors.
import { MAX_TRANSFER, SystemError } from "../program.js";
import { encodeName } from "../text.js";
import { O_ACCMODE, O_APPEND, O_NONBLOCK, S_IFDIR, S_IFREG, S_IFSOCK } from "./files.js";
import { ioctl } from "./terminal.js";

const [F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_SETFL] = [0, 1, 2, 3, 4];
const [F_GETLK, F_SETLK, F_SETLKW, F_DUPFD_CLOEXEC] = [12, 13, 14, 1030];
const [O_CLOEXEC, S_IFIFO, S_IFCHR, MSG_PEEK] = [0o2000000, 0o10000, 0o20000, 2];
const LOCKS = ["shared", "exclusive", "none"];
const DIRENT_SIZE = 280;

function lock(table, memory, fd, command, address) {
  const file = table.shared(fd);
  const whence = memory.view.getInt16(address + 2, true);
  const start = memory.long(address + 8) + (whence === 2 ? file.stat()[1] : whence && file.seek(0, 1));
  const range = [start, memory.long(address + 16)];
  let kind = LOCKS[memory.view.getInt16(address, true)];
  if (command === F_GETLK) {
    const [held, pid] = table.system.call("lock_holder", file.handle, kind, ...range) ?? ["none", 0];
    memory.setShorts(address, LOCKS.indexOf(held));
    return memory.setInts(address + 24, pid);
  }
  // SQLite's write-ahead log has an index in shared memory. Programs share none, so they must take turns.
  if (kind === "shared" && file.path?.endsWith("-shm")) kind = "exclusive";
  file.locked = true;
  return void table.system.call("lock", file.handle, kind, ...range, command === F_SETLKW);
}

function fcntl(table, memory, fd, command, rest) {
  const slot = table.slot(fd);
  const { file } = slot;
  const argument = memory.int(rest);
  if (command === F_DUPFD || command === F_DUPFD_CLOEXEC)
    return table.add(file, command !== F_DUPFD, argument);
  if (command === F_GETFD) return Number(slot.closeOnExec);
  if (command === F_SETFD) return void (slot.closeOnExec = Boolean(argument & 1));
  if (command === F_GETFL) return file.flags & (O_ACCMODE | O_APPEND | O_NONBLOCK);
  if (command === F_SETFL) return void (file.flags = (file.flags & ~O_NONBLOCK) | (argument & O_NONBLOCK));
  if ([F_GETLK, F_SETLK, F_SETLKW].includes(command)) return lock(table, memory, fd, command, argument);
  throw new SystemError("EINVAL");
}

function poll(table, memory, address, count, milliseconds) {
  const items = Array.from({ length: count }, (_, index) => address + 8 * index);
  const handle = (fd) => (table.has(fd) ? table.shared(fd).handle : -1);
  const wanted = items.map((item) => {
    const fd = memory.int(item);
    return [handle(fd), fd < 0 ? 0 : memory.view.getUint16(item + 4, true)];
  });
  const results = table.system.call("poll", wanted, milliseconds < 0 ? null : milliseconds / 1000);
  items.forEach((item, index) => memory.setShorts(item + 6, results[index]));
  return results.filter(Boolean).length;
}

function readDirectory(file, memory, address, size) {
  if (file.kind !== S_IFDIR) throw new SystemError("ENOTDIR");
  const entries = (file.unread ??= [...file.list()].reverse());
  let length = 0;
  for (; entries.length && length + DIRENT_SIZE <= size; length += DIRENT_SIZE) {
    const [name, kind, inode] = entries.pop();
    memory.setLongs(address + length, inode, 0);
    memory.setShorts(address + length + 16, DIRENT_SIZE, kind >> 12);
    memory.bytes.set(encodeName(`${name}\0`).subarray(0, 256), address + length + 19);
  }
  return length;
}

/** Fills `buffers` from a regular file. Anything else gives what it has. */
export function read(file, buffers, at) {
  let total = 0;
  for (const buffer of buffers)
    for (let filled = 0; filled < buffer.length;) {
      const part = file.read(buffer.length - filled, at === undefined ? at : at + total);
      buffer.set(part, filled);
      [filled, total] = [filled + part.length, total + part.length];
      if (file.kind !== S_IFREG || (filled < buffer.length && part.length < MAX_TRANSFER)) return total;
    }
  return total;
}

function write(file, buffers, at) {
  let total = 0;
  try {
    for (const buffer of buffers)
      for (let rest = buffer; rest.length;) {
        const length = file.write(rest, at === undefined ? at : at + total);
        [rest, total] = [rest.subarray(length), total + length];
      }
  } catch (error) {
    if (!total || !(error instanceof SystemError)) throw error;
  }
  return total;
}

export function descriptorCalls(table, memory) {
  function socket(fd) {
    if (table.file(fd).kind !== S_IFSOCK) throw new SystemError("ENOTSOCK");
    return table.file(fd);
  }

  const refuse = (code) => () => {
    throw new SystemError(code);
  };

  return {
    fstat64: (fd, out) => memory.setStat(out, table.file(fd).stat()),
    dup: (fd) => table.add(table.file(fd), false),
    dup3: (fd, target, flags) => table.place(target, table.file(fd), Boolean(flags & O_CLOEXEC)),
    fcntl64: (...words) => fcntl(table, memory, ...words),
    ioctl: (fd, request, rest) => ioctl(table, memory, fd, request, memory.int(rest)),
    poll: (...words) => poll(table, memory, ...words),
    getdents64: (fd, out, size) => readDirectory(table.file(fd), memory, out, size),
    pipe: (out) =>
      memory.setInts(out, ...table.system.call("pipe").map((end, i) => table.adopt(end, S_IFIFO, i))),
    ftruncate64: (fd, size) => table.roomy(fd, Number(size)).truncate(Number(size)),
    fdatasync: (fd) => void (table.file(fd).bytes || table.system.call("sync")),
    recvfrom(fd, out, size, flags) {
      if (flags & MSG_PEEK) throw new SystemError("EOPNOTSUPP");
      return read(socket(fd), [memory.slice(out, size)]);
    },
    sendto: (fd, address, size) => write(socket(fd), [memory.slice(address, size)]),
    getsockname: (fd, _, length) => socket(fd) && memory.setInts(length, 0),
    getsockopt: (fd, _level, _name, out) => socket(fd) && memory.setInts(out, 0),
    socket: refuse("EAFNOSUPPORT"),
    ...Object.fromEntries(
      "accept4 bind connect getpeername listen recvmsg sendmsg fallocate"
        .split(" ")
        .map((name) => [name, refuse("EOPNOTSUPP")]),
    ),
  };
}

/** Those that Emscripten takes from WASI, which put their results in memory. */
export function wasiCalls(table, memory) {
  const writable = (fd, buffers, at = 0) =>
    table.roomy(fd, at + buffers.reduce((sum, b) => sum + b.length, 0));
  return {
    fd_close: (fd) => table.close(fd),
    fd_read: (fd, vectors, count, out) =>
      memory.setInts(out, read(table.file(fd), memory.vectors(vectors, count))),
    fd_pread: (fd, vectors, count, at, out) =>
      memory.setInts(out, read(table.file(fd), memory.vectors(vectors, count), Number(at))),
    fd_write(fd, vectors, count, out) {
      const buffers = memory.vectors(vectors, count);
      memory.setInts(out, write(writable(fd, buffers), buffers));
    },
    fd_pwrite(fd, vectors, count, at, out) {
      const buffers = memory.vectors(vectors, count);
      memory.setInts(out, write(writable(fd, buffers, Number(at)), buffers, Number(at)));
    },
    fd_seek(fd, distance, whence, out) {
      const file = table.file(fd);
      if (file.kind === S_IFDIR) file.unread = undefined;
      else if (file.kind !== S_IFREG && (file.terminal || file.kind !== S_IFCHR))
        throw new SystemError("ESPIPE");
      memory.setLongs(out, file.kind === S_IFDIR ? 0 : file.seek(Number(distance), whence));
    },
    fd_sync: (fd) => void (table.file(fd).bytes || table.system.call("sync")),
    // This is how `isatty` asks: a character device with no right to seek.
    fd_fdstat_get: (fd, out) => memory.setLongs(out, table.file(fd).terminal ? 2 : 4, 0, 0),
  };
}
