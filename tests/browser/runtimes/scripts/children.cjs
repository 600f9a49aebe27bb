const { execSync, spawnSync, spawn, exec } = require("child_process");
console.log(execSync("echo $A | tr a-z A-Z", { env: { ...process.env, A: "x" }, encoding: "utf8" }));
console.log(
  spawnSync("cat", { input: "y".repeat(600000) }).stdout.length,
  spawnSync("true", { input: "y".repeat(900000) }).status,
);
console.log(spawnSync("nothing-here").error.code, spawnSync("sleep", ["5"], { timeout: 50 }).signal);
try {
  execSync("echo bad >&2; exit 3", { stdio: "pipe" });
} catch (error) {
  console.log(error.status, error.message);
}
execSync("echo inherited", { stdio: "inherit" });
const child = spawn("sort");
child.stdin.end("b\na\n");
child.stdout.on("data", (data) => console.log(`${data}`));
child.on("close", async (code) => console.log(code, await require("util").promisify(exec)("echo o; echo e >&2")));
