const util = require("util"),
  assert = require("assert"),
  url = require("url"),
  path = require("path");
class Point {
  x = 1;
  y = [1n, "s", null, undefined, Symbol("k")];
}
const cycle = { name: "c" };
cycle.self = cycle;
console.log(
  new Point(),
  new Map([[1, { a: { b: { c: {} } } }]]),
  new Set("ab"),
  cycle,
  [, 1],
  -0,
  /x/g,
  new Date(0),
  Point,
  () => {},
);
console.log(
  "%s has %d%% %j %o",
  "it",
  5,
  { a: 1 },
  [1],
  Array.from({ length: 120 }, (_, i) => i),
  new Uint8Array(2),
  Buffer.from("hi"),
);
console.group("group");
console.count();
console.count();
console.log("a\nb");
console.groupEnd();
console.table([{ a: 1, b: "x" }, { a: 22 }]);
console.log(url.pathToFileURL("/a b/#?%é").href, url.fileURLToPath("file:///a%20b"), path.parse("/a/b.tar.gz"));
const pairs = [
  [[1], ["1"]],
  [new Set([{}]), new Set([{}])],
  [NaN, NaN],
  [new Date(1), new Date(2)],
  [{ a: undefined }, {}],
  [cycle, cycle.self],
  [new Map([[1, 2]]), new Map([[1, 3]])],
];
console.log(pairs.map((pair) => util.isDeepStrictEqual(...pair)));
for (const check of [
  () => assert.equal(1, "1"),
  () => assert.strict.equal(1, "1"),
  () => assert.throws(() => {}),
  () => assert.throws(() => null.x, TypeError),
  () => assert.throws(() => null.x, { message: /nope/ }),
])
  try {
    check();
    console.log("passed");
  } catch (error) {
    console.log(error.code);
  }
console.log(
  Buffer.from("_-8", "base64url"),
  Buffer.byteLength("é"),
  Buffer.concat([Buffer.from("é")]).toString("utf8", 1),
  require.main === module,
);
