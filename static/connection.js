// A client's line to the kernel of a workspace, in whichever tab that kernel runs.
//
// The connection that holds the workspace's Web Lock is the host: it runs the worker, and tells the others
// (guests) how the kernel is doing on a BroadcastChannel, the lobby. Guests talk to the worker directly.
import { postFrame } from "./calls.js";
import { watchProgress } from "./downloads.js";
import { supervise, uniqueName } from "./kernel.js";

// Silence is counted in timer ticks, not by the clock: a sleeping laptop or a throttled tab has no ticks.
const TICK_MS = 1000;
const UNRESPONSIVE_TICKS = 5;
const FROZEN_TICKS = 4;
const HUNG_TICKS = 30;
const FROZEN = "Another tab runs this workspace’s kernel, and the browser has frozen that tab.";
const BUILD = import.meta.url;

class Connection {
  #options;
  #name = uniqueName();
  #closing = new AbortController();
  #closed = new Promise((resolve) => (this.#closing.signal.onabort = resolve));
  #released;
  #status = { state: "starting" };
  #state;
  #lobby;
  #supervisor;
  #port;
  #welcomed = false;
  #queue = [];
  #silentTicks = 0;
  #unansweredAsks = 0;
  #frozen = false;

  constructor(options) {
    this.#options = options;
    const timer = setInterval(() => this.#tick(), TICK_MS);
    const stopWatching = watchProgress(
      (loaded, total) => this.#closing.signal.aborted || options.onProgress?.(loaded, total),
    );
    this.#closed.then(() => (clearInterval(timer), stopWatching()));
    this.#released = Promise.resolve()
      .then(() => {
        this.#enter("starting");
        return options.workspace
          ? this.#standForElection(`pinion workspace ${options.workspace}`)
          : this.#host();
      })
      .catch((error) => this.#refuse(error));
  }

  send(frame) {
    if (this.#welcomed) postFrame(this.#port, frame);
    else this.#queue.push(frame);
  }

  restart(message = "The kernel was restarted.") {
    if (this.#closing.signal.aborted) return;
    if (this.#supervisor) this.#supervisor.start("restarting", message);
    // A frozen host would obey on waking, and end programs that had only been paused.
    else if (this.#state !== "frozen")
      this.#lobby?.postMessage({ type: "restart", id: this.#status.id, message });
  }

  /** Resolves when the workspace's locks have been let go. */
  close() {
    this.#closing.abort();
    this.#supervisor?.stop();
    this.#lobby?.close();
    this.#leave();
    return this.#released;
  }

  #standForElection(name) {
    if (!isSecureContext) throw new Error("browsers give storage only to pages from HTTPS or localhost.");
    const { signal } = this.#closing;
    // Both are asked for at once, since each answer waits for the page to be idle.
    const present = Promise.withResolvers();
    const stay = () => {
      present.resolve();
      if (signal.aborted) return undefined;
      this.#lobby = new BroadcastChannel(name);
      this.#lobby.onmessage = ({ data }) => this.#hear(data);
      this.#lobby.postMessage({ type: "ask" });
      return this.#closed;
    };
    const presence = navigator.locks.request(this.#name, { signal }, stay);
    const office = navigator.locks.request(name, { signal }, () =>
      Promise.race([present.promise, presence]).then(() => this.#host()),
    );
    return Promise.all([presence, office].map((lock) => lock.catch((error) => this.#refuse(error))));
  }

  #refuse(error) {
    this.#enter("failed", `This workspace cannot be opened: ${error.message}`);
  }

  #host() {
    if (this.#closing.signal.aborted) return undefined;
    this.#heardHost();
    this.#supervisor = supervise(this.#options.workspace, (status, port) => {
      this.#announce(status);
      this.#follow(status, port);
    });
    // In Chromium a frozen page still hears the lobby, although its timers and its worker stand still.
    for (const type of ["freeze", "resume"]) {
      const note = () => {
        this.#frozen = type === "freeze";
        this.#silentTicks = 0;
        this.#announce();
      };
      globalThis.document?.addEventListener(type, note, { signal: this.#closing.signal });
    }
    this.#supervisor.start("starting");
    return this.#closed;
  }

  #announce(status = this.#status) {
    this.#lobby?.postMessage({ type: "status", status, build: BUILD, frozen: this.#frozen });
  }

  #hear({ type, status, build, id, message, frozen }) {
    if (type === "status" && !frozen) this.#heardHost();
    if (this.#supervisor) {
      if (type === "ask") this.#announce();
      // Several guests may report the same hang: only the first names the kernel that is running.
      if (type === "restart" && id === this.#status.id && !this.#frozen) this.restart(message);
    } else if (type === "status" && build !== BUILD) {
      this.#follow({
        state: "failed",
        message: "Another tab has this workspace open in another version of Pinion. Reload both.",
      });
    } else if (type === "status" && !(status.id && status.id === this.#status.id)) {
      this.#follow(status, status.id && this.#join(status.id));
    }
  }

  #heardHost() {
    this.#unansweredAsks = 0;
    if (this.#state !== "frozen") return;
    this.#silentTicks = 0;
    this.#enter("responsive");
  }

  #join(id) {
    const port = new BroadcastChannel(`${id} ${this.#name}`);
    const door = new BroadcastChannel(id);
    door.postMessage(this.#name);
    door.close();
    return port;
  }

  /** Drops the line to the last kernel, and takes up `port` if there is a new one. */
  #follow(status, port) {
    const hadKernel = this.#welcomed;
    this.#leave();
    this.#status = status;
    this.#port = port;
    if (port) port.onmessage = ({ data }) => this.#receive(data);
    if (status.state === "failed") this.#enter("failed", status.message);
    else if (hadKernel)
      this.#enter("restarting", status.message ?? "The tab that ran the kernel has closed.");
    else if (this.#state === "failed") this.#enter("starting");
  }

  #leave() {
    if (this.#port) this.#port.onmessage = null;
    this.#port?.close();
    this.#port = undefined;
    this.#welcomed = false;
    this.#silentTicks = 0;
  }

  #receive(data) {
    this.#silentTicks = 0;
    this.#heardHost();
    if (data === "welcome") {
      this.#welcomed = true;
      for (const frame of this.#queue.splice(0)) this.send(frame);
      this.#enter("ready");
    } else if (this.#state === "unresponsive") this.#enter("responsive");
    if (typeof data !== "string") this.#options.onFrame(data);
  }

  #tick() {
    // A frozen tab's worker is frozen too. Only its page's answer, or silence, tells that from a hang.
    if (this.#lobby && !this.#supervisor && this.#state !== "failed" && (this.#silentTicks || !this.#port)) {
      if (this.#unansweredAsks === FROZEN_TICKS) this.#enter("frozen", FROZEN);
      if (this.#unansweredAsks++ < FROZEN_TICKS) this.#lobby.postMessage({ type: "ask" });
      if (this.#unansweredAsks > 1) return;
    }
    if (!this.#port) return;
    const ticks = this.#silentTicks++;
    if (ticks === 0 && this.#welcomed) this.#port.postMessage("ping");
    if (ticks === UNRESPONSIVE_TICKS) this.#enter("unresponsive", "The kernel is not answering.");
    if (ticks === HUNG_TICKS) this.restart("The kernel stopped answering and was restarted.");
  }

  #enter(state, message = "") {
    if (this.#closing.signal.aborted) return;
    if (state === "failed") this.#queue = []; // Their senders give up on them now.
    this.#state = state;
    this.#options.onState?.(state, message);
  }
}

/**
 * Connects to the kernel of `workspace`, or to a new one with files in memory if that is left out.
 *
 * `onState(state, message)` gets "starting", "ready", "unresponsive" or "frozen" (its tab is) and then "responsive",
 * "restarting" (it is gone, and the next "ready" is a new one) or "failed" (until `restart()`).
 * `send` may take over the frame's buffer. Frames that are sent between two kernels wait for the next one.
 */
export const connect = (options) => new Connection(options);
