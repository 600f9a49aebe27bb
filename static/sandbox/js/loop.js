// A program's event loop, on top of the worker's: it knows what is still pending, and so when the program ends.
import { Ended } from "../program.js";

const native = { setTimeout: setTimeout.bind(self), clearTimeout: clearTimeout.bind(self) };
const MAX_DELAY = 2 ** 31 - 1;

/** Something pending. While it is referenced, the program goes on. */
export class Handle {
  #loop;

  constructor(loop) {
    this.#loop = loop;
  }

  ref() {
    this.#loop.held.add(this);
    return this;
  }

  unref() {
    this.#loop.held.delete(this);
    this.#loop.checkSoon();
    return this;
  }

  hasRef() {
    return this.#loop.held.has(this);
  }
}

export class Loop {
  held = new Set();
  /** Set by the process: what to do with an exception, with a rejection, and when nothing is pending. */
  onError;
  onRejection;
  onIdle;
  #ticks = [];
  #turns = [];
  #channel = new MessageChannel();
  #checking = false;

  get idle() {
    return !this.held.size;
  }

  /** Never resolves: the process ends by exiting. */
  run(main) {
    this.#channel.port1.onmessage = () => this.#turns.splice(0, 1)[0]();
    addEventListener("error", (event) => (event.preventDefault(), this.fail(event.error ?? event.message)));
    addEventListener("unhandledrejection", (event) => {
      event.preventDefault();
      if (!(event.reason instanceof Ended)) this.dispatch(this.onRejection, event.reason, event.promise);
    });
    this.turn(() => (this.dispatch(main), this.checkSoon()));
    return new Promise(() => {});
  }

  fail = (error) => {
    try {
      if (!(error instanceof Ended)) this.onError(error);
    } catch (failure) {
      if (!(failure instanceof Ended)) throw failure;
    }
  };

  /** Calls the program's code, and then what that has queued with `nextTick`. */
  dispatch(callback, ...words) {
    for (let batch = [[callback, words]]; batch.length; batch = this.#ticks.splice(0))
      for (const [tick, values] of batch)
        try {
          tick(...values);
        } catch (error) {
          this.fail(error);
        }
  }

  nextTick = (callback, ...words) => {
    if (this.#ticks.push([checked(callback), words]) === 1) queueMicrotask(() => this.dispatch(() => {}));
  };

  /** Runs `callback` in a task of its own, without the delay that browsers add to nested timers. */
  turn(callback) {
    this.#turns.push(callback);
    this.#channel.port2.postMessage(null);
  }

  /** Keeps the program going until `promise` settles. */
  during(promise) {
    const handle = new Handle(this).ref();
    return promise.finally(() => handle.unref());
  }

  /** Runs `callback` once nothing has been pending for long enough that rejections have been reported. */
  whenQuiet(callback) {
    this.#checking = true;
    const look = () => {
      this.#checking = false;
      if (this.idle) this.dispatch(callback);
    };
    this.turn(() => (this.idle ? native.setTimeout(() => this.turn(look)) : look()));
  }

  checkSoon() {
    if (this.idle && !this.#checking) this.whenQuiet(this.onIdle);
  }
}

export function checked(callback) {
  if (typeof callback === "function") return callback;
  const error = new TypeError(`The "callback" argument must be of type function. Received ${typeof callback}`);
  throw Object.assign(error, { code: "ERR_INVALID_ARG_TYPE" });
}

export function createTimers(loop) {
  const timers = new Map();
  let lastId = 0;

  /** With no `delay`, it fires in the next turn. */
  class Timeout extends Handle {
    #id = ++lastId;
    #arm;
    #native;
    #closed = false;

    constructor(callback, words, delay, repeats) {
      super(loop);
      checked(callback);
      const fire = () => {
        if (this.#closed) return;
        if (repeats) this.#arm();
        else (timers.delete(this.#id), super.unref());
        loop.dispatch(() => callback.apply(this, words));
      };
      this.#arm = () => (delay ? (this.#native = native.setTimeout(fire, delay)) : loop.turn(fire));
      this.refresh();
    }

    ref() {
      return timers.has(this.#id) ? super.ref() : this;
    }

    refresh() {
      if (this.#closed) return this;
      native.clearTimeout(this.#native);
      if (!timers.has(this.#id)) timers.set(this.#id, super.ref());
      this.#arm();
      return this;
    }

    close() {
      this.#closed = true;
      native.clearTimeout(this.#native);
      timers.delete(this.#id);
      return this.unref();
    }

    [Symbol.toPrimitive]() {
      return this.#id;
    }
  }

  const milliseconds = (delay) => (delay >= 1 && delay <= MAX_DELAY ? Number(delay) : 1);
  const clear = (timer) => void (timer instanceof Timeout ? timer : timers.get(Number(timer)))?.close();
  return {
    setTimeout: (callback, delay, ...words) => new Timeout(callback, words, milliseconds(delay)),
    setInterval: (callback, delay, ...words) => new Timeout(callback, words, milliseconds(delay), true),
    setImmediate: (callback, ...words) => new Timeout(callback, words),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate: clear,
  };
}
