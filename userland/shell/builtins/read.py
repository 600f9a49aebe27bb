"""`read` and `mapfile`."""

import codecs
import re
from dataclasses import dataclass, replace
from functools import lru_cache

from kernel.driver import read_to_end
from kernel.files import File
from kernel.signals import SIGALRM
from kernel.text import decode, encode
from userland.printf.quoting import single_quote
from userland.shell.builtins.arguments import last_of, parse_options, whole_number
from userland.shell.errors import ShellError
from userland.shell.execution import script
from userland.shell.execution.steps import Outcome
from userland.shell.expansion.fields import separators
from userland.shell.expansion.lines import ALL_FIELDS, DEFAULT_IFS, line_splitter, split_line
from userland.shell.state import Shell
from userland.shell.syntax.scanner import is_name
from userland.shell.variables.store import checked_reference
from userland.shell.variables.values import ASSOCIATIVE

_ESCAPE = re.compile(r"\\(.?)", re.DOTALL)
_match_seconds = re.compile(r"[0-9]{1,9}\.?[0-9]*|\.[0-9]+").fullmatch


@dataclass(frozen=True, slots=True)
class Request:
    """The parsed arguments of `read`. `plain` means a whole line, with no waiting to arrange."""

    names: tuple[str, ...]
    array: str | None
    descriptor: int
    delimiter: bytes
    raw: bool
    count: int | None
    exact: bool
    timeout: float | None
    prompt: str
    silent: bool
    plain: bool
    bare_names: bool


def _delimiter(options: dict[str, str]) -> bytes:
    return encode(options.get("d", "\n"))[:1] or b"\0"


def _descriptor(options: dict[str, str]) -> int:
    return whole_number(options.get("u", "0"), "invalid file descriptor specification")


@lru_cache(maxsize=128)
def parse_request(*arguments: str) -> Request:
    options, names = parse_options(list(arguments), "a:d:ei:n:N:p:rst:u:")
    for name in [options["a"]] if "a" in options else names[:1]:
        checked_reference(name)
    if "t" in options and not _match_seconds(options["t"]):
        raise ShellError(f"{options['t']}: invalid timeout specification")
    counting = last_of(options, "nN")
    return Request(
        names=tuple(names),
        array=options.get("a"),
        descriptor=_descriptor(options),
        delimiter=_delimiter(options),
        raw="r" in options,
        count=whole_number(options[counting]) if counting else None,
        exact="N" in options,
        timeout=float(options["t"]) if "t" in options else None,
        prompt=options.get("p", ""),
        silent="s" in options,
        plain=options.keys() <= set("adru"),
        bare_names=all(map(is_name, names)),
    )


def _input(sh: Shell, descriptor: int) -> File:
    file = sh.task.fds.get(descriptor)
    if file is None:
        raise ShellError(f"{descriptor}: invalid file descriptor: Bad file descriptor")
    return file


def read(sh: Shell, arguments: list[str], ifs: str | None = None) -> Outcome:
    """`ifs` stands in for an `IFS=...` before the command."""
    request = parse_request(*arguments)
    file = sh.task.fds.get(request.descriptor) or _input(sh, request.descriptor)
    try:
        data = file.try_read_until(request.delimiter) if request.plain and not file.terminal else None
    except OSError:
        data = None
    if data is None or not (request.raw or b"\\" not in data):
        return _read_waiting(sh, request, file, bytearray(data or b""), ifs)
    complete = data[-1:] == request.delimiter
    _store(sh, request, (data[:-1] if complete else data).decode("utf-8", "surrogateescape"), ifs)
    return 0 if complete else 1


async def _read_waiting(sh: Shell, request: Request, file: File, line: bytearray, ifs: str | None) -> int:
    if request.timeout == 0:
        data = file.try_read(1)
        if data:
            file.unread(data)
        return int(data is None)
    terminal = file.terminal
    if terminal:
        mode = terminal.mode
        by_line = request.count is None and request.delimiter == b"\n"
        terminal.mode = replace(mode, echo=mode.echo and not request.silent, icanon=mode.icanon and by_line)
        sh.write_error(request.prompt)
    work = (_gather_line if request.count is None else _gather_characters)(file, request, line)
    try:
        status = 0 if await (sh.task.within(request.timeout, work) if request.timeout else work) else 1
    except TimeoutError:
        status = 128 + SIGALRM
    except OSError as failure:
        raise ShellError(f"read error: {request.descriptor}: {failure.strerror}") from None
    finally:
        if terminal:
            terminal.mode = mode
    _store(sh, request, decode(line), ifs)
    return status


def _ends_in_escape(line: bytearray) -> bool:
    return (len(line) - len(line.rstrip(b"\\"))) % 2 == 1


async def _gather_line(file: File, request: Request, line: bytearray) -> bool:
    """Reads into `line`, so that a time-out keeps what has come. Returns False at the end of the file."""
    while True:
        if line[-1:] == request.delimiter:
            del line[-1]
            if request.raw or not _ends_in_escape(line):
                return True
            line += request.delimiter
        data = await (file.read(1) if request.timeout else file.read_until(request.delimiter))
        if not data:
            return False
        line += data


async def _gather_characters(file: File, request: Request, line: bytearray) -> bool:
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    remaining, escaped = request.count or 0, False
    while remaining > 0:
        data = await file.read(remaining if request.exact and request.raw else 1)
        if not data:
            return False
        if data == request.delimiter and not (request.exact or escaped):
            break
        line += data
        if data == b"\\" and not (request.raw or escaped):
            escaped = True
            continue
        if not (escaped and data == b"\n"):
            remaining -= len(decoder.decode(data).replace("\0", ""))
        escaped = False
    return True


def _store(sh: Shell, request: Request, text: str, ifs: str | None) -> None:
    if "\0" in text:
        text = text.replace("\0", "")
    mask = text
    if not request.raw and "\\" in text:
        # In the mask, an escaped character is one that never separates.
        mask = _ESCAPE.sub(lambda escape: "\0" if escape[1].strip("\n") else "", text)
        text = _ESCAPE.sub(lambda escape: escape[1].strip("\n"), text)
    if request.exact:
        ifs = ""
    elif ifs is None:
        ifs = DEFAULT_IFS if sh.values.get("IFS") == DEFAULT_IFS else separators(sh)
    names = request.names
    if not names and request.array is None:
        sh.assign("REPLY", text)
        return
    limit = len(names) if request.array is None else ALL_FIELDS
    fields = line_splitter(ifs, limit)(text) if mask is text else split_line(text, mask, ifs, limit)
    if request.array is not None:
        _check_indexed(sh, request.array)
        sh.assign_array(request.array, fields)
    else:
        fields += [""] * (len(names) - len(fields))
        if request.bare_names and sh.guarded is sh.flags and sh.flags.keys().isdisjoint(names):
            sh.values.update(zip(names, fields))  # noqa: B905  The keyword would double the cost.
        else:
            for name, field in zip(names, fields, strict=False):
                sh.assign_reference(name, field)


def _check_indexed(sh: Shell, name: str) -> None:
    if not is_name(name):
        raise ShellError(f"`{name}': not a valid identifier")
    if sh.attributes(name) & ASSOCIATIVE:
        raise ShellError(f"{name}: not an indexed array")


async def mapfile(sh: Shell, arguments: list[str]) -> int:
    options, operands = parse_options(arguments, "d:n:O:s:tu:C:c:")
    name = operands[0] if operands else "MAPFILE"
    count, skip = (whole_number(options.get(letter, "0"), "invalid line count") for letter in "ns")
    origin = whole_number(options.get("O", "0"), "invalid array origin")
    quantum = whole_number(options.get("c", "5000"), "invalid callback quantum")
    if not quantum:
        raise ShellError("0: invalid callback quantum")
    _check_indexed(sh, name)
    file, delimiter = _input(sh, _descriptor(options)), _delimiter(options)
    try:
        lines = (await _lines(sh, file, delimiter, count and count + skip, "t" in options))[skip:]
    except OSError as failure:
        raise ShellError(f"read error: {failure.strerror}") from None
    at_once = "O" not in options and "C" not in options
    sh.assign_array(name, lines if at_once else [], append="O" in options)
    for number, line in enumerate(() if at_once else lines):
        if "C" in options and (number + 1) % quantum == 0:
            await script.run_text(
                sh, f"{options['C']} {origin + number} {single_quote(line)}", sh.current.line
            )
        sh.assign_element(name, origin + number, line)
    return 0


async def _lines(sh: Shell, file: File, delimiter: bytes, limit: int, trim: bool) -> list[str]:
    pieces = [] if limit else [await read_to_end(sh.task, file)]
    while len(pieces) < limit and (piece := await file.read_until(delimiter)):
        pieces.append(piece)
    text, separator = decode(b"".join(pieces)), decode(delimiter)
    *lines, unfinished = text.split(separator)
    if not trim:
        lines = [line + separator for line in lines]
    lines += [unfinished] if unfinished else []
    return [line.partition("\0")[0] for line in lines] if "\0" in text else lines
