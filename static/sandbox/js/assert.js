// assert, and the deep comparison that `util` shares.
import { inspect } from "node-inspect-extracted";

const tagOf = (value) => Object.prototype.toString.call(value);
const keysOf = (value) =>
  Reflect.ownKeys(value).filter((key) => Object.prototype.propertyIsEnumerable.call(value, key));
const isObject = (value) => typeof value === "object" && value !== null;
const looselySame = (a, b) => a == b || Object.is(a, b);

/** What an object holds apart from its enumerable properties. */
function contents(value) {
  if (value instanceof Error) return [value.name, value.message, value.cause];
  if (value instanceof RegExp || value instanceof URL) return [String(value)];
  if (value instanceof ArrayBuffer) return [new Uint8Array(value)];
  if (Array.isArray(value)) return [value.length];
  return [Date, Number, String, Boolean, BigInt].some((type) => value instanceof type) ? [value.valueOf()] : [];
}

export function isDeepEqual(a, b, strict = true, open = []) {
  if (!isObject(a) || !isObject(b))
    return strict ? Object.is(a, b) : isObject(a) === isObject(b) && looselySame(a, b);
  if (a === b || open.some(([left, right]) => left === a && right === b)) return true;
  if (tagOf(a) !== tagOf(b) || (strict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b))) return false;
  const inside = [...open, [a, b]];
  const equal = (left, right) => isDeepEqual(left, right, strict, inside);
  if (a instanceof Set || a instanceof Map) {
    const unmatched = [...b];
    const take = (index) => index >= 0 && unmatched.splice(index, 1);
    if (a.size !== b.size || ![...a].every((item) => take(unmatched.findIndex((other) => equal(item, other)))))
      return false;
  }
  const [keys, held] = [keysOf(a), contents(b)];
  if (keys.length !== keysOf(b).length || !contents(a).every((item, index) => equal(item, held[index])))
    return false;
  return keys.every((key) => Object.hasOwn(b, key) && equal(a[key], b[key]));
}

class AssertionError extends Error {
  constructor({ message, actual, expected, operator }) {
    super(message ?? `${inspect(actual, { depth: 8 })} ${operator} ${inspect(expected, { depth: 8 })}`);
    Object.assign(this, {
      generatedMessage: message === undefined,
      code: "ERR_ASSERTION",
      actual,
      expected,
      operator,
    });
  }
}
AssertionError.prototype.name = "AssertionError";

function check(truth, operator, actual, expected, message) {
  if (!truth)
    throw message instanceof Error ? message : new AssertionError({ message, actual, expected, operator });
}

function fits(error, expected) {
  if (expected instanceof RegExp) return expected.test(String(error));
  if (typeof expected === "function") {
    const isClass = expected === Error || expected.prototype instanceof Error;
    return (expected.prototype && error instanceof expected) || (!isClass && expected(error) === true);
  }
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])];
  const matches = (found, wanted) => wanted instanceof RegExp && typeof found === "string" && wanted.test(found);
  return keys.every((key) => matches(error?.[key], expected[key]) || isDeepEqual(error?.[key], expected[key]));
}

/** `thrown` is empty, or holds what was thrown. */
function expectFailure(operator, thrown, expected, message) {
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  const missing = `Missing expected ${operator === "throws" ? "exception" : "rejection"}.`;
  check(thrown.length, operator, undefined, expected, message ?? missing);
  check(expected === undefined || fits(thrown[0], expected), operator, thrown[0], expected, message);
}

function attempt(work) {
  try {
    return (work(), []);
  } catch (error) {
    return [error];
  }
}

const attemptAsync = (work) =>
  (typeof work === "function" ? work() : work).then(
    () => [],
    (error) => [error],
  );
const unwanted = (operator, thrown) =>
  check(!thrown.length, operator, thrown[0], undefined, `Got unwanted exception: ${thrown[0]?.message}`);

const COMPARISONS = [
  ["equal", "notEqual", looselySame],
  ["strictEqual", "notStrictEqual", Object.is],
  ["deepEqual", "notDeepEqual", (a, b) => isDeepEqual(a, b, false)],
  ["deepStrictEqual", "notDeepStrictEqual", (a, b) => isDeepEqual(a, b)],
  ["match", "doesNotMatch", (text, pattern) => typeof text === "string" && pattern.test(text)],
];

export const assert = (value, message) => check(value, "==", value, true, message);
Object.assign(assert, {
  AssertionError,
  ok: assert,
  fail: (message = "Failed") => check(false, "fail", undefined, undefined, message),
  ifError: (value) => check(value === null || value === undefined, "ifError", value, null),
  throws: (work, ...expected) => expectFailure("throws", attempt(work), ...expected),
  rejects: async (work, ...expected) => expectFailure("rejects", await attemptAsync(work), ...expected),
  doesNotThrow: (work) => unwanted("doesNotThrow", attempt(work)),
  doesNotReject: async (work) => unwanted("doesNotReject", await attemptAsync(work)),
});
for (const [name, opposite, compare] of COMPARISONS) {
  assert[name] = (actual, expected, message) => check(compare(actual, expected), name, actual, expected, message);
  assert[opposite] = (actual, expected, message) =>
    check(!compare(actual, expected), opposite, actual, expected, message);
}
assert.strict = Object.assign((...words) => assert(...words), assert, {
  equal: assert.strictEqual,
  notEqual: assert.notStrictEqual,
  deepEqual: assert.deepStrictEqual,
  notDeepEqual: assert.notDeepStrictEqual,
});
assert.strict.strict = assert.strict;
