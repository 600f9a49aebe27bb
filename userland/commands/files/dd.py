"""dd: copy a file in records, converting it on the way."""

import errno
import math
from dataclasses import dataclass
from stat import S_IFIFO
from time import monotonic

from kernel import files
from kernel.files import BLOCK, File, check_gathered
from kernel.task import Task
from userland.command import Command
from userland.options import Arguments, CommandError, UsageError
from userland.printf.quoting import locale_quote
from userland.report import quote
from userland.sizes import parse_size

_NUMBERS = ("bs", "ibs", "obs", "cbs", "count", "skip", "seek")
_SYNONYMS = {"iseek": "skip", "oseek": "seek"}
_FLAGS = (
    "append binary text direct dsync sync nocache noatime noctty nofollow count_bytes skip_bytes seek_bytes"
)
_WORDS = {
    "conv": (
        "conversion",
        "lcase ucase swab sync block unblock excl nocreat notrunc noerror sparse fsync fdatasync",
    ),
    "iflag": ("input flag", _FLAGS + " fullblock"),
    "oflag": ("output flag", _FLAGS),
    "status": ("status level", "none noxfer progress"),
}
_EXCLUSIVE = (("lcase", "ucase"), ("block", "unblock"), ("excl", "nocreat"))
_NOTES = """
  if=FILE  of=FILE       read and write these, not standard input and output
  bs=  ibs=  obs=BYTES   the size of all records, of those read, and of those written (512)
  count=N                copy only N records
  skip=N  seek=N         start N records into the input, and into the output
  conv=LIST              lcase ucase swab sync block unblock excl nocreat notrunc noerror sparse fsync
  cbs=BYTES              the length of a line, for block and unblock
  iflag=  oflag=LIST     append fullblock nofollow sync count_bytes skip_bytes seek_bytes
  status=LEVEL           none, noxfer or progress

Numbers may end with c, w, b, K, M, G, kB, MB or GB, and be multiplied with x. N counts bytes if it ends with B.
"""


class _Plan:
    """The operands, with every offset in bytes."""

    def __init__(self, operands: list[str]) -> None:
        self.names: dict[str, str] = {}
        self.words: dict[str, set[str]] = {key: set() for key in _WORDS}
        numbers: dict[str, int] = {}
        for operand in operands:
            key, equals, value = operand.partition("=")
            key = _SYNONYMS.get(key, key) if equals else ""
            if key in ("if", "of"):
                self.names[key] = value
            elif key in _NUMBERS:
                numbers[key] = _number(value, least=int(key.endswith("bs")))
                if "B" in value:
                    self.words["iflag"].add(f"{key}_bytes")
            elif key in _WORDS:
                self._add_words(key, value)
            else:
                raise UsageError(f"unrecognized operand {locale_quote(operand)}")
        self.conv, flags = self.words["conv"], self.words["iflag"] | self.words["oflag"]
        for first, second in _EXCLUSIVE:
            if {first, second} <= self.conv:
                raise CommandError(f"cannot combine {first} and {second}")
        self.ibs, self.obs = (numbers.get("bs", numbers.get(key, 512)) for key in ("ibs", "obs"))
        self.cbs = numbers.get("cbs", 0) if self.conv & {"block", "unblock"} else 0
        check_gathered(max(self.ibs, self.cbs))
        self.reblocks = "bs" not in numbers or bool(self.conv & {"lcase", "ucase", "swab"} or self.cbs)
        self.skip = numbers.get("skip", 0) * (1 if "skip_bytes" in flags else self.ibs)
        self.seek = numbers.get("seek", 0) * (1 if "seek_bytes" in flags else self.obs)
        self.count = numbers.get("count", 1 << 63) * (1 if "count_bytes" in flags else self.ibs)

    def _add_words(self, key: str, value: str) -> None:
        what, known = _WORDS[key]
        for word in value.split(","):
            if word not in known.split():
                raise UsageError(f"invalid {what}: {locale_quote(word)}")
            self.words[key].add(word)


def _number(text: str, least: int) -> int:
    try:
        factors = [
            factor[:-1] if factor[-2:-1].isdigit() and factor[-1] == "B" else factor
            for factor in text.split("x")
        ]
        value = math.prod(parse_size(factor, "bcwkKMGTPEZY") for factor in factors)
    except ValueError:
        value = -1
    if not least <= value < 1 << 63:
        raise CommandError(f"invalid number: {locale_quote(text)}")
    return value


@dataclass(slots=True)
class _Converter:
    plan: _Plan
    truncated: int = 0
    _odd_byte: bytes = b""
    _unfinished: bytes = b""

    def convert(self, data: bytes) -> bytes:
        """An empty block is the end of the input."""
        conv, last = self.plan.conv, not data
        if "lcase" in conv or "ucase" in conv:
            data = data.lower() if "lcase" in conv else data.upper()
        if "swab" in conv:
            pairs = bytearray(self._odd_byte + data)
            self._odd_byte = bytes([pairs.pop()]) if len(pairs) % 2 else b""
            pairs[::2], pairs[1::2] = pairs[1::2], pairs[::2]
            data = bytes(pairs) + (self._odd_byte if last else b"")
        return self._change_lines(self._unfinished + data, last) if self.plan.cbs else data

    def _change_lines(self, data: bytes, last: bool) -> bytes:
        size = self.plan.cbs
        if "unblock" in self.plan.conv:
            end = len(data) if last else len(data) - len(data) % size
            self._unfinished = data[end:]
            return b"".join(data[start : start + size].rstrip(b" ") + b"\n" for start in range(0, end, size))
        *lines, rest = (data + b"\n" if last and data else data).split(b"\n")
        self._unfinished = rest[: size + 1]
        self.truncated += sum(len(line) > size for line in lines)
        check_gathered(len(lines) * size)
        return b"".join(line[:size].ljust(size) for line in lines)


@dataclass(slots=True)
class _Tally:
    started: float
    whole: int = 0
    partial: int = 0
    written: int = 0


@Command(
    "dd",
    "Copy a file, in records of a given size.",
    usage="[OPERAND]...",
    notes=_NOTES,
    differences=[
        "The EBCDIC conversions are not supported, and `status=progress` prints only the final figures."
    ],
)
async def dd(task: Task, args: Arguments) -> int:
    plan = _Plan(args.operands)
    converter, tally, status = _Converter(plan), _Tally(monotonic()), 0
    with await _open(task, plan, "if") as source, await _open(task, plan, "of") as target:
        await _position(task, plan, source, target)
        try:
            await _copy(task, converter, source, target, tally)
        except OSError as failure:
            status = 1
            reading = failure.errno == errno.EISDIR
            name = (
                plan.names.get("if", "standard input") if reading else plan.names.get("of", "standard output")
            )
            await task.warn(
                f"dd: error {'reading' if reading else 'writing'} {quote(name)}: {failure.strerror}"
            )
        if plan.conv & {"fsync", "fdatasync"} and not target.stat().is_file:
            status = 1
            await task.warn(
                f"dd: fsync failed for {quote(plan.names.get('of', 'standard output'))}: Invalid argument"
            )
    if plan.conv & {"fsync", "fdatasync"} or plan.words["oflag"] & {"sync", "dsync"}:
        await task.kernel.sync()
    if "none" not in plan.words["status"]:
        await task.warn(_summary(plan, tally, converter.truncated))
    return status


async def _open(task: Task, plan: _Plan, key: str) -> File:
    if key not in plan.names:
        return task.file(0 if key == "if" else 1).retain()
    flags = files.O_NOFOLLOW if "nofollow" in plan.words[key[0] + "flag"] else 0
    if key == "of":
        flags |= files.O_WRONLY | (0 if "nocreat" in plan.conv else files.O_CREAT)
        flags |= files.O_EXCL if "excl" in plan.conv else 0
        flags |= files.O_APPEND if "append" in plan.words["oflag"] else 0
        flags |= 0 if plan.seek or "notrunc" in plan.conv else files.O_TRUNC
    try:
        return await task.fs.open(plan.names[key], flags)
    except OSError as failure:
        raise CommandError(f"failed to open {quote(plan.names[key])}: {failure.strerror}") from None


async def _position(task: Task, plan: _Plan, source: File, target: File) -> None:
    left = plan.skip
    if left and source.stat().is_file:
        left = max(source.seek(left, 1) - source.stat().size, 0)
    while left and (data := await task.read(source, min(left, BLOCK))):
        left -= len(data)
    if left and "none" not in plan.words["status"]:
        await task.warn(
            f"dd: {plan.names.get('if', quote('standard input'))}: cannot skip to specified offset"
        )
    if plan.seek:
        if "of" in plan.names and "notrunc" not in plan.conv and target.stat().is_file:
            target.truncate(plan.seek)
        target.seek(plan.seek, 1)


async def _copy(task: Task, converter: _Converter, source: File, target: File, tally: _Tally) -> None:
    """Many records are read at once; only the last of them can be short."""
    plan = converter.plan
    ibs, left = plan.ibs, plan.count
    fills = "fullblock" in plan.words["iflag"] or not (source.terminal or source.stat().kind == S_IFIFO)
    while left > 0 and (data := await task.read(source, wanted := min(left, max(BLOCK // ibs, 1) * ibs))):
        parts, size = [data], len(data)
        while fills and size % ibs and size < wanted:
            if not (more := await task.read(source, min(wanted - size, -size % ibs))):
                break
            parts.append(more)
            size += len(more)
        data, short = b"".join(parts), -size % ibs
        tally.whole += size // ibs
        tally.partial += bool(short)
        left -= size + short
        if "sync" in plan.conv:
            data += (b" " if plan.cbs else b"\0") * short
        await task.write(data := converter.convert(data), target)
        tally.written += len(data)
    await task.write(data := converter.convert(b""), target)
    tally.written += len(data)


def _summary(plan: _Plan, tally: _Tally, truncated: int) -> str:
    written = tally.written
    whole, partial = written // plan.obs, int(written % plan.obs > 0)
    if not plan.reblocks and "sync" not in plan.conv:
        whole, partial = tally.whole, tally.partial
    lines = [f"{tally.whole}+{tally.partial} records in", f"{whole}+{partial} records out"]
    if truncated:
        lines.append(f"{truncated} truncated record{'s' if truncated > 1 else ''}")
    if "noxfer" not in plan.words["status"]:
        seconds = max(monotonic() - tally.started, 1e-6)
        sizes = ", ".join(_rounded(written, base) for base in (1000, 1024) if written >= base)
        amount = f"{written} byte{'' if written == 1 else 's'}" + (f" ({sizes})" if sizes else "")
        lines.append(f"{amount} copied, {seconds:g} s, {_rounded(written / seconds, 1000)}/s")
    return "\n".join(lines)


def _rounded(count: float, base: int) -> str:
    units = ["kB", "MB", "GB", "TB"] if base == 1000 else ["KiB", "MiB", "GiB", "TiB"]
    count /= base
    while count >= base - 0.5 and len(units) > 1:
        count /= base
        del units[0]
    return f"{count:.1f} {units[0]}" if count < 9.95 else f"{count:.0f} {units[0]}"
