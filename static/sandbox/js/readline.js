// readline: a stream as lines. At a terminal the editing is the terminal's own.
import EventEmitter from "events";
import { Readable } from "readable-stream";
import { StringDecoder } from "string_decoder";

class Interface extends EventEmitter {
  #prompt;
  #answer;
  #detach;

  constructor(first, second) {
    super();
    const { input, output, prompt = "> " } = first.input ? first : { input: first, output: second };
    [this.input, this.output, this.#prompt] = [input, output, prompt];
    const decoder = new StringDecoder();
    let partial = "";
    const onData = (chunk) => {
      const lines = (typeof chunk === "string" ? chunk : decoder.write(chunk)).split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop();
      for (const line of lines) this.#take(line.replace(/\r$/, ""));
    };
    const onEnd = () => (partial && this.#take(partial), this.close());
    const onError = (error) => this.emit("error", error);
    input.on("data", onData).on("end", onEnd).on("error", onError).resume();
    this.#detach = () => input.off("data", onData).off("end", onEnd).off("error", onError).pause();
  }

  #take(line) {
    const answer = this.#answer;
    this.#answer = undefined;
    return answer ? answer(line) : this.emit("line", line);
  }

  setPrompt(prompt) {
    this.#prompt = prompt;
  }

  prompt() {
    this.output?.write(this.#prompt);
  }

  /** With no callback, it gives a promise. */
  question(query, ...rest) {
    this.output?.write(query);
    if (typeof rest.at(-1) === "function") return void (this.#answer = rest.at(-1));
    return new Promise((resolve) => (this.#answer = resolve));
  }

  pause() {
    return (this.input.pause(), this);
  }

  resume() {
    return (this.input.resume(), this);
  }

  close() {
    if (this.closed) return;
    this.closed = true;
    this.#detach();
    this.emit("close");
  }

  [Symbol.asyncIterator]() {
    const lines = new Readable({ objectMode: true, read: () => this.closed || this.resume() });
    this.on("line", (line) => lines.push(line) || this.pause());
    this.on("close", () => lines.push(null)).on("error", (error) => lines.destroy(error));
    lines.on("close", () => this.close());
    return lines[Symbol.asyncIterator]();
  }
}

const createInterface = (...words) => new Interface(...words);

export const readline = {
  Interface,
  createInterface,
  promises: { Interface, createInterface },
  clearLine: (stream, direction) => stream.clearLine?.(direction),
  cursorTo: (stream, x, y) => stream.cursorTo?.(x, y),
};
