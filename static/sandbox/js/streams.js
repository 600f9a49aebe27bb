// Streams on descriptors: the standard ones, and the pipes of a child.
import { Readable, Writable } from "readable-stream";
import { asBuffer } from "./buffer.js";
import { Handle } from "./loop.js";
import { writeAll } from "./output.js";

export const [POLLIN, POLLOUT] = [1, 4];
export const BLOCK = 65536;

/** It reads only what is wanted, so that a paused stream neither keeps the program going nor takes input. */
export function readableOn(system, loop, fd) {
  const handle = new Handle(loop);
  let [wanted, polling] = [false, false];
  function take() {
    polling = false;
    if (!handle.hasRef()) return;
    handle.unref();
    let data;
    try {
      data = system.call("read", fd, BLOCK, false);
    } catch (error) {
      return error.code === "EAGAIN" ? watch() : stream.destroy(error);
    }
    wanted = false;
    stream.push(data.length ? asBuffer(data) : null);
  }
  function watch() {
    if (!wanted || (stream.readableFlowing === false && !stream.listenerCount("readable"))) return;
    handle.ref();
    if (!polling) system.ask("poll", [[fd, POLLIN]], null).then(() => loop.dispatch(take));
    polling = true;
  }
  const stream = new Readable({ read: () => ((wanted = true), watch()) });
  const release = () => (handle.unref(), stream);
  stream.on("pause", release).on("close", release).on("resume", watch);
  return Object.assign(stream, { fd, ref: () => (watch(), stream), unref: release });
}

export function standardInput(system, loop, isTTY) {
  const stream = readableOn(system, loop, 0);
  if (!isTTY) return stream;
  function setRawMode(raw) {
    system.call("set_mode", 0, { icanon: !raw, echo: !raw, isig: !raw, icrnl: !raw });
    return Object.assign(stream, { isRaw: Boolean(raw) });
  }
  return Object.assign(stream, { isTTY, isRaw: false, setRawMode });
}

export function standardOutput(system, fd, isTTY, env) {
  function write(chunk, _, done) {
    try {
      if (isTTY) writeAll(system, fd, chunk);
      else system.writeSoon(fd, chunk);
    } catch (error) {
      return done(error);
    }
    return done();
  }
  const stream = Object.assign(new Writable({ write, autoDestroy: false }), { fd });
  if (!isTTY) return stream;
  const size = (name) => ({ get: () => system.call("terminal", fd)[name] });
  const control = (code) => stream.write(`\x1b[${code}`);
  return Object.assign(Object.defineProperties(stream, { columns: size("columns"), rows: size("rows") }), {
    isTTY,
    hasColors: () => !env.NO_COLOR && env.TERM !== "dumb",
    getColorDepth: () => (stream.hasColors() ? 24 : 1),
    getWindowSize: () => [stream.columns, stream.rows],
    clearLine: (direction) => control(direction < 0 ? "1K" : direction > 0 ? "0K" : "2K"),
    cursorTo: (x, y) => control(typeof y === "number" ? `${y + 1};${x + 1}H` : `${x + 1}G`),
  });
}
