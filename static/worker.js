// The kernel worker's entry: starts Python, opens the workspace, and passes frames to and from each client.
import { postFrame } from "./calls.js";
import { siteUrl } from "./downloads.js";
import manifest from "./manifest.js";
import { mountFiles, openFiles, storedFiles } from "./opfs.js";
import packs from "./packs.js";
import { deepCaller, makeSnapshot, setAlarm, startPython } from "./python.js";

// For Python, which has no `import()`. Gives nothing if the site lacks the pack.
self.importFromPack = async (name, file) => packs[name] && import(siteUrl(`${packs[name].folder}/${file}`));
self.storedFiles = storedFiles;

const MEMORY_QUOTA = 2 ** 30;

const inbox = new Map();
const slot = (type) => {
  if (!inbox.has(type)) inbox.set(type, Promise.withResolvers());
  return inbox.get(type);
};
const received = (type) => slot(type).promise;
onmessage = ({ data }) => slot(data.type).resolve(data);

// The last line of a Python traceback is the part that is meant for people.
const describe = (error) =>
  String(error?.message ?? error)
    .trim()
    .split("\n")
    .at(-1);
const die = (error) => postMessage({ type: "died", message: describe(error) });
// Pyodide skips its `on_fatal` hook if it fails again while it reports a crash.
onunhandledrejection = ({ reason }) => reason?.pyodide_fatal_error && die(reason);

let callDeeply;

function scheduler(takeTurn) {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => callDeeply(takeTurn);
  return () => port2.postMessage(0);
}

/** Serves one client on a MessagePort or a BroadcastChannel. Returns a function that ends its session. */
function accept(kernel, client, port) {
  const { ping, receive } = kernel;
  const pong = () => port.postMessage("pong");
  kernel.connect(client, (frame) => postFrame(port, frame));
  port.onmessage = ({ data }) => (data === "ping" ? ping(pong) : callDeeply(receive, client, data));
  port.postMessage("welcome");
  return () => {
    kernel.disconnect(client);
    port.close();
  };
}

// Each guest holds a lock of its own, which the browser hands to us when its tab closes or crashes.
function acceptGuests(kernel, id) {
  new BroadcastChannel(id).onmessage = ({ data: guest }) =>
    navigator.locks.request(guest, accept(kernel, guest, new BroadcastChannel(`${id} ${guest}`)));
}

async function openStorage({ workspace }) {
  const files = workspace && (await openFiles(workspace));
  return files ? { files, quota: (await navigator.storage.estimate()).quota } : { quota: MEMORY_QUOTA };
}

async function runKernel() {
  const arriving = received("python").then(({ parts }) => parts);
  const [python, { files, quota }] = await Promise.all([
    startPython("kernel", arriving),
    received("open").then(openStorage),
  ]);
  python._api.on_fatal = die;
  callDeeply = deepCaller(python);
  const entry = python.pyimport("system.browser.worker");
  entry.prepare(scheduler);
  const watchdog = python.pyimport("system.browser.watchdog");
  setAlarm(python, watchdog.start(), watchdog.TICK * 1000);
  const sandbox = JSON.stringify({ ...manifest.sandbox, packs }, (_, path) => (path.trim ? siteUrl(path) : path));
  const kernel = await entry.start(files && mountFiles(python.FS, files), quota, sandbox);
  if (typeof kernel === "string") throw new Error(kernel);
  const { id, port, workspace } = await received("open");
  accept(kernel, "host", port);
  if (workspace) acceptGuests(kernel, id);
  postMessage({ type: "ready" });
}

async function runSnapshot() {
  await makeSnapshot(name, (await received("python")).parts);
  postMessage({ type: "ready" });
}

// The worker's name is "pinion" for a kernel, or else the place to make a snapshot for.
(name === "pinion" ? runKernel : runSnapshot)().catch(die);
