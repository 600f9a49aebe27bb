// Starts Pyodide from parts that are already downloaded, in the page or in a worker.
import { siteUrl } from "./downloads.js";
import manifest from "./manifest.js";

const loading = Promise.all([manifest.loader, manifest.glue].map((path) => import(siteUrl(path))));

// Pyodide has no option for a compiled module or for the standard library's bytes: it fetches both.
// While it starts, those two requests get stand-in answers.
async function withStandIns(indexURL, { wasm, stdlib }, start) {
  const { fetch } = globalThis;
  const { instantiateStreaming } = WebAssembly;
  const noWasm = Promise.resolve();
  globalThis.fetch = (url, ...rest) => {
    if (!String(url).startsWith(indexURL)) return fetch(url, ...rest);
    return String(url).endsWith(".wasm") ? noWasm : Promise.resolve({ ok: true, arrayBuffer: () => stdlib });
  };
  WebAssembly.instantiateStreaming = async (source, imports) =>
    source === noWasm
      ? { module: wasm, instance: await WebAssembly.instantiate(wasm, imports) }
      : instantiateStreaming(source, imports);
  try {
    return await start();
  } finally {
    globalThis.fetch = fetch;
    WebAssembly.instantiateStreaming = instantiateStreaming;
  }
}

export async function startPython(parts, options = {}) {
  const [{ loadPyodide }, glue] = await loading;
  const indexURL = siteUrl("stand-in/");
  const paths = parts.bundles.map((_, index) => `/lib/bundle${index}.zip`);
  return withStandIns(indexURL, parts, () =>
    loadPyodide({
      ...options,
      indexURL,
      createPyodideModule: glue.default,
      lockFileContents: { info: manifest.pyodideInfo, packages: {} },
      env: { PYTHONPATH: paths.join(":"), PYTHONDONTWRITEBYTECODE: "1" },
      fsInit: (FS) => paths.forEach((path, i) => FS.writeFile(path, new Uint8Array(parts.bundles[i]), { canOwn: true })),
    }),
  );
}
