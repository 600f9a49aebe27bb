// Between paths and file: addresses.
import paths from "path-browserify";

export function fileURLToPath(address) {
  const { protocol, pathname } = new URL(address);
  if (protocol === "file:") return decodeURIComponent(pathname);
  throw Object.assign(new TypeError("The URL must be of scheme file"), { code: "ERR_INVALID_URL_SCHEME" });
}

export function pathToFileURL(path) {
  const whole = paths.resolve(path).replace(/(?<!\/)$/, path.endsWith("/") ? "/" : "");
  return new URL(`file://${whole.replace(/[%#?\\\s]/g, encodeURIComponent)}`);
}
