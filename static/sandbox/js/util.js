// util.
import { format, formatWithOptions, inspect, stripVTControlCharacters } from "node-inspect-extracted";
import { isDeepEqual } from "./assert.js";

export const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");

function promisify(original) {
  function promising(...words) {
    return new Promise((resolve, reject) =>
      original.call(this, ...words, (error, value) => (error ? reject(error) : resolve(value))),
    );
  }
  return original[PROMISIFIED] ?? promising;
}

const TAGS = "ArrayBuffer AsyncFunction Date GeneratorFunction Map Promise RegExp Set Uint8Array WeakMap WeakSet";
const hasTag = (tag) => (value) => Object.prototype.toString.call(value) === `[object ${tag}]`;

export const util = {
  ...{ format, formatWithOptions, inspect, stripVTControlCharacters, TextDecoder, TextEncoder },
  promisify: Object.assign(promisify, { custom: PROMISIFIED }),
  callbackify: (original) =>
    function (...words) {
      const callback = words.pop();
      original.apply(this, words).then((value) => callback(null, value), callback);
    },
  debuglog:
    (section) =>
    (...values) => {
      if (process.env.NODE_DEBUG?.split(",").includes(section))
        console.error(`${section.toUpperCase()}:`, format(...values));
    },
  deprecate: (original) => original,
  inherits: (type, parent) =>
    void Object.setPrototypeOf(Object.assign(type, { super_: parent }).prototype, parent.prototype),
  isDeepStrictEqual: (a, b) => isDeepEqual(a, b),
  types: {
    ...Object.fromEntries(TAGS.split(" ").map((tag) => [`is${tag}`, hasTag(tag)])),
    isNativeError: hasTag("Error"),
    isTypedArray: (value) => ArrayBuffer.isView(value) && !(value instanceof DataView),
  },
};
