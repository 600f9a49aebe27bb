// Buffer, with base64url and with the browser's much faster UTF-8.
import { Buffer } from "buffer";

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const { from, isEncoding } = Buffer;
const { toString } = Buffer.prototype;
const isUtf8 = (encoding = "utf8") => encoding === "utf8" || encoding === "utf-8";

/** Shares the memory of a typed array. */
export const asBuffer = (view) => from(view.buffer, view.byteOffset, view.byteLength);

Buffer.isEncoding = (encoding) => encoding === "base64url" || isEncoding(encoding);

Buffer.from = (value, encoding, length) => {
  if (typeof value === "string" && isUtf8(encoding)) return asBuffer(encoder.encode(value));
  return from(value, encoding === "base64url" ? "base64" : encoding, length);
};

Buffer.prototype.toString = function (encoding, start = 0, end = this.length) {
  if (encoding === "base64url")
    return toString.call(this, "base64", start, end).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (!isUtf8(encoding) || !(this.buffer instanceof ArrayBuffer)) return toString.call(this, encoding, start, end);
  return decoder.decode(this.subarray(Math.max(start, 0), Math.max(end, 0)));
};

export { Buffer };
