// The globals that Node.js has and a worker lacks, for both `js` and Go's programs.
import { limitMemory } from "../wasm.js";
import { Buffer } from "./buffer.js";
import { Console } from "./console.js";
import { createFetch } from "./fetch.js";
import { createFs } from "./fs.js";
import { Loop, createTimers } from "./loop.js";
import { createProcess } from "./process.js";

const BODY_READERS = ["arrayBuffer", "blob", "bytes", "formData", "json", "text"];

/** The browser finishes these in its own time, which must not look like the end of the program. */
function awaitNatives(loop) {
  const owners = [Blob, Request, Response].map((type) => [type.prototype, BODY_READERS]);
  owners.push([WebAssembly, ["compile", "instantiate"]]);
  if (globalThis.SubtleCrypto) owners.push([SubtleCrypto.prototype, Object.keys(SubtleCrypto.prototype)]);
  for (const [owner, names] of owners)
    for (const name of names.filter((name) => owner[name])) {
      const original = owner[name];
      owner[name] = function (...words) {
        return loop.during(original.apply(this, words));
      };
    }
}

/** Firefox leaves an error's message out of its stack, and spells the frames differently. */
function alignStacks() {
  const { get, set } = Object.getOwnPropertyDescriptor(Error.prototype, "stack") ?? {};
  if (!get || !new Error().stack.includes("@")) return;
  function stack() {
    const frames = get.call(this).trimEnd();
    return `${Error.prototype.toString.call(this)}\n${frames.replace(/^(.*?)@(.*)$/gm, "    at $1 ($2)")}`;
  }
  Object.defineProperty(Error.prototype, "stack", { get: stack, set });
}

export function createEnvironment(system, start) {
  const loop = new Loop();
  const timers = createTimers(loop);
  const { process, calls } = createProcess(system, start, loop);
  const fs = createFs(calls, loop, timers);
  const console = Object.assign(new Console(process.stdout, process.stderr), { Console });
  limitMemory(start.memory);
  awaitNatives(loop);
  alignStacks();
  Object.assign(globalThis, timers, {
    global: globalThis,
    Buffer,
    console,
    process,
    fetch: createFetch(calls, loop),
  });
  return { system: calls, loop, timers, process, fs };
}
