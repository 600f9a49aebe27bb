// WASI's calls on paths, each of which starts from an open directory.
import { decodeName, encodeName } from "../text.js";
import { APPEND, DIRECTORY, READ, WRITE, chosenTimes, fail, setFilestat } from "./abi.js";

const SLASH = 47;
const [O_APPEND, O_DIRECTORY, O_NOFOLLOW] = [0o2000, 0o200000, 0o400000];
/** Linux's flag for each bit of WASI's `oflags`: create, directory, exclusive and truncate. */
const OPEN_FLAGS = [0o100, O_DIRECTORY, 0o200, 0o1000];

function sectionHas(module, name, text) {
  const latin = new TextDecoder("latin1");
  return WebAssembly.Module.customSections(module, name).some((section) => latin.decode(section).includes(text));
}

/**
 * WASI has no working directory. Go takes one from PWD, but wasi-libc believes that it starts in the root, and
 * passes on both "/a" and "a" as "a". This gives the function that says where such a path starts.
 */
export function originFinder(system, module, cwd) {
  const isGo = sectionHas(module, "go:buildid", "Go") || sectionHas(module, "producers", "Go cmd/compile");
  if (isGo || cwd === "/") return undefined;
  // The path is a pointer into the program's own string, just past any slash, unless chdir(3) is linked in.
  const slashIsKept = sectionHas(module, "name", "__wasilibc_find") && !sectionHas(module, "name", "\x05chdir");
  const inRoot = new Set(system.call("list", "/").map(([name]) => name));
  const inCwd = (name) => system.call("list", cwd).some(([entry]) => entry === name);
  return (path, followsSlash, creates) => {
    const [first] = path.split("/", 1);
    if (!inRoot.has(first)) return cwd;
    if (followsSlash || slashIsKept) return followsSlash ? "/" : cwd;
    if (`/${path}/`.startsWith(`${cwd}/`)) return "/";
    return (creates && first === path) || inCwd(first) ? cwd : "/";
  };
}

export function pathCalls(system, memory, files) {
  const text = (address, length) => decodeName(memory.slice(address, length));
  function locate(number, address, length, creates = false) {
    const [directory, path] = [files.at(number), text(address, length)];
    if (directory.type !== DIRECTORY) fail("ENOTDIR");
    if (path.startsWith("/")) return path;
    const origin = directory.origin?.(path, memory.bytes[address - 1] === SLASH, creates) ?? directory.path;
    return path ? `${origin}/${path}` : fail("ENOENT");
  }
  const follows = (lookup) => Boolean(lookup & 1);
  return {
    path_create_directory: (...at) => system.call("mkdir", locate(...at, true)),
    path_remove_directory: (...at) => system.call("rmdir", locate(...at)),
    path_unlink_file: (...at) => system.call("unlink", locate(...at)),
    path_filestat_get: (number, lookup, address, length, result) =>
      setFilestat(memory, result, system.call("stat", locate(number, address, length), follows(lookup))),
    path_filestat_set_times: (number, lookup, address, length, ...times) =>
      system.call("utime", locate(number, address, length), ...chosenTimes(system, ...times), follows(lookup)),
    path_link(number, lookup, address, length, ...to) {
      const source = locate(number, address, length);
      system.call("link", follows(lookup) ? system.call("realpath", source) : source, locate(...to, true));
    },
    path_rename: (number, address, length, ...to) =>
      system.call("rename", locate(number, address, length), locate(...to, true)),
    path_symlink: (address, length, ...at) => system.call("symlink", text(address, length), locate(...at, true)),
    path_readlink(number, address, length, buffer, room, result) {
      const target = encodeName(system.call("readlink", locate(number, address, length))).subarray(0, room);
      memory.bytes.set(target, buffer);
      memory.setInts(result, target.length);
    },
    path_open(number, lookup, address, length, how, rights, inheriting, flags, result) {
      const path = locate(number, address, length, how & 1);
      let linux = OPEN_FLAGS.reduce((all, flag, bit) => (how & (1 << bit) ? all | flag : all), 0);
      if (rights & WRITE && !(linux & O_DIRECTORY)) linux |= rights & READ ? 2 : 1;
      linux |= (flags & APPEND ? O_APPEND : 0) | (follows(lookup) ? 0 : O_NOFOLLOW);
      const opened = { path, ...system.call("open", path, linux) };
      const details = { rights, flags, appends: flags & APPEND, ...(inheriting && { inheriting }) };
      memory.setInts(result, files.add(opened, details));
    },
  };
}
