// The app's entry: starts the page's Python and the kernel's side by side, and drives the loading screen.
import { siteUrl, watchProgress } from "./downloads.js";
import { loadPyodide } from "./interpreter.js";
import { prestart, snapshotLater } from "./kernel.js";
import manifest from "./manifest.js";

const bar = document.querySelector("#boot-progress");
const status = document.querySelector("#boot-status");
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

const stopWatching = watchProgress((loaded, total) => {
  Object.assign(bar, { max: total, value: loaded });
  status.textContent =
    loaded < total ? `Loading ${megabytes(loaded)} of ${megabytes(total)} MB` : "Starting Python";
});

function fail(error) {
  stopWatching();
  status.textContent = `Pinion could not start. Reload to try again.\n${error.message ?? error}`;
  status.setAttribute("role", "alert");
  document.documentElement.dataset.boot = "failed";
  console.error(error);
}

prestart();
loadPyodide().catch(fail);
addEventListener("py:done", () => snapshotLater("page"));
import(siteUrl(manifest.pyscript)).then(({ hooks }) => {
  // PyScript hands an exception that escapes the main script to this stream.
  hooks.main.onReady.add(({ io }) => (io.stderr = fail));
}, fail);
