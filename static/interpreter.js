// What PyScript loads in place of pyodide.mjs.
import { downloadPython } from "./downloads.js";
import { startPython } from "./python.js";

export const version = "pinion";

// Python starts now, while PyScript is still loading.
const python = startPython("page", downloadPython("page"));

export const loadPyodide = () => python;
