// A WASI preview 1 command, whose one preopened directory is the root of the task's namespace.
import { serve } from "../program.js";
import { Host } from "../wasi/host.js";
import { originFinder } from "../wasi/paths.js";
import { abort, limitMemory, loadProgram } from "../wasm.js";

serve({
  async run(system, start) {
    let host;
    limitMemory(start.memory);
    const instance = await loadProgram(system, start, (module) => {
      if (!WebAssembly.Module.exports(module).some(({ name }) => name === "_start"))
        throw new Error("it is a library, with no _start function");
      host = new Host(system, {
        args: start.argv,
        env: { ...Object.fromEntries(start.env), PWD: start.cwd },
        standard: [0, 1, 2].map((number) => start.files.find(({ fd }) => fd === number)),
        preopens: [{ name: "/", path: "/", origin: originFinder(system, module, start.cwd) }],
      });
      return { wasi_snapshot_preview1: host.imports };
    });
    try {
      return host.run(instance, "_start");
    } catch (error) {
      return abort(system, start, error);
    }
  },
});
