// child_process: children are tasks of the kernel, joined by pipes.
import EventEmitter from "events";
import { Writable } from "readable-stream";
import { SystemError } from "../program.js";
import { Buffer } from "./buffer.js";
import { toPath } from "./files.js";
import { Handle } from "./loop.js";
import { SIGNALS, signalName } from "./process.js";
import { BLOCK, POLLIN, POLLOUT, readableOn } from "./streams.js";
import { PROMISIFIED } from "./util.js";

/** Sorts out `(file, [args], [options], [callback])`. */
function invocation(file, ...rest) {
  const args = rest.find(Array.isArray) ?? [];
  const options = rest.find((word) => word && typeof word === "object" && word !== args) ?? {};
  const shell = options.shell && [
    options.shell === true ? "/bin/sh" : options.shell,
    "-c",
    [file, ...args].join(" "),
  ];
  const callback = rest.find((word) => typeof word === "function");
  return { file, argv: shell || [file, ...args.map(String)], options, callback };
}

/** Gives the child's pid, and this end of each pipe. */
function launch(system, { file, argv, options }) {
  const { stdio = "pipe", env = process.env, cwd } = options;
  const [pipes, theirs] = [[], []];
  const fds = [0, 1, 2].map((fd) => {
    const how = (typeof stdio === "string" ? stdio : stdio[fd]) ?? "pipe";
    if (how === "ignore") theirs.push(system.call("open", "/dev/null", 2).fd);
    else if (how !== "pipe") return [fd, how === "inherit" ? fd : (how.fd ?? how)];
    else {
      const [reading, writing] = system.call("pipe");
      theirs.push(fd ? writing : reading);
      pipes[fd] = fd ? reading : writing;
    }
    return [fd, theirs.at(-1)];
  });
  const variables = Object.entries(env).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, `${value}`]],
  );
  try {
    return { pipes, pid: system.call("spawn", argv, { fds, env: variables, cwd: cwd ? toPath(cwd) : null }) };
  } catch (error) {
    if (!(error instanceof SystemError)) throw error;
    pipes.forEach((fd) => system.call("close", fd));
    return {
      pipes: [],
      error: Object.assign(new Error(`spawn ${file} ${error.code}`), { code: error.code, path: file }),
    };
  } finally {
    theirs.forEach((fd) => system.call("close", fd));
  }
}

/** Gives how much a child's input took without waiting. A child that has closed it takes everything. */
function offer(system, fd, bytes) {
  if (!process.listenerCount("SIGPIPE")) system.defer("sigaction", SIGNALS.SIGPIPE, "ignore");
  try {
    return system.call("write", fd, false, bytes.subarray(0, BLOCK));
  } catch (error) {
    if (error.code === "EPIPE" || error.code === "EAGAIN") return error.code === "EPIPE" ? bytes.length : 0;
    throw error;
  } finally {
    if (!process.listenerCount("SIGPIPE")) system.defer("sigaction", SIGNALS.SIGPIPE, "default");
  }
}

const ending = ([, status, signal]) => (signal ? [null, signalName(signal)] : [status, null]);
const decoded = (parts, encoding) =>
  encoding && encoding !== "buffer" ? Buffer.concat(parts).toString(encoding) : Buffer.concat(parts);
const failure = (argv, stderr, details) =>
  Object.assign(
    new Error(`Command failed: ${argv[1] === "-c" ? argv[2] : argv.join(" ")}\n${stderr ?? ""}`),
    details,
  );

function runBlocking(system, call) {
  const { input = "", encoding, timeout, killSignal } = call.options;
  let { pid, pipes, error } = launch(system, call);
  if (error) return { error, status: null, signal: null, stdout: null, stderr: null };
  const output = pipes.map(() => []);
  const open = new Map(
    [...pipes.entries(), [3, system.call("watch_exit", pid)]].filter(([, fd]) => fd !== undefined),
  );
  let [unsent, deadline] = [Buffer.from(input), timeout && performance.now() + timeout];
  while (open.size) {
    const watched = [...open];
    const left = deadline ? Math.max(0, deadline - performance.now()) / 1000 : null;
    const states = system.call(
      "poll",
      watched.map(([index, fd]) => [fd, index ? POLLIN : POLLOUT]),
      left,
    );
    const timedOut = deadline && performance.now() >= deadline;
    if (timedOut) {
      process.kill(pid, killSignal);
      error = Object.assign(new Error(`spawnSync ${call.file} ETIMEDOUT`), { code: "ETIMEDOUT" });
    }
    for (const [index, fd] of watched.filter((_, place) => timedOut || states[place])) {
      const rest = timedOut
        ? []
        : index
          ? system.call("read", fd, BLOCK)
          : (unsent = unsent.subarray(offer(system, fd, unsent)));
      if (!rest.length) (open.delete(index), system.call("close", fd));
      else if (index) output[index].push(rest);
    }
  }
  const [status, signal] = ending(system.call("wait", pid));
  const [stdout, stderr] = [1, 2].map((fd) => (output[fd] ? decoded(output[fd], encoding) : null));
  return { ...(error && { error }), pid, status, signal, output: [null, stdout, stderr], stdout, stderr };
}

function start(system, loop, call) {
  const { pid, pipes, error } = launch(system, call);
  const closing = (fd) => () => system.call("close", fd);
  const write = async (chunk, _, done) => {
    while ((chunk = chunk.subarray(offer(system, pipes[0], chunk))).length)
      await loop.during(system.ask("poll", [[pipes[0], POLLOUT]], null));
    done();
  };
  const stdin = 0 in pipes ? new Writable({ write }).on("close", closing(pipes[0])) : null;
  const [stdout, stderr] = [1, 2].map((fd) =>
    fd in pipes ? readableOn(system, loop, pipes[fd]).on("close", closing(pipes[fd])) : null,
  );
  const child = Object.assign(new EventEmitter(), {
    pid,
    stdin,
    stdout,
    stderr,
    exitCode: null,
    signalCode: null,
    killed: false,
  });
  const handle = new Handle(loop);
  let running = !error;
  child.kill = (signal) => running && (child.killed = process.kill(pid, signal));
  [child.ref, child.unref] = [() => void (running && handle.ref()), () => void handle.unref()];
  loop.nextTick(() => (error ? (child.emit("error", error), child.emit("close", -2, null)) : child.emit("spawn")));
  if (error) return child;
  const timer = call.options.timeout && setTimeout(child.kill, call.options.timeout, call.options.killSignal);
  const outputs = [stdout, stderr].filter(Boolean);
  const closed = Promise.all(outputs.map((stream) => new Promise((resolve) => stream.on("close", resolve))));
  handle.ref();
  system.ask("wait", pid).then(async (outcome) => {
    [running, child.exitCode, child.signalCode] = [false, ...ending(outcome)];
    (handle.unref(), clearTimeout(timer), stdin?.destroy());
    child.emit("exit", ...ending(outcome));
    for (const stream of outputs) if (stream.readableFlowing === null) stream.resume();
    await closed;
    child.emit("close", ...ending(outcome));
  });
  return child;
}

export function createChildProcess(system, loop) {
  function execFile(...words) {
    const call = invocation(...words);
    const child = start(system, loop, call);
    const output = [[], []];
    let cause;
    [child.stdout, child.stderr].forEach((stream, index) =>
      stream?.on("data", (chunk) => output[index].push(Buffer.from(chunk))),
    );
    return child
      .on("error", (error) => (cause = error))
      .on("close", (code, signal) => {
        const [stdout, stderr] = output.map((parts) => decoded(parts, call.options.encoding ?? "utf8"));
        const error =
          cause ?? (code === 0 ? null : failure(call.argv, stderr, { code, signal, killed: child.killed }));
        call.callback?.(error, stdout, stderr);
      });
  }
  function execFileSync(...words) {
    const call = invocation(...words);
    const result = runBlocking(system, call);
    if (!call.options.stdio && result.stderr) process.stderr.write(result.stderr);
    if (result.status !== 0)
      throw Object.assign(result.error ?? failure(call.argv, result.stderr), result, { error: undefined });
    return result.stdout;
  }
  const inShell =
    (run) =>
    (command, ...rest) => {
      const { options, callback } = invocation(command, ...rest);
      return run(command, { shell: true, ...options }, callback);
    };
  const exec = inShell(execFile);
  for (const run of [exec, execFile])
    run[PROMISIFIED] = (...words) =>
      new Promise((resolve, reject) =>
        run(...words, (error, stdout, stderr) =>
          error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr }),
        ),
      );
  const spawn = (...words) => start(system, loop, invocation(...words));
  const spawnSync = (...words) => runBlocking(system, invocation(...words));
  return { exec, execFile, execFileSync, execSync: inShell(execFileSync), spawn, spawnSync };
}
