// What PyScript loads in place of pyodide.mjs.
import { downloadPython } from "./downloads.js";
import { startPython } from "./python.js";

export const version = "pinion";

let python;

// Pyodide would give each callback a JSPI stack, which the page has no use for. When Chromium on Linux samples an
// allocation of the main thread, it reads past the end of such a stack, and the tab crashes. Workers are spared.
const keepToOneStack = (started) => ((started._module.jspiSupported = false), started);

/** static/boot.js calls this first, so that Python starts while PyScript is still loading. */
export const loadPyodide = () => (python ??= startPython("page", downloadPython("page")).then(keepToOneStack));
