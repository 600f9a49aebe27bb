"""Tools that read and change files."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from difflib import get_close_matches

from agent.programs import output_of
from agent.safety.secrets import REDACTED
from agent.tools import Context, Parameter, ToolError, ToolResult, tool
from kernel.text import decode, encode
from userland.diff.hunks import unified_diff

MAX_LINES = 2000
MAX_LINE_LENGTH = 2000
MAX_CHARACTERS = 60_000
MAX_FILE = 64 << 20
MAX_ENTRIES = 1000
MAX_DIFFED = 1 << 20
BOM = "\ufeff"

_PATH = Parameter("path", str, "Absolute, or relative to the project directory.")


async def _read_text(context: Context, path: str) -> bytes:
    fs = context.desk.task.fs
    stat = await fs.stat(path)
    if not stat.is_file:
        raise ToolError(
            f"{path} is a directory; use list_dir." if stat.is_dir else f"{path} is not a regular file."
        )
    if stat.size > MAX_FILE:
        raise ToolError(
            f"{path} is over {MAX_FILE >> 20} MiB. Use head, tail, grep or sed through run_command."
        )
    data = await fs.read_file(path)
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise ToolError(f"{path} is UTF-16 text. Read or convert it with iconv through run_command.")
    if b"\0" in data:
        raise ToolError(f"{path} is a binary file ({len(data)} bytes). Inspect it with file or xxd.")
    return data


@tool(
    "Read a text file. Each line comes after its number and a tab, which are not part of the file.",
    _PATH,
    Parameter("offset", int, "The first line to read, counting from 1.", required=False),
    Parameter("limit", int, f"How many lines to read; at most {MAX_LINES}.", required=False),
)
async def read_file(context: Context, path: str, offset: int = 1, limit: int = MAX_LINES) -> ToolResult:
    data = await _read_text(context, path)
    await context.desk.remember(path, data)
    if not data:
        return ToolResult("The file is empty.")
    lines = decode(data).removeprefix(BOM).removesuffix("\n").split("\n")
    if offset > len(lines) or limit < 1:
        raise ToolError(f"That range is empty: {path} has {len(lines)} lines.")
    shown, room, number = [], MAX_CHARACTERS, max(offset, 1) - 1
    for line in lines[number : number + min(limit, MAX_LINES)]:
        number += 1
        excess = len(line) - MAX_LINE_LENGTH
        text = (
            f"{line[:MAX_LINE_LENGTH]}[{excess} more characters]" if excess > 0 else line.removesuffix("\r")
        )
        shown.append(f"{number}\t{text}")
        room -= len(text)
        if room < 0:
            break
    if number < len(lines):
        shown.append(f"[The file has {len(lines)} lines. Continue with offset {number + 1}.]")
    return ToolResult("\n".join(shown))


@tool(
    "Create a file, with its directories, or replace all of one. To change part of a file, use edit_file.",
    _PATH,
    Parameter("content", str, "The whole text of the file."),
)
async def write_file(context: Context, path: str, content: str) -> ToolResult:
    fs = context.desk.task.fs
    await fs.makedirs(path.rpartition("/")[0] or ".")
    old = await _read_text(context, path) if await fs.try_stat(path) else None
    if old:
        await _require_unchanged(context, path, old)
        before = decode(old)
        content = (BOM if before.startswith(BOM) else "") + _with_line_endings(
            content.removeprefix(BOM), before
        )
    return await _save(
        context, path, old, encode(content), f"{'Created' if old is None else 'Replaced'} {path}."
    )


@tool(
    "Replace text in a file. old_string must match exactly one place, whitespace included.",
    _PATH,
    Parameter("old_string", str, "The text to replace, with enough around it to be unique."),
    Parameter("new_string", str, "What to put in its place."),
    Parameter("replace_all", bool, "Replace every match.", required=False),
)
async def edit_file(
    context: Context, path: str, old_string: str, new_string: str, replace_all: bool = False
) -> ToolResult:
    if not old_string or old_string == new_string:
        raise ToolError("old_string must be neither empty nor the same as new_string.")
    old = await _read_text(context, path)
    await _require_unchanged(context, path, old)
    text = decode(old)
    # The model is shown no carriage returns, so a newline of its own matches either ending.
    pattern = re.compile(r"\r?\n".join(map(re.escape, re.split(r"\r?\n", old_string))))
    first = pattern.search(text)
    if not first:
        raise ToolError(f"old_string is not in {path}.{_nearest(text, old_string)}")
    if not replace_all and (second := pattern.search(text, first.start() + 1 + first[0].startswith("\r\n"))):
        lines = " and ".join(str(text.count("\n", 0, match.start()) + 1) for match in (first, second))
        raise ToolError(
            f"old_string matches more than once (lines {lines}). Add context, or set replace_all."
        )
    for_one_line = _with_line_endings(new_string, text)
    edited, count = pattern.subn(
        lambda match: _with_line_endings(new_string, match[0]) if "\n" in match[0] else for_one_line, text
    )
    return await _save(
        context, path, old, encode(edited), f"Edited {path} in {count} place{'s' * (count > 1)}."
    )


def _with_line_endings(text: str, model: str) -> str:
    """`text`, with CRLF endings if most of the lines of `model` have them."""
    return re.sub(r"\r?\n", "\r\n", text) if model.count("\r\n") * 2 > model.count("\n") else text


def _nearest(text: str, wanted: str) -> str:
    lines, wanted_lines = text.replace("\r\n", "\n").split("\n"), wanted.split("\n")
    stripped = [line.strip()[:200] for line in lines[:20_000]]
    anchor = max(wanted_lines, key=lambda line: len(line.strip()))
    for match in get_close_matches(anchor.strip()[:200], stripped, n=1, cutoff=0.5):
        start = max(stripped.index(match) - wanted_lines.index(anchor), 0)
        window = enumerate(lines[start : start + min(len(wanted_lines), 40)], start + 1)
        return " The nearest text is:\n" + "\n".join(f"{n}\t{line[:MAX_LINE_LENGTH]}" for n, line in window)
    return " Nothing there is like it; read the file again."


async def _require_unchanged(context: Context, path: str, data: bytes) -> None:
    if await context.desk.changed_since_read(path, data):
        raise ToolError(f"{path} has changed since you last read it. Read it again first.")


async def _save(context: Context, path: str, old: bytes | None, new: bytes, message: str) -> ToolResult:
    if encode(REDACTED) in new and encode(REDACTED) not in (old or b""):
        raise ToolError(
            f"That would write {REDACTED} in place of a real value. Edit around the secret instead."
        )
    await context.desk.task.fs.write_file(path, new)
    await context.desk.remember(path, new)
    small = len(old or b"") + len(new) < MAX_DIFFED
    diff = unified_diff(old or b"", new, "/dev/null" if old is None else path, path) if small else b""
    return ToolResult(message, diff=decode(diff))


@tool(
    "List a directory. Directories end in a slash, files show their size, and uncommitted changes are marked.",
    Parameter("path", str, "By default, the project directory.", required=False),
)
async def list_dir(context: Context, path: str = ".") -> ToolResult:
    fs = context.desk.task.fs
    entries = await fs.scan(path or ".")
    changed, lines = await _changed_names(context, path or "."), []
    for name, stat in list(entries.items())[:MAX_ENTRIES]:
        link = f" -> {await fs.readlink(f'{path}/{name}')}" if stat.is_link else ""
        lines.append(name + (link or ("/" if stat.is_dir else f" ({stat.size})")) + changed.get(name, ""))
    if len(entries) > MAX_ENTRIES:
        lines.append(f"[and {len(entries) - MAX_ENTRIES} more]")
    return ToolResult("\n".join(lines) or "The directory is empty.")


async def _changed_names(context: Context, directory: str) -> dict[str, str]:
    git = ["/usr/bin/git", "-C", directory]
    status, prefix = await output_of(context.desk.task, [*git, "rev-parse", "--show-prefix"])
    if status:
        return {}
    _, listing = await output_of(
        context.desk.task, [*git, "status", "--porcelain", "-z", "--no-renames", "--", "."]
    )
    return {
        entry[3:].removeprefix(prefix.rstrip("\n")).partition("/")[0]: " [new]"
        if entry[0] in "?A"
        else " [modified]"
        for entry in listing.split("\0")
        if entry
    }
