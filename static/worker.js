// The kernel worker's entry: starts Python, opens the workspace, and passes frames to and from each client.
import { mountFiles, openFiles } from "./opfs.js";
import { makeSnapshot, startPython } from "./python.js";

const inbox = new Map();
const slot = (type) => {
  if (!inbox.has(type)) inbox.set(type, Promise.withResolvers());
  return inbox.get(type);
};
const received = (type) => slot(type).promise;
onmessage = ({ data }) => slot(data.type).resolve(data);

// The last line of a Python traceback is the part that is meant for people.
const describe = (error) => String(error?.message ?? error).trim().split("\n").at(-1);
const die = (error) => postMessage({ type: "died", message: describe(error) });

/** Serves one client on a MessagePort or a BroadcastChannel. Returns a function that ends its session. */
function accept(kernel, port) {
  const session = kernel.connect((frame) => port.postMessage(frame, [frame.buffer]));
  port.onmessage = ({ data }) => (data === "ping" ? port.postMessage("pong") : session.receive(data));
  port.postMessage("welcome");
  return () => {
    port.close();
    session.close();
    session.destroy();
  };
}

// Each guest holds a lock of its own, which the browser hands to us when its tab closes or crashes.
function acceptGuests(kernel, id) {
  new BroadcastChannel(id).onmessage = ({ data: guest }) =>
    navigator.locks.request(guest, accept(kernel, new BroadcastChannel(`${id} ${guest}`)));
}

async function runKernel() {
  const opening = received("open").then(({ workspace }) => workspace && openFiles(workspace));
  const arriving = received("python").then(({ parts }) => parts);
  const [python, files] = await Promise.all([startPython("kernel", arriving), opening]);
  const { id, port, workspace } = await received("open");
  python._api.on_fatal = die;
  const { raise_recursion_limit, start } = python.pyimport("system.browser.worker");
  raise_recursion_limit();
  const kernel = await start(files && mountFiles(python.FS, files));
  accept(kernel, port);
  if (workspace) acceptGuests(kernel, id);
  postMessage({ type: "ready" });
}

async function runSnapshot() {
  await makeSnapshot(name, (await received("python")).parts);
  postMessage({ type: "ready" });
}

// The worker's name is "pinion" for a kernel, or else the place to make a snapshot for.
(name === "pinion" ? runKernel : runSnapshot)().catch(die);
