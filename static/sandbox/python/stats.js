// Remembers attributes for a moment, since imports and test runners ask about the same paths again and again.
// They are forgotten when the program does anything but look, and when any answer shows that a file has changed,
// so nothing that it has done or learnt can contradict them.
import { SystemError } from "../program.js";
import { FRESH_MS, O_ACCMODE } from "./files.js";

const CHANGING_FLAGS = O_ACCMODE | 0o1100;
// What the kernel makes up changes with no change of version.
const SYNTHETIC = /^\/(proc|dev)|#/;

export class Stats {
  #system;
  #known = new Map();
  #streams;
  #version;
  #until = 0;

  /** `streams` are the kernel's descriptors that are not regular files, so that writing changes no file. */
  constructor(system, streams = []) {
    this.#system = system;
    this.#streams = new Set(streams);
  }

  notice([name, fd, flags]) {
    if (name === "close") this.#streams.delete(fd);
    const looks = name === "open" ? !(flags & CHANGING_FLAGS) : name === "stat" || name === "stat_each";
    if (!looks && !(name === "write" && this.#streams.has(fd))) this.#known.clear();
  }

  get(path, follow) {
    const outcome = this.#current().get(`${follow} ${path}`) ?? this.#ask(path, follow);
    if (outcome instanceof SystemError) throw outcome;
    return outcome;
  }

  fetch(paths, follow) {
    const missing = paths.filter((path) => !this.#current().has(`${follow} ${path}`));
    if (missing.length < 2) return;
    const stats = this.#system.call("stat_each", missing, follow);
    missing.forEach((path, index) =>
      this.#keep(path, follow, stats[index].map ? stats[index] : new SystemError(stats[index])),
    );
  }

  #ask(path, follow) {
    try {
      return this.#keep(path, follow, this.#system.call("stat", path, follow));
    } catch (error) {
      if (error.code !== "ENOENT") throw error;
      return this.#keep(path, follow, error);
    }
  }

  #keep(path, follow, outcome) {
    if (!SYNTHETIC.test(path)) this.#current().set(`${follow} ${path}`, outcome);
    return outcome;
  }

  #current() {
    const now = performance.now();
    if (now > this.#until || this.#version !== this.#system.version) this.#known.clear();
    if (!this.#known.size) [this.#version, this.#until] = [this.#system.version, now + FRESH_MS];
    return this.#known;
  }
}
