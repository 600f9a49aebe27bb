// The program's descriptors. They are kept here, so that `dup2` and the like cost no call to the kernel.
import { SystemError } from "../program.js";
import { KernelFile, MemoryFile, O_ACCMODE, O_APPEND, O_RDWR, S_IFDIR, S_IFMT, S_IFREG } from "./files.js";
import { ROOTS } from "./library.js";
import { Stats } from "./stats.js";

const [O_CREAT, O_EXCL, O_TRUNC, O_DIRECTORY, O_CLOEXEC] = [0o100, 0o200, 0o1000, 0o200000, 0o2000000];
const O_TMPFILE = 0o20000000;
const MAX_DESCRIPTORS = 1024;
const READ_AHEAD = 1 << 20;
const MAX_PRIVATE = 8 << 20;
const OWN_DESCRIPTOR = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/;
const STREAMS = ["/dev/stdin", "/dev/stdout", "/dev/stderr"];

// Python is started before any program is known, and finds nothing but its library.
const NO_KERNEL = {
  call() {
    throw new SystemError("ENOENT");
  },
};

const scratchFile = (flags, mode, path) =>
  new MemoryFile([S_IFREG | mode, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], new Uint8Array(), flags, path);

export class Table {
  system = NO_KERNEL;
  stats = new Stats(NO_KERNEL);
  #slots = new Map();
  #unsettled = [];

  constructor(library) {
    this.library = library;
    for (const fd of [0, 1, 2]) this.place(fd, scratchFile(O_RDWR, 0o600));
  }

  connect(system, files) {
    this.system = system;
    this.stats = new Stats(
      system,
      files.filter(({ stat }) => (stat[0] & S_IFMT) !== S_IFREG).map(({ fd }) => fd),
    );
    system.beforeSending = (words) => {
      this.#unsettled.splice(0).forEach((file) => file.settle());
      this.stats.notice(words);
    };
    this.#slots.clear();
    for (const opened of files) this.place(opened.fd, this.#kernelFile(opened, O_RDWR));
  }

  slot(fd) {
    const slot = this.#slots.get(fd);
    if (!slot) throw new SystemError("EBADF");
    return slot;
  }

  file(fd) {
    return this.slot(fd).file;
  }

  has(fd) {
    return this.#slots.has(fd);
  }

  inheritable() {
    return [...this.#slots.keys()].filter((fd) => !this.slot(fd).closeOnExec);
  }

  place(fd, file, closeOnExec = false) {
    if (fd < 0 || fd >= MAX_DESCRIPTORS) throw new SystemError("EBADF");
    file.references++;
    if (this.has(fd)) this.close(fd);
    this.#slots.set(fd, { file, closeOnExec });
    return fd;
  }

  add(file, closeOnExec, fd = 0) {
    while (this.has(fd)) fd++;
    if (fd < MAX_DESCRIPTORS) return this.place(fd, file, closeOnExec);
    if (!file.references) file.close();
    throw new SystemError("EMFILE");
  }

  /** Gives a descriptor to a pipe or socket that a call has made. */
  adopt(handle, kind, flags) {
    const file = new KernelFile(this.system, { fd: handle, stat: [kind] }, flags);
    file.settle();
    return this.add(file, true);
  }

  close(fd) {
    this.release(this.file(fd));
    this.#slots.delete(fd);
  }

  release(file) {
    if (!--file.references) file.close();
  }

  stat(path, follow) {
    if (ROOTS.test(path)) return this.library.stat(this.library.find(path));
    return (follow && this.#named(path)?.stat()) || this.stats.get(path, follow);
  }

  /** Looks at several paths in one call, ahead of being asked about each. */
  expectStats(paths, follow) {
    this.stats.fetch(paths, follow);
  }

  open(path, flags, mode) {
    return this.add(this.#named(path) ?? this.#open(path, flags, mode), Boolean(flags & O_CLOEXEC));
  }

  /** The file, fit to grow to `size`. */
  roomy(fd, size) {
    const file = this.file(fd);
    return file.bytes && Math.max(file.size, file.position) + size > MAX_PRIVATE ? this.shared(fd) : file;
  }

  /** The file as one of the kernel's, as a child needs it. A private file is copied there, once. */
  shared(fd) {
    const file = this.file(fd);
    if (!file.bytes) return file;
    const path = `${ROOTS.test(file.path) ? "/tmp" : file.path}/.${crypto.getRandomValues(new Uint32Array(2))}`;
    const copy = this.#open(path, O_RDWR | O_CREAT | O_EXCL | (file.flags & O_APPEND), 0o600);
    this.system.call("unlink", path);
    for (let done = 0; done < file.size;) done += copy.write(file.read(file.size, done));
    copy.seek(file.position, 0);
    for (const [number, slot] of [...this.#slots])
      if (slot.file === file) this.place(number, copy, slot.closeOnExec);
    return copy;
  }

  #named(path) {
    const fd = STREAMS.includes(path) ? STREAMS.indexOf(path) : OWN_DESCRIPTOR.exec(path)?.[1];
    if (fd !== undefined && !this.has(+fd)) throw new SystemError("ENOENT");
    return fd === undefined ? undefined : this.file(+fd);
  }

  #kernelFile(opened, flags, path) {
    const file = new KernelFile(this.system, opened, flags, opened.path ?? path);
    this.#unsettled.push(file);
    return file;
  }

  #open(path, flags, mode) {
    if (ROOTS.test(path)) {
      if (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) throw new SystemError("EROFS");
      const node = this.library.find(path);
      const entries = node instanceof Map ? this.library.list(node) : undefined;
      if (flags & O_DIRECTORY && !entries) throw new SystemError("ENOTDIR");
      return new MemoryFile(this.library.stat(node), entries ? new Uint8Array() : node, flags, path, entries);
    }
    const whole = path.startsWith("/") ? path : `${this.cwd}/${path}`;
    // Test runners capture output in such files, with dozens of calls for each test.
    if (flags & O_TMPFILE && this.stat(path, true)[0] & S_IFDIR) return scratchFile(flags, mode, whole);
    return this.#kernelFile(this.system.call("open", path, flags, mode & 0o7777, READ_AHEAD), flags, whole);
  }
}
