// The shells under test, behind one interface. The peers run on the page's thread with their limits lifted.
import { Bash as Bashkit, initBashkit } from "@everruns/bashkit-wasm";
import { Bash as JustBash } from "just-bash/browser";

const PLENTY = 2 ** 31 - 1;
const DEADLINE_MS = 30_000;
const JUST_BASH_LIMITS = `SourceBytes CommandCount LoopIterations AwkIterations SedIterations JqIterations
  QueryElements WorkUnits TraversalEntries TraversalWork LiveBytes InputBytes FileSystemBytes ArchiveBytes
  ArchiveEntries GlobOperations StringLength ArrayElements HeredocSize BraceExpansionResults OutputSize`;

async function pinion(options) {
  const { createSandbox } = await import(new URL("pinion.js", location.href).href);
  const box = await createSandbox(options);
  return { run: (script) => box.exec(script), dispose: () => box.dispose() };
}

const makers = {
  pinion,
  durable: (options) => pinion({ ...options, workspace: crypto.randomUUID() }),
  async "just-bash"(options) {
    const limits = Object.fromEntries(JUST_BASH_LIMITS.split(/\s+/).map((name) => [`max${name}`, PLENTY]));
    const bash = new JustBash({
      ...options,
      executionLimits: { ...limits, maxExecutionTimeMs: DEADLINE_MS },
    });
    return { run: (script) => bash.exec(script, { rawScript: true }), dispose() {} };
  },
  async bashkit({ files, ...options }) {
    await initBashkit("assets/bashkit.wasm");
    const limits = {
      maxCommands: PLENTY,
      maxLoopIterations: PLENTY,
      maxMemory: PLENTY,
      timeoutMs: DEADLINE_MS,
    };
    const bash = new Bashkit({ ...options, ...limits, profile: "interactive" });
    for (const [path, text] of Object.entries(files)) {
      bash.mkdir(path.slice(0, path.lastIndexOf("/")));
      bash.writeFile(path, text);
    }
    bash.mkdir(options.cwd);
    return { run: (script) => bash.execute(script), dispose: () => bash.free() };
  },
};

/** Runs one workload on each engine in turn, round after round. An engine stops at its first wrong output. */
window.measure = async (job) => {
  const { names, rounds, script, prepare, expected, ...options } = JSON.parse(job);
  const shells = {};
  const results = Object.fromEntries(names.map((name) => [name, { times: [], fault: "" }]));
  for (let round = 0; round <= rounds; round++) {
    for (const name of names.map((_, index) => names[(index + round) % names.length])) {
      const result = results[name];
      if (result.fault) continue;
      try {
        shells[name] ??= await makers[name](options);
        if (prepare) await shells[name].run(prepare);
        const start = performance.now();
        const { stdout, stderr } = await shells[name].run(script);
        result.times.push(performance.now() - start);
        if (stdout !== expected) result.fault = `wrong output ${stderr.slice(0, 200)}`;
      } catch (error) {
        result.fault = String(error).slice(0, 200);
      }
    }
  }
  await Promise.allSettled(Object.values(shells).map(async (shell) => shell.dispose()));
  return results;
};
