// C's strings and structures in the interpreter's memory.
import { decodeName } from "../text.js";

const USER = 1000;

export class Memory {
  #bytes = new Uint8Array();
  #view;
  wasm;

  get bytes() {
    // Growing the memory empties the views of it.
    if (!this.#bytes.length)
      [this.#bytes, this.#view] = [Uint8Array, DataView].map((View) => new View(this.wasm.buffer));
    return this.#bytes;
  }

  get view() {
    return this.bytes && this.#view;
  }

  slice(address, length) {
    return this.bytes.subarray(address, address + length);
  }

  string(address) {
    return decodeName(this.bytes.subarray(address, this.bytes.indexOf(0, address)));
  }

  int(address) {
    return this.view.getInt32(address, true);
  }

  long(address) {
    return Number(this.view.getBigInt64(address, true));
  }

  setShorts(address, ...values) {
    values.forEach((value, index) => this.view.setUint16(address + 2 * index, value, true));
  }

  setInts(address, ...values) {
    values.forEach((value, index) => this.view.setInt32(address + 4 * index, value, true));
  }

  setLongs(address, ...values) {
    values.forEach((value, index) => this.view.setBigInt64(address + 8 * index, BigInt(value), true));
  }

  setStat(address, [mode, size, inode, device, links, ...times]) {
    this.setInts(address, device, mode, links, USER, USER, 0, 0, 0, 4096, Math.ceil(size / 512));
    this.setLongs(address + 24, size);
    this.setLongs(address + 40, ...times, inode);
  }

  /** The buffers of an array of `struct iovec`. */
  vectors(address, count) {
    return Array.from({ length: count }, (_, index) =>
      this.slice(this.int(address + 8 * index), this.int(address + 8 * index + 4)),
    );
  }
}
