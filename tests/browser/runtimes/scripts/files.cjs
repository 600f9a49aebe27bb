const fs = require("fs"),
  fsp = require("fs/promises"),
  path = require("path"),
  { pipeline } = require("stream/promises");
const attempt = (work) => {
  try {
    console.log(work());
  } catch (e) {
    console.log(e.code, e.syscall, e.path, e.errno, e.message);
  }
};
attempt(() => fs.mkdirSync("a/b/c", { recursive: true }) && fs.mkdirSync("a/b", { recursive: true }));
fs.writeFileSync("a/f", "héllo\n");
fs.appendFileSync("a/f", Buffer.from([0, 255]));
for (const encoding of [null, "utf8", "hex", "latin1", "base64url"])
  attempt(() => fs.readFileSync("a/f", encoding));
attempt(() => fs.readFileSync("nope"));
attempt(() => fs.mkdirSync("a"));
attempt(() => fs.rmdirSync("a"));
attempt(() => fs.renameSync("nope", "b"));
attempt(() => fs.writeFileSync("a/f", "", { flag: "wx" }));
fs.symlinkSync("f", "a/l");
fs.chmodSync("a/f", 0o640);
fs.utimesSync("a/f", 1, new Date(2500));
const { size, mode, mtime, mtimeMs } = fs.statSync("a/l");
console.log(size, mode.toString(8), mtime, mtimeMs, fs.lstatSync("a/l").isSymbolicLink(), fs.existsSync("x"));
console.log(
  fs.readdirSync("a", { recursive: true }).sort(),
  fs.readdirSync("a", { withFileTypes: true }).map((e) => e.isFile()),
);
const fd = fs.openSync("a/f", "r+"),
  buffer = Buffer.alloc(4);
console.log(fs.writeSync(fd, "J", 0), fs.readSync(fd, buffer, 1, 3, null), buffer);
fs.ftruncateSync(fd, 3);
fs.closeSync(fd);
fs.cpSync("a/b", "copy", { recursive: true });
fs.copyFileSync("a/f", "copy/f");
fs.writeFileSync("big", Buffer.alloc(5e6, "ab"));
fs.readFile("nope", (error) => {
  console.log(error.code);
  fs.stat("copy/f", async (error, stat) => {
    console.log(error, stat.size, path.relative(process.cwd(), await fsp.realpath("a/l")));
    await pipeline(fs.createReadStream("big", { start: 1, end: 199999 }), fs.createWriteStream("part"));
    const handle = await fsp.open("part");
    console.log(
      (await handle.stat()).size,
      (await handle.read(buffer, 0, 4, 0)).buffer,
      fs.readFileSync("big").length,
    );
    await handle.close();
    await fsp.rm("a", { recursive: true });
    console.log(await fsp.access("a").catch((e) => e.code));
  });
});
