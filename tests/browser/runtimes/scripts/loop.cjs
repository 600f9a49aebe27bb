const { once, EventEmitter } = require("events");
process.on("exit", (code) => console.log("exit", code));
process.once("beforeExit", () =>
  setTimeout(() => {
    console.log("again");
    process.exitCode = 4;
  }, 1),
);
process.on("unhandledRejection", (reason) => console.log("rejected", reason));
process.on("uncaughtException", (error) => console.log("caught", error.message));
setTimeout(() => console.log("never"), 1e6).unref();
clearTimeout(setTimeout(() => console.log("never"), 1));
Promise.resolve().then(() => console.log("promise"));
process.nextTick(() => console.log("tick"));
console.log("main");
setImmediate(async () => {
  let count = 0;
  const emitter = new EventEmitter();
  const timer = setInterval(() => ++count === 3 && (clearInterval(timer), emitter.emit("done", count)), 1);
  console.log(await once(emitter, "done"), await require("timers/promises").setTimeout(1, "slept"));
  console.log(
    require("crypto").createHash("sha1").update("a").digest("hex"),
    crypto.randomUUID()[14],
    await new Blob(["b"]).text(),
  );
  process.once(
    "SIGUSR2",
    (name) => (
      clearTimeout(wait),
      console.log(name),
      Promise.reject(7),
      setTimeout(() => {
        throw new Error("late");
      }, 30)
    ),
  );
  const wait = setTimeout(() => {}, 5000);
  process.kill(process.pid, "SIGUSR2");
});
