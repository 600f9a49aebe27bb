// Starts kernel workers, replaces one that dies, and has snapshots made for the next visit.
import { downloadPython } from "./downloads.js";
import { openFrame, openPage } from "./frame.js";
import { findSnapshot } from "./snapshots.js";

const CRASHES_A_MINUTE = 3;
const SNAPSHOT_DELAY_MS = 3000;

export const uniqueName = () => `pinion ${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;

/** Starts Python in a worker. `died` resolves to the reason when that worker fails. */
function startWorker(place, name) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module", name });
  const [ready, died] = [Promise.withResolvers(), Promise.withResolvers()];
  const frames = new Map();
  worker.onmessage = ({ data, ports }) => {
    if (data.type === "ready") ready.resolve();
    if (data.type === "died") died.resolve(data.message);
    if (data.type !== "frame" && data.type !== "page") return;
    // The sandbox's frame has no name. A message with no port only removes a frame.
    frames.get(data.name)?.remove();
    frames.delete(data.name);
    if (ports[0]) frames.set(data.name, data.script ? openFrame(data.script, ports[0]) : openPage(ports[0]));
  };
  worker.onerror = (event) => {
    event.preventDefault();
    died.resolve(event.message ?? "Its script could not be loaded.");
  };
  downloadPython(place)
    .then((parts) => worker.postMessage({ type: "python", parts }))
    .catch((error) => died.resolve(error.message));
  const terminate = () => (worker.terminate(), frames.forEach((frame) => frame.remove()));
  return { worker, terminate, ready: ready.promise, died: died.promise };
}

let spare;

/** Starts a worker before anyone knows which workspace it is for. */
export function prestart() {
  spare ??= startWorker("kernel", "pinion");
}

/** Makes the snapshot for `place` if it is missing: soon, but out of the way of this visit's start. */
export async function snapshotLater(place) {
  if (!isSecureContext || (await findSnapshot(place))) return;
  await new Promise((resolve) => setTimeout(resolve, SNAPSHOT_DELAY_MS));
  // A lock that is held or wanted would keep the page, and its files in memory, out of the back/forward cache.
  const leaving = new AbortController();
  const { signal } = leaving;
  addEventListener("pagehide", () => leaving.abort(), { signal });
  const left = new Promise((resolve) => (signal.onabort = () => resolve()));
  const make = async () => {
    if (await Promise.race([findSnapshot(place), left]) || signal.aborted) return;
    const { worker, ready, died } = startWorker(place, place);
    const failure = await Promise.race([ready, died, left]);
    worker.terminate();
    if (failure) console.warn(`The next start will be slower, as no snapshot was made: ${failure}`);
  };
  await Promise.race([navigator.locks.request("pinion snapshots", { signal }, make), left]).catch((error) => {
    if (!signal.aborted) throw error;
  });
  leaving.abort();
}

/** Keeps a kernel running for a workspace, and reports `{state, message, id}` with the port to each new one. */
export function supervise(workspace, report) {
  let current;
  let crashes = [];

  function stop() {
    current?.terminate();
    current = undefined;
  }

  function start(state, message) {
    stop();
    prestart();
    const kernel = (current = spare);
    spare = undefined;
    const id = uniqueName();
    const { port1, port2 } = new MessageChannel();
    let wasReady = false;
    report({ state, message });
    kernel.worker.postMessage({ type: "open", workspace, id, port: port2 }, [port2]);
    kernel.ready.then(() => {
      if (kernel !== current) return;
      wasReady = true;
      report({ state: "ready", id }, port1);
      snapshotLater("kernel");
    });
    kernel.died.then((reason) => {
      if (kernel !== current) return;
      crashes = [...crashes.filter((time) => time > performance.now() - 60_000), performance.now()];
      if (wasReady && crashes.length <= CRASHES_A_MINUTE)
        return start("restarting", `The kernel crashed: ${reason}`);
      // Now and then a browser drops a request for a script, and a worker never asks for the same one twice.
      if (!wasReady && crashes.length === 1) return start(state, message);
      stop();
      report({
        state: "failed",
        message: `The kernel ${wasReady ? "keeps crashing" : "could not start"}: ${reason}`,
      });
    });
  }

  return { start, stop };
}
