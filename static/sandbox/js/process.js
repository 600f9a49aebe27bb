// process: arguments, the environment, standard streams, signals, and the ways that a program ends.
import EventEmitter from "events";
import { inspect } from "node-inspect-extracted";
import streamsProcess from "process/";
import { joiningWrites } from "./output.js";
import { standardInput, standardOutput } from "./streams.js";

/** The release of Node.js whose rules for modules are followed. Packages refuse to start without one. */
const NODE_VERSION = "22.12.0";
export const USER = 1000;
export const SIGNALS = Object.fromEntries(
  `HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG
  XCPU XFSZ VTALRM PROF WINCH`
    .split(/\s+/)
    .map((name, index) => [`SIG${name}`, index + 1]),
);
export const signalName = (number) => Object.keys(SIGNALS)[number - 1];

/** Listeners catch signals. Gives system calls that a caught signal does not interrupt. */
function connectSignals(system, process, loop) {
  let listening = false;
  const deliver = (signals) =>
    signals.forEach((signal) => loop.dispatch(() => process.emit(signalName(signal), signalName(signal), signal)));
  const listen = () => system.ask("signals", true).then((signals) => (listen(), deliver(signals)));
  process.on("removeListener", (name) => {
    if (Object.hasOwn(SIGNALS, name) && !process.listenerCount(name))
      system.call("sigaction", SIGNALS[name], "default");
  });
  process.on("newListener", (name) => {
    if (!Object.hasOwn(SIGNALS, name)) return;
    system.call("sigaction", SIGNALS[name], "catch");
    if (!listening) listen();
    listening = true;
  });
  function call(...words) {
    for (;;)
      try {
        return system.call(...words);
      } catch (error) {
        if (error.code !== "EINTR") throw error;
        const signals = system.call("signals");
        setImmediate(deliver, signals);
      }
  }
  return { call, ask: system.ask.bind(system), defer: system.defer.bind(system), exit: system.exit.bind(system) };
}

/** Leaves out of a stack the frames of the runtime itself. */
export const describeError = (error) =>
  inspect(error)
    .replace(/\n.*blob:.*:\d+:\d+\)?(?= \{$|$)/gm, "")
    .replace(/^(?!\w*Error)/, "Uncaught ");

function connectEndings(system, process, loop) {
  let exiting = false;
  process.exit = (status = process.exitCode) => {
    process.exitCode = status;
    if (!exiting) {
      exiting = true;
      process.emit("exit", Number(status ?? 0));
    }
    if (process.stdin.isRaw) process.stdin.setRawMode(false);
    system.exit(Number(process.exitCode ?? 0));
  };
  loop.onError = (error) => {
    try {
      if (process.emit("uncaughtException", error, "uncaughtException")) return;
    } catch (second) {
      error = second;
    }
    process.stderr.write(`${describeError(error)}\n`);
    process.exit(1);
  };
  loop.onRejection = (reason, promise) => process.emit("unhandledRejection", reason, promise) || loop.fail(reason);
  loop.onIdle = () => {
    const finish = () => (loop.atExit?.(), process.exit());
    if (process.emit("beforeExit", process.exitCode ?? 0)) loop.whenQuiet(finish);
    else finish();
  };
}

function clocks() {
  const began = performance.now();
  const bigint = () => BigInt(Math.round(performance.now() * 1e6));
  function hrtime([seconds, nanoseconds] = [0, 0]) {
    const elapsed = Number(bigint()) - seconds * 1e9 - nanoseconds;
    return [Math.floor(elapsed / 1e9), elapsed % 1e9];
  }
  return { hrtime: Object.assign(hrtime, { bigint }), uptime: () => (performance.now() - began) / 1000 };
}

export function createProcess(system, start, loop) {
  const process = new EventEmitter();
  const calls = joiningWrites(connectSignals(system, process, loop), loop);
  const isTTY = (number) => start.files.find(({ fd }) => fd === number)?.terminal;
  const env = new Proxy(Object.fromEntries(start.env), {
    set: (variables, name, value) => Reflect.set(variables, name, `${value}`),
  });
  let { cwd, umask } = start;
  streamsProcess.nextTick = loop.nextTick;
  Object.assign(process, clocks(), {
    [Symbol.toStringTag]: "process",
    argv: start.argv,
    argv0: "js",
    execArgv: [],
    execPath: "/usr/bin/js",
    title: "js",
    env,
    pid: start.pid,
    ppid: start.parent,
    platform: "linux",
    arch: "wasm32",
    version: `v${NODE_VERSION}`,
    versions: { node: NODE_VERSION },
    release: { name: "pinion" },
    features: {},
    stdin: standardInput(calls, loop, isTTY(0)),
    stdout: standardOutput(calls, 1, isTTY(1), env),
    stderr: standardOutput(calls, 2, isTTY(2), env),
    nextTick: loop.nextTick,
    cwd: () => cwd,
    chdir: (path) => void (cwd = calls.call("chdir", path)),
    umask: (mask = umask) => calls.call("umask", (umask = mask)),
    kill: (pid, signal = "SIGTERM") => (calls.call("kill", pid, SIGNALS[signal] ?? signal), true),
    abort: () => calls.exit(0, SIGNALS.SIGABRT),
    emitWarning: (warning) => void process.stderr.write(`Warning: ${warning.message ?? warning}\n`),
    getgroups: () => [USER],
  });
  for (const name of ["getuid", "geteuid", "getgid", "getegid"]) process[name] = () => USER;
  connectEndings(calls, process, loop);
  return { process, calls };
}
