// The C library's system calls on paths, in place of Emscripten's own file system.
import { SystemError } from "../program.js";
import { encodeName } from "../text.js";
import { S_IFDIR, S_IFMT } from "./files.js";
import { ROOTS } from "./library.js";

const [AT_FDCWD, AT_SYMLINK_NOFOLLOW, AT_REMOVEDIR, AT_EMPTY_PATH] = [-100, 0x100, 0x200, 0x1000];
const [UTIME_NOW, UTIME_OMIT] = [2 ** 30 - 1, 2 ** 30 - 2];
const [S_IFIFO, USER, BLOCK] = [0o10000, 1000, 4096];

export function pathCalls(table, memory) {
  const call = (...words) => table.system.call(...words);
  const follows = (flags) => !(flags & AT_SYMLINK_NOFOLLOW);

  function pathOf(fd) {
    const { path, bytes } = table.file(fd);
    if (!path || (bytes && !ROOTS.test(path))) throw new SystemError("EINVAL");
    return path;
  }

  function at(fd, address) {
    const path = memory.string(address);
    if (fd === AT_FDCWD || !path || path.startsWith("/")) return path;
    if (table.file(fd).kind !== S_IFDIR) throw new SystemError("ENOTDIR");
    return `${pathOf(fd)}/${path}`;
  }
  const here = (address) => memory.string(address);

  function change(name, ...words) {
    if (words.some((word) => ROOTS.test(word))) throw new SystemError("EROFS");
    call(name, ...words);
  }

  function time(address) {
    const nanoseconds = address ? memory.int(address + 8) : UTIME_NOW;
    if (nanoseconds === UTIME_OMIT) return null;
    return nanoseconds === UTIME_NOW ? call("clock") : [memory.long(address), nanoseconds];
  }

  function statfs(path, address) {
    const [used, capacity] = call("usage", path).map((bytes) => Math.floor(bytes / BLOCK));
    const free = Math.max(0, capacity - used);
    memory.setInts(address, 0, BLOCK);
    memory.setLongs(address + 8, capacity, free, free, capacity, free);
    memory.setInts(address + 48, 0, 0, 255, BLOCK, 0);
  }

  function chown(...owners) {
    if (owners.some((id) => id !== -1 && id !== USER)) throw new SystemError("EPERM");
  }

  return {
    openat: (fd, path, flags, rest) => table.open(at(fd, path), flags, rest ? memory.int(rest) : 0),
    stat64: (path, out) => memory.setStat(out, table.stat(here(path), true)),
    lstat64: (path, out) => memory.setStat(out, table.stat(here(path), false)),
    newfstatat(fd, path, out, flags) {
      const ofFile = flags & AT_EMPTY_PATH && !here(path);
      memory.setStat(out, ofFile ? table.file(fd).stat() : table.stat(at(fd, path), follows(flags)));
    },
    faccessat(fd, path, wanted, flags) {
      if (wanted & ~(table.stat(at(fd, path), follows(flags))[0] >> 6)) throw new SystemError("EACCES");
    },
    readlinkat(fd, address, out, size) {
      const path = at(fd, address);
      if (ROOTS.test(path) && table.stat(path)) throw new SystemError("EINVAL");
      const target = encodeName(call("readlink", path)).subarray(0, size);
      memory.bytes.set(target, out);
      return target.length;
    },
    getcwd(out, size) {
      const path = encodeName(`${table.cwd ? call("getcwd") : "/"}\0`);
      if (path.length > size) throw new SystemError("ERANGE");
      memory.bytes.set(path, out);
      return path.length;
    },
    chdir: (path) => void (table.cwd &&= call("chdir", here(path))),
    fchdir: (fd) => void (table.cwd = call("chdir", pathOf(fd))),
    mkdirat: (fd, path, mode) => change("mkdir", at(fd, path), mode & 0o7777),
    mknodat(fd, path, mode) {
      if ((mode & S_IFMT) !== S_IFIFO) throw new SystemError("EPERM");
      change("mkfifo", at(fd, path), mode & 0o7777);
    },
    rmdir: (path) => change("rmdir", here(path)),
    unlinkat: (fd, path, flags) => change(flags & AT_REMOVEDIR ? "rmdir" : "unlink", at(fd, path)),
    renameat: (oldFd, old, fd, path) => change("rename", at(oldFd, old), at(fd, path)),
    symlinkat: (target, fd, path) => void call("symlink", here(target), at(fd, path)),
    chmod: (path, mode) => change("chmod", here(path), mode & 0o7777),
    fchmod: (fd, mode) => change("chmod", pathOf(fd), mode & 0o7777),
    fchmodat2(fd, path, mode, flags) {
      if (!follows(flags) && (table.stat(at(fd, path), false)[0] & S_IFMT) === 0o120000)
        throw new SystemError("EOPNOTSUPP");
      change("chmod", at(fd, path), mode & 0o7777);
    },
    fchown32: (fd, user, group) => table.file(fd) && chown(user, group),
    fchownat: (fd, path, user, group, flags) =>
      table.stat(at(fd, path), follows(flags)) && chown(user, group),
    utimensat: (fd, path, times, flags) =>
      change(
        "utime",
        path ? at(fd, path) : pathOf(fd),
        time(times),
        time(times && times + 16),
        follows(flags),
      ),
    truncate64(path, size) {
      const fd = table.open(here(path), 1, 0);
      try {
        table.file(fd).truncate(Number(size));
      } finally {
        table.close(fd);
      }
    },
    statfs64: (path, _, out) => statfs(here(path), out),
    fstatfs64: (fd, _, out) => statfs(table.file(fd).path ?? "/", out),
    umask_js: (mask) => call("umask", mask & 0o777),
    getuid32_js: () => USER,
  };
}
