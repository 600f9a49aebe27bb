// Joins a flood of small writes into few system calls.
import { MAX_TRANSFER, SystemError } from "../program.js";
import { concatenate } from "../wasm.js";

/** So many writes in one run of the program's code go out singly, and show even if it then hangs. */
const UNJOINED = 100;
const [MAX_BYTES, MAX_MILLISECONDS] = [65536, 50];

export function writeAll(system, fd, bytes) {
  for (let done = 0; done < bytes.length;)
    done += system.call("write", fd, bytes.subarray(done, done + MAX_TRANSFER));
}

/** Gives `system` with `writeSoon`. What that holds back goes out before any other call, so order is kept. */
export function joiningWrites(system, loop) {
  let [count, held] = [0, undefined];
  function flush() {
    const { fd, parts } = held ?? {};
    held = undefined;
    try {
      if (parts) writeAll(system, fd, concatenate(parts));
    } catch (error) {
      if (!(error instanceof SystemError)) throw error;
      loop.fail(error);
    }
  }
  function writeSoon(fd, bytes) {
    if (!count++) queueMicrotask(() => ((count = 0), flush()));
    if (held?.fd !== fd) flush();
    if (count <= UNJOINED) return writeAll(system, fd, bytes);
    held ??= { fd, parts: [], size: 0, since: performance.now() };
    held.parts.push(new Uint8Array(bytes));
    held.size += bytes.length;
    return (held.size >= MAX_BYTES || performance.now() - held.since > MAX_MILLISECONDS) && flush();
  }
  const inOrder = ([name, call]) => [name, (...words) => (flush(), call(...words))];
  return { ...Object.fromEntries(Object.entries(system).map(inOrder)), writeSoon };
}
