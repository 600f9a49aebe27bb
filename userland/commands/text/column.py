"""column: lay lines out in columns or as a table."""

import re
from functools import partial
from itertools import repeat
from operator import add

from kernel.files import check_gathered
from kernel.task import Task
from kernel.text import decode, encode
from userland.command import Command
from userland.commands.text.lines import in_steps
from userland.commands.text.operands import count
from userland.options import Arguments, CommandError, Option
from userland.streams import Inputs
from userland.width import display_width

_PRINTABLE = bytes(range(32, 127))
_UNDECODABLE = re.compile("[\udc80-\udcff]")


def _are_narrow(texts: list[str]) -> bool:
    whole = "".join(texts)
    return whole.isascii() and not whole.encode().translate(None, _PRINTABLE)


def _widths(texts: list[str]) -> list[int]:
    return list(map(len if _are_narrow(texts) else display_width, texts))


async def _fill(task: Task, entries: list[str], screen: int, across: bool) -> list[str]:
    widest = max(await in_steps(task, _widths, entries))
    if widest >= screen:
        return entries
    pitch = (widest | 7) + 1
    columns = max(screen // pitch, 1)
    height = -(-len(entries) // columns)
    lines = []
    for n in range(height):
        *row, last = entries[n * columns : (n + 1) * columns] if across else entries[n::height]
        lines.append("".join(entry + "\t" * (pitch // 8 - display_width(entry) // 8) for entry in row) + last)
        if task.due():
            await task.pause()
    return lines


def _cells(lines: list[str], args: Arguments) -> list[list[str]]:
    limit = count(args.get("table-columns-limit", "0"), "columns limit argument", most=1 << 30)
    if limit == 1:
        return [[line] for line in lines]
    if separators := args.get("separator"):
        if len(separators) == 1:
            return [line.split(separators, limit - 1) if line else [] for line in lines]
        split = re.compile(f"[{re.escape(separators)}]").split
        return [split(line, max(limit - 1, 0)) if line else [] for line in lines]
    split = re.compile(r"[ \t]+").split
    return [list(filter(None, split(line.lstrip(" \t"), max(limit - 1, 0)))) for line in lines]


def _chosen(args: Arguments, option: str, names: list[str], total: int) -> list[int]:
    """The columns that an option lists by number or name. `0` is all of them, and `-` those with no name."""
    chosen: list[int] = []
    for item in filter(None, args.get(option, "").split(",")):
        if item in ("0", "-"):
            chosen += range(len(names) if item == "-" else 0, total)
        elif item in names:
            chosen.append(names.index(item))
        elif re.fullmatch("[0-9]{1,9}", item):
            chosen += [int(item) - 1] * (0 < int(item) <= total)
        else:
            raise CommandError(f"undefined column name '{item}'")
    return chosen


def _as_json(args: Arguments, names: list[str], rows: list[list[str]], shown: list[int]) -> list[str]:
    import json

    if max(shown, default=0) >= len(names):
        raise CommandError("option --table-columns must name every column for --json")
    records = [{names[at].lower(): "".join(row[at : at + 1]) or None for at in shown} for row in rows]
    text = json.dumps({args.get("table-name", "table"): records}, indent=3, ensure_ascii=False)
    return [text.replace("\n      },\n      {", "\n      },{")]


def _pad(cells: list[str], width: int, right: bool, last: bool) -> list[str]:
    if last and not right:
        return cells
    if not right and _are_narrow(cells):
        return list(map(str.ljust, cells, repeat(width)))
    gaps = [" " * (width - own) for own in _widths(cells)]
    if not right:
        return list(map(add, cells, gaps))
    return [gap + cell if cell or not last else "" for gap, cell in zip(gaps, cells, strict=True)]


async def _table(task: Task, lines: list[str], args: Arguments) -> list[str]:
    rows = await in_steps(task, partial(_cells, args=args), lines)
    names = list(filter(None, args.get("table-columns", "").split(",")))
    total = max(len(names), max(map(len, rows)))
    hidden, right = _chosen(args, "table-hide", names, total), _chosen(args, "table-right", names, total)
    order = dict.fromkeys([*_chosen(args, "table-order", names, total), *range(total)])
    shown = [at for at in order if at not in hidden]
    if "json" in args:
        return _as_json(args, names, rows, shown)
    if names and "table-noheadings" not in args:
        rows.insert(0, names)
    padded, size = [], 0
    for at in shown:
        cells = [row[at] if at < len(row) else "" for row in rows]
        width = max(await in_steps(task, _widths, cells))
        check_gathered(size := size + (width * (at != shown[-1] or at in right) + 1) * len(cells))
        padded.append(
            await in_steps(task, partial(_pad, width=width, right=at in right, last=at == shown[-1]), cells)
        )
    return list(map(args.get("output-separator", "  ").join, zip(*padded, strict=True)))


def _screen_width(task: Task, args: Arguments) -> int:
    if (given := args.get("output-width")) is not None:
        return count(given, "columns argument")
    if terminal := task.file(1).terminal:
        return terminal.columns
    columns = task.env.get("COLUMNS", "")
    return int(columns) if re.fullmatch("[1-9][0-9]{0,8}", columns) else 80


@Command(
    "column",
    "Arrange lines in columns, or their fields in a table.",
    options=[
        Option("-t, --table", "make a table of the fields"),
        Option("-s, --separator=CHARS", "fields end at any of CHARS, not at runs of blanks"),
        Option("-o, --output-separator=STRING", "put STRING between table columns, not two spaces"),
        Option("-N, --table-columns=NAMES", "name the columns"),
        Option("-d, --table-noheadings", "do not print the names"),
        Option("-l, --table-columns-limit=N", "the Nth column takes the rest of the line"),
        Option("-H, --table-hide=COLUMNS", "leave out these columns"),
        Option("-O, --table-order=COLUMNS", "put these columns first"),
        Option("-R, --table-right=COLUMNS", "align these columns to the right"),
        Option("-J, --json", "print the table as JSON"),
        Option("-n, --table-name=NAME", "the table's name in JSON"),
        Option("-L, --keep-empty-lines, --table-empty-lines", "do not drop empty lines"),
        Option("-c, --output-width=WIDTH", "fill WIDTH columns of the screen"),
        Option("-x, --fillrows", "fill rows before columns"),
    ],
    differences=[
        "Trees and the options that wrap or truncate cells (`-r -i -p -E -T -W -e`) are not implemented."
    ],
)
async def column(task: Task, args: Arguments) -> int:
    tabular, screen = "table" in args or "json" in args, _screen_width(task, args)
    if tabular and "fillrows" in args:
        raise CommandError("mutually exclusive arguments: --table --fillrows")
    if not tabular and any(
        key.startswith("table-") and key != "table-columns-limit" for key, _ in args.given
    ):
        raise CommandError("option --table required for all --table-*")
    lines: list[str] = []
    with Inputs(task, "column", args.operands) as inputs:
        async for reader in inputs:
            text = _UNDECODABLE.sub(
                lambda match: f"\\x{ord(match[0]) & 255:02x}", decode(await reader.read_all())
            )
            lines += text.removesuffix("\n").split("\n") if text else []
    lines = await in_steps(
        task, lambda some: [line if line.strip(" \t\v\f\r") else "" for line in some], lines
    )
    if "keep-empty-lines" not in args:
        lines = list(filter(None, lines))
    if lines:
        lines = await (
            _table(task, lines, args) if tabular else _fill(task, lines, screen, "fillrows" in args)
        )
        await task.write(encode("\n".join([*lines, ""])))
    return inputs.status
