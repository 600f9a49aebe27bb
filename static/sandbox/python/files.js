// Open files as the C library sees them: the kernel's, and those that only this program can reach.
import { MAX_TRANSFER, SystemError } from "../program.js";

export const [O_ACCMODE, O_RDWR, O_APPEND, O_NONBLOCK] = [3, 2, 0o2000, 0o4000];
export const [S_IFMT, S_IFDIR, S_IFREG, S_IFSOCK] = [0o170000, 0o40000, 0o100000, 0o140000];
export const FRESH_MS = 20;

function newPosition(distance, whence, position, size) {
  const target = distance + [0, position, size][whence];
  if (!(target >= 0)) throw new SystemError("EINVAL");
  return target;
}

/**
 * A descriptor of the kernel's. What came with the answer to `open` serves until the program next speaks to
 * the kernel: it cannot tell that from having made those calls at once. So reading a file is one call.
 */
export class KernelFile {
  references = 0;
  #system;
  #known;

  constructor(system, { fd, stat, terminal, position, data, entries }, flags, path) {
    Object.assign(this, { handle: fd, kind: stat[0] & S_IFMT, terminal, flags, path });
    this.#system = system;
    this.#known = { stat, data, entries, position, opened: position, until: performance.now() + FRESH_MS };
  }

  /** Forgets what came with `open`, and tells the kernel how far that was read. */
  settle() {
    const known = this.#known;
    this.#known = undefined;
    if (known && known.position !== known.opened) this.#system.defer("seek", this.handle, known.position, 0);
  }

  get #fresh() {
    return this.#known && performance.now() < this.#known.until ? this.#known : {};
  }

  stat() {
    return this.#fresh.stat ?? this.#system.call("fstat", this.handle);
  }

  list() {
    return this.#fresh.entries ?? this.#system.call("list", this.path);
  }

  seek(distance, whence) {
    const { position, stat, data } = this.#fresh;
    if (position === undefined || !(data || (whence === 1 && !distance)))
      return this.#system.call("seek", this.handle, distance, whence);
    return (this.#known.position = newPosition(distance, whence, position, stat[1]));
  }

  read(size, at) {
    const { data, position } = this.#fresh;
    if (!data && at !== undefined) return this.#system.call("pread", this.handle, size, at);
    if (!data) return this.#system.call("read", this.handle, size, !(this.flags & O_NONBLOCK));
    const part = data.subarray(at ?? position, (at ?? position) + size);
    if (at === undefined) this.#known.position += part.length;
    return part;
  }

  write(bytes, at) {
    const part = bytes.subarray(0, MAX_TRANSFER);
    if (at !== undefined) return this.#system.call("pwrite", this.handle, at, part);
    return this.#system.call("write", this.handle, !(this.flags & O_NONBLOCK), part);
  }

  truncate(size) {
    this.#system.call("truncate", this.handle, size);
  }

  close() {
    // Nobody can be waiting for a file that was only read to be closed.
    const unseen = [S_IFREG, S_IFDIR].includes(this.kind) && !(this.flags & O_ACCMODE) && !this.locked;
    this.settle();
    this.#system[unseen ? "defer" : "post"]("close", this.handle);
  }
}

/** A file of the standard library, or a temporary file with no name. */
export class MemoryFile {
  references = 0;
  position = 0;

  constructor(stat, bytes, flags, path, entries) {
    Object.assign(this, {
      attributes: stat,
      kind: stat[0] & S_IFMT,
      size: stat[1],
      bytes,
      flags,
      path,
      entries,
    });
  }

  stat() {
    return this.attributes.with(1, this.size);
  }

  list() {
    return this.entries;
  }

  seek(distance, whence) {
    return (this.position = newPosition(distance, whence, this.position, this.size));
  }

  read(size, at) {
    if (this.entries) throw new SystemError("EISDIR");
    const start = at ?? this.position;
    const part = this.bytes.subarray(start, Math.min(start + size, this.size));
    if (at === undefined) this.position += part.length;
    return part;
  }

  write(bytes, at) {
    const start = at ?? (this.flags & O_APPEND ? this.size : this.position);
    this.truncate(Math.max(this.size, start + bytes.length));
    this.bytes.set(bytes, start);
    if (at === undefined) this.position = start + bytes.length;
    return bytes.length;
  }

  truncate(size) {
    if (!(this.flags & O_ACCMODE)) throw new SystemError("EBADF");
    if (size > this.bytes.length) this.bytes = new Uint8Array(this.bytes.buffer.transfer(2 * size));
    this.bytes.fill(0, size, this.size);
    this.size = size;
  }

  close() {}
}
