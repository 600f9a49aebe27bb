// Runs compile_job.py in Pyodide, since only the browser's own Python can write its bytecode.
import { readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

// Column positions only serve to underline source text, which is not shipped.
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0", PYTHONNODEBUGRANGES: "1" } });
pyodide.mountNodeFS("/job", process.argv[2]);
pyodide.runPython(readFileSync(new URL("compile_job.py", import.meta.url), "utf8"));
