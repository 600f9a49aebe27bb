"""cksum and sum: the old checksums, and a front for the digests."""

import zlib
from collections.abc import Callable

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.text.digests import BITS, LENGTH, OPTIONS, check_digests, print_digests
from userland.commands.text.operands import keyword
from userland.options import Arguments, CommandError, Option
from userland.streams import Inputs

_MIRRORED = bytes(int(f"{code:08b}"[::-1], 2) for code in range(256))
_ONES = 0xFFFFFFFF


def _crc(block: bytes, value: int) -> int:
    """POSIX's CRC is zlib's with every byte mirrored, and starts from the other extreme."""
    return zlib.crc32(block.translate(_MIRRORED), value ^ _ONES) ^ _ONES


def _show_crc(value: int, size: int) -> str:
    value = _crc(size.to_bytes((size.bit_length() + 7) // 8, "little"), value) ^ _ONES
    return f"{int.from_bytes(value.to_bytes(4, 'little').translate(_MIRRORED))} {size}"


def _rotating(block: bytes, value: int) -> int:
    for byte in block:
        value = ((value >> 1 | value << 15) + byte) & 0xFFFF
    return value


def _show_folded(value: int, size: int) -> str:
    value = sum(divmod(value & _ONES, 1 << 16))
    return f"{sum(divmod(value, 1 << 16))} {-(-size // 512)}"


_CHECKSUMS: dict[str, tuple[Callable[[bytes, int], int], Callable[[int, int], str]]] = {
    "bsd": (_rotating, lambda value, size: f"{value:05} {-(-size // 1024):5}"),
    "sysv": (sum, _show_folded),
    "crc": (_crc, _show_crc),
}


async def _print_checksums(task: Task, command: str, args: Arguments, algorithm: str) -> int:
    update, show = _CHECKSUMS[algorithm]
    with Inputs(task, command, args.operands) as inputs:
        async for reader in inputs:
            value = size = 0
            async for block in reader:
                value, size = update(block, value), size + len(block)
            name = f" {reader.name}" if args.operands else ""
            await task.write(encode(show(value, size) + name + ("\0" if "zero" in args else "\n")))
    return inputs.status


@Command(
    "cksum",
    "Print or check checksums, by default a CRC and the size.",
    options=[
        Option("-a, --algorithm=TYPE", ", ".join([*_CHECKSUMS, *BITS])),
        LENGTH,
        Option("--untagged", "print lines as md5sum does"),
        *OPTIONS,
    ],
    differences=["`-a sm3` is not implemented."],
)
async def cksum(task: Task, args: Arguments) -> int:
    algorithm = keyword(args.get("algorithm", "crc"), "--algorithm", [*_CHECKSUMS, *BITS])
    if "length" in args and algorithm != "blake2b":
        raise CommandError("--length is only supported with --algorithm=blake2b")
    if "check" in args:
        if "algorithm" in args and algorithm in _CHECKSUMS:
            raise CommandError("--check is not supported with --algorithm={bsd,sysv,crc}")
        return await check_digests(task, "cksum", args, algorithm if "algorithm" in args else "")
    if algorithm in _CHECKSUMS:
        return await _print_checksums(task, "cksum", args, algorithm)
    return await print_digests(task, "cksum", args, algorithm, args.last_of("tag", "untagged") != "untagged")


@Command(
    "sum",
    "Print a 16-bit checksum and the number of blocks.",
    options=[Option("-r", "use BSD's algorithm (the default)"), Option("-s, --sysv", "use System V's")],
)
async def old_sum(task: Task, args: Arguments) -> int:
    return await _print_checksums(task, "sum", args, "sysv" if args.last_of("r", "sysv") == "sysv" else "bsd")
