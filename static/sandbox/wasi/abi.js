// The numbers and structures of WASI preview 1.
import { SystemError } from "../program.js";

export const ERRNOS = `SUCCESS 2BIG ACCES ADDRINUSE ADDRNOTAVAIL AFNOSUPPORT AGAIN ALREADY BADF BADMSG BUSY
  CANCELED CHILD CONNABORTED CONNREFUSED CONNRESET DEADLK DESTADDRREQ DOM DQUOT EXIST FAULT FBIG HOSTUNREACH
  IDRM ILSEQ INPROGRESS INTR INVAL IO ISCONN ISDIR LOOP MFILE MLINK MSGSIZE MULTIHOP NAMETOOLONG NETDOWN
  NETRESET NETUNREACH NFILE NOBUFS NODEV NOENT NOEXEC NOLCK NOLINK NOMEM NOMSG NOPROTOOPT NOSPC NOSYS NOTCONN
  NOTDIR NOTEMPTY NOTRECOVERABLE NOTSOCK NOTSUP NOTTY NXIO OVERFLOW OWNERDEAD PERM PIPE PROTO PROTONOSUPPORT
  PROTOTYPE RANGE ROFS SPIPE SRCH STALE TIMEDOUT TXTBSY XDEV NOTCAPABLE`
  .split(/\s+/)
  .map((name) => `E${name}`);

export const [CHARACTER_DEVICE, DIRECTORY, REGULAR_FILE, SOCKET] = [2, 3, 4, 6];
export const [APPEND, NONBLOCK] = [1, 4];
export const [READ, SEEK, TELL, WRITE, ALL_RIGHTS] = [2n, 4n, 32n, 64n, (1n << 30n) - 1n];
export const BILLION = 1_000_000_000n;

const FILE_TYPES = { 0o02: CHARACTER_DEVICE, 0o04: DIRECTORY, 0o10: REGULAR_FILE, 0o12: 7, 0o14: SOCKET };

/** WASI has no type for a pipe, which is therefore 0: unknown. */
export const fileType = (mode) => FILE_TYPES[mode >> 12] ?? 0;

export function fail(code) {
  throw new SystemError(code);
}

export function setFilestat(memory, address, [mode, size, inode, device, links, ...times]) {
  const nanoseconds = [0, 2, 4].map((index) => BigInt(times[index]) * BILLION + BigInt(times[index + 1]));
  memory.setLongs(address, device, inode, fileType(mode), links, size, ...nanoseconds);
}

/** The access and modification times that a call asks for, as `utime` takes them. */
export function chosenTimes(system, accessed, modified, flags) {
  const choose = (time, bits) => {
    if (bits === 3) fail("EINVAL");
    if (bits === 2) return system.call("clock");
    return bits ? [Number(time / BILLION), Number(time % BILLION)] : null;
  };
  return [choose(accessed, flags & 3), choose(modified, (flags >> 2) & 3)];
}
