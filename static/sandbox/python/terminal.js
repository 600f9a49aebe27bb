// ioctl(2), which is mostly about terminals.
import { SystemError } from "../program.js";
import { O_NONBLOCK } from "./files.js";

const [TCGETS, TCSETS, TCSETSF, TCSBRK, TCFLSH, TIOCGPGRP] = [0x5401, 0x5402, 0x5404, 0x5409, 0x540b, 0x540f];
const [TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX] = [0x5413, 0x541b, 0x5421, 0x5450, 0x5451];
// Each of the kernel's flags, with its word and bits in `struct termios`.
const FLAGS = { icrnl: [0, 0o400], onlcr: [1, 0o5], isig: [3, 0o1], icanon: [3, 0o2], echo: [3, 0o10] };
const FIXED = [0o40000, 0, 0o277, 0o101060];
const KEYS = [3, 28, 127, 21, 4, 0, 1, 0, 17, 19, 26, 0, 18, 15, 23, 22];

function terminalRequest(system, memory, handle, request, address) {
  if (request >= TCSETS && request <= TCSETSF) {
    const isSet = ([word, bits]) => (memory.int(address + 4 * word) & bits) === bits;
    const mode = Object.fromEntries(Object.entries(FLAGS).map(([name, place]) => [name, isSet(place)]));
    return void system.call("set_mode", handle, mode);
  }
  if (request >= TCSBRK && request <= TCFLSH) return undefined; // Output is never held back.
  const { mode, rows, columns, foreground } = system.call("terminal", handle);
  if (request === TIOCGWINSZ) return memory.setShorts(address, rows, columns, 0, 0);
  if (request === TIOCGPGRP) return memory.setInts(address, foreground);
  if (request !== TCGETS) throw new SystemError("EINVAL");
  const words = [...FIXED];
  for (const [name, [word, bits]] of Object.entries(FLAGS)) if (mode[name]) words[word] |= bits;
  memory.setInts(address, ...words);
  return memory
    .slice(address + 17, 32)
    .fill(0)
    .set(KEYS);
}

export function ioctl(table, memory, fd, request, address) {
  const slot = table.slot(fd);
  const { file } = slot;
  if (request === FIOCLEX || request === FIONCLEX) return void (slot.closeOnExec = request === FIOCLEX);
  if (request === FIONBIO)
    return void (file.flags = (file.flags & ~O_NONBLOCK) | (memory.int(address) && O_NONBLOCK));
  if (request === FIONREAD)
    return memory.setInts(address, table.system.call("available", table.shared(fd).handle));
  if (!file.terminal) throw new SystemError("ENOTTY");
  return terminalRequest(table.system, memory, file.handle, request, address);
}
