// Starts Pyodide from parts that are already downloaded, in the page or in a worker.
import { siteUrl } from "./downloads.js";
import manifest from "./manifest.js";
import { findSnapshot, forgetSnapshots, keepSnapshot, readSnapshot } from "./snapshots.js";

const loading = Promise.all([manifest.loader, manifest.glue].map((path) => import(siteUrl(path))));
const indexURL = siteUrl("stand-in/");

// Pyodide would grow to 4 GiB, but it cannot copy a buffer to an address past 2 GiB, and messages would be lost.
const MAX_HEAP = 2 ** 31;
const IMMORTAL = 5 << 28;
const SLOW_STEP_MS = 50;
const CAREFUL_POLLS = 1000;
let alarm;
let polls = 0;
let careful = 0;
let lastRead = 0;

/** Raises `signal` in Python every `interval` milliseconds while it is busy, and when its heap has grown. */
export function setAlarm(python, signal, interval) {
  alarm = { signal, interval, next: 0, module: python._module };
  python.setInterruptBuffer([0]); // This turns the polling on.
}

// Python polls even to print a number, so this must be quick. A getter on the interrupt buffer would take
// 40 times as long, and reading the clock at every poll 8 times.
function pollSignals() {
  if (!careful && (polls = (polls + 1) & 7)) return 0;
  const now = Date.now();
  // Work on huge strings passes few polling places a second, so after a slow step each of them counts.
  careful = now - lastRead > SLOW_STEP_MS ? CAREFUL_POLLS : Math.max(careful - 1, 0);
  if (careful) alarm.module.HEAP32[alarm.module.__Py_emscripten_signal_clock >>> 2] = 0;
  lastRead = now;
  const { length } = alarm.module.HEAP32;
  if (now < alarm.next && length === alarm.heapLength) return 0;
  alarm.heapLength = length;
  alarm.next = now + (length * 4 > MAX_HEAP / 2 ? alarm.interval / 10 : alarm.interval); // It may fill quickly.
  return alarm.signal;
}

/** Gives a function for event handlers, which calls Python on a JSPI stack: a worker's own is too shallow. */
export function deepCaller({ _api: api }) {
  if (!WebAssembly.promising) return (callable, ...values) => callable(...values);
  const { scheduleCallback } = api;
  return (callable, ...values) => {
    // Pyodide would first wait for a turn of the browser's loop, in case Python is the caller. Here it never is.
    api.scheduleCallback = (proceed) => proceed();
    const outcome = callable.callPromising(...values);
    api.scheduleCallback = scheduleCallback;
    return outcome;
  };
}

async function instantiate(module, imports, memoryBytes) {
  // Emscripten's fdatasync does nothing, and it is the call with which SQLite makes a commit durable.
  imports.env.__syscall_fdatasync = (fd) => -imports.wasi_snapshot_preview1.fd_sync(fd);
  imports.env._Py_CheckEmscriptenSignals_Helper = pollSignals;
  const { emscripten_resize_heap: resize } = imports.env;
  // It grows by up to 96 MiB more than it is asked to.
  imports.env.emscripten_resize_heap = (size) => size >>> 0 <= MAX_HEAP - 96 * 2 ** 20 && resize(size);
  const instance = await WebAssembly.instantiate(module, imports);
  // Emscripten would compile a module for each of 270 WebGL functions. Nothing here draws, so they stay null.
  for (const { module: table, name } of WebAssembly.Module.imports(module))
    if (table === "GOT.func" && /^(emscripten_)?gl[A-Z]/.test(name)) imports[table][name].value = 0;
  // Pyodide does not make room for a snapshot that is larger than its initial memory.
  const { memory } = instance.exports;
  memory.grow(Math.max(0, memoryBytes - memory.buffer.byteLength) >>> 16);
  return { module, instance };
}

// Pyodide has no option for a compiled module or for the standard library's bytes: it fetches both.
// While it starts, those two requests get stand-in answers.
async function withStandIns({ wasm, stdlib }, memoryBytes, start) {
  const { fetch } = globalThis;
  const { instantiateStreaming } = WebAssembly;
  const noWasm = Promise.resolve();
  globalThis.fetch = (url, ...rest) => {
    if (!String(url).startsWith(indexURL)) return fetch(url, ...rest);
    return String(url).endsWith(".wasm") ? noWasm : Promise.resolve({ ok: true, arrayBuffer: () => stdlib });
  };
  WebAssembly.instantiateStreaming = (source, imports, ...rest) =>
    source === noWasm
      ? instantiate(wasm, imports, memoryBytes)
      : instantiateStreaming(source, imports, ...rest);
  try {
    return await start();
  } finally {
    globalThis.fetch = fetch;
    WebAssembly.instantiateStreaming = instantiateStreaming;
  }
}

async function load(parts, options = {}, snapshot) {
  const [{ loadPyodide }, glue] = await loading;
  const paths = parts.bundles.map((_, index) => `/lib/bundle${index}.zip`);
  const install = (FS, path, index) =>
    FS.writeFile(path, new Uint8Array(parts.bundles[index]), { canOwn: true });
  const python = await withStandIns(parts, snapshot?.memoryBytes ?? 0, () =>
    loadPyodide({
      ...options,
      indexURL,
      async createPyodideModule(settings) {
        const module = await glue.default(settings);
        await snapshot?.fill(module.HEAPU8);
        return module;
      },
      lockFileContents: { info: manifest.pyodideInfo, packages: {} },
      env: { PYTHONPATH: paths.join(":"), PYTHONDONTWRITEBYTECODE: "1" },
      fsInit: (FS) => paths.forEach((path, index) => install(FS, path, index)),
    }),
  );
  // When `text += more` finds no memory, CPython 3.14.2 takes NULL for an object, and later crashes in freeing it.
  // With this reference count at address 0, it sees the NULL and raises `MemoryError`.
  python._module.HEAPU32[0] = IMMORTAL;
  return python;
}

/** Starts the interpreter for `place`, from its snapshot if there is one. `arriving` is a promise of its parts. */
export async function startPython(place, arriving) {
  const reading = findSnapshot(place).then((response) => response && readSnapshot(response));
  // A download that fails says nothing about the snapshot, so each is awaited out here.
  const [parts] = await Promise.all([arriving, loading, reading.catch(() => {})]);
  try {
    const snapshot = await reading;
    if (snapshot) {
      const python = await load(parts, { _loadSnapshot: snapshot.preamble }, snapshot);
      python.pyimport("system.browser.snapshot").resume();
      return python;
    }
  } catch (error) {
    console.warn("Starting without the snapshot, which is damaged:", error);
    await forgetSnapshots();
  }
  return load(parts);
}

export async function makeSnapshot(place, parts) {
  const python = await load(parts, { _makeSnapshot: true });
  python.runPython(`__import__("system.browser.snapshot").browser.snapshot.prepare("${place}")`);
  await keepSnapshot(place, python.makeMemorySnapshot());
}
