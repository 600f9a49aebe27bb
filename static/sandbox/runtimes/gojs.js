// A Go program built with GOOS=js. Go's own glue runs it, on the `fs`, `path` and `process` that `js` has.
import "esbuild-wasm/wasm_exec.js";
import path from "path-browserify";
import { createEnvironment } from "../js/environment.js";
import { serve } from "../program.js";
import { abort, loadProgram } from "../wasm.js";

serve({
  run(kernel, start) {
    const { system, loop, process, fs } = createEnvironment(kernel, start);
    Object.assign(globalThis, { fs, path });
    const main = async () => {
      const glue = process.env.PINION_WASM_EXEC;
      if (glue) (0, eval)(fs.readFileSync(glue, "utf8"));
      const go = Object.assign(new Go(), { argv: start.argv, env: { ...process.env }, exit: process.exit });
      // Before 1.21, the imports came from a module named "go".
      const imports = { go: go.importObject.gojs, ...go.importObject };
      const instance = await loadProgram(system, start, () => imports);
      // Nothing is left that could wake a goroutine. Event 0 has Go report the deadlock.
      process.on("beforeExit", () => {
        go._pendingEvent = { id: 0 };
        go._resume();
      });
      process.on("uncaughtException", (error) => abort(system, start, error));
      go.run(instance);
    };
    return loop.run(() => loop.during(main()));
  },
});
