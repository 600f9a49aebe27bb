// JavaScript: a file, a script from -e or standard input, or lines typed at a terminal.
import path from "path-browserify";
import { createBuiltins } from "../js/builtins.js";
import { createEnvironment } from "../js/environment.js";
import { Loader } from "../js/loader.js";
import { interact } from "../js/prompt.js";
import { serve } from "../program.js";

const UNSETTLED_AWAIT = 13;

function runMain({ process, fs }, loader, builtins, options) {
  const { file, source, operands, format, check } = options;
  const typed = source === null && file === null;
  process.argv = [process.execPath, ...(file === null ? operands : [path.resolve(file), ...operands.slice(1)])];
  const { require } = loader.commonModule(path.resolve("[eval]"));
  options.preload.forEach((name) => require(name));
  if (file !== null) return loader.runFile(process.argv[1], check);
  for (const name of Object.keys(builtins)) if (!(name in globalThis)) globalThis[name] = builtins[name];
  if (typed && process.stdin.isTTY && !operands.length) return interact(process, loader, builtins);
  const text = source ?? fs.readFileSync(0, "utf8");
  return loader.runSource(text, path.resolve(typed ? "[stdin]" : "[eval]"), format, check, options.print);
}

serve({
  run(system, start) {
    const environment = createEnvironment(system, start);
    const { loop, process } = environment;
    const builtins = createBuiltins(environment, start);
    const loader = new Loader(environment, builtins);
    const unsettled = () => {
      if (!loop.idle || process.exitCode !== undefined) return;
      console.error("Warning: Detected unsettled top-level await");
      process.exitCode = UNSETTLED_AWAIT;
    };
    return loop.run(() => {
      const evaluation = runMain(environment, loader, builtins, start.options);
      if (!evaluation) return;
      loop.atExit = unsettled;
      evaluation.finally(() => (loop.atExit = undefined)).catch(loop.fail);
    });
  },
});
