"""sort: order, merge or check lines."""

import heapq
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress
from operator import ne
from typing import Any

from kernel.files import check_gathered
from kernel.task import Task
from kernel.text import decode, encode
from userland.command import Command
from userland.commands.text.destination import Destination
from userland.commands.text.lines import STEP, ZERO_TERMINATED, in_steps, line_end, sort_in_steps, terminated
from userland.commands.text.operands import keyword, listed_files
from userland.commands.text.sort_keys import parse_key
from userland.instant import Filter, finished
from userland.options import Arguments, CommandError, Option
from userland.streams import Reader, open_input

_LETTERS = {
    "ignore-leading-blanks": "b", "dictionary-order": "d", "ignore-case": "f", "general-numeric-sort": "g",
    "ignore-nonprinting": "i", "month-sort": "M", "human-numeric-sort": "h", "numeric-sort": "n",
    "random-sort": "R", "reverse": "r", "version-sort": "V",
}  # fmt: skip
_KINDS = ("general-numeric", "human-numeric", "month", "numeric", "random", "version")
_INSTANT_OPTIONS = {*_LETTERS, "key", "field-separator", "unique", "stable"}
_SAMPLE = 512


def _tab(args: Arguments) -> str:
    tabs = {"\0" if tab == "\\0" else encode(tab).decode("latin-1") for tab in args.all("field-separator")}
    for tab in tabs:
        if len(tab) != 1:
            raise CommandError(
                f"multi-character tab ‘{decode(tab.encode('latin-1'))}’" if tab else "empty tab"
            )
    if len(tabs) > 1:
        raise CommandError("incompatible tabs")
    return "".join(tabs)


def _repetitive(lines: list[str]) -> bool:
    """Whether counting the lines will be quicker than sorting them all."""
    if len(lines) < 4 * _SAMPLE:
        return False
    sample = lines[:: len(lines) // _SAMPLE]
    return len(set(sample)) < 0.9 * len(sample)


class _Sorter:
    def __init__(self, task: Task | None, args: Arguments) -> None:
        """Without a task, nothing here waits."""
        self._task = task
        letters = "".join([_LETTERS.get(key, "") for key, _ in args.given])
        letters += "".join([_LETTERS[keyword(kind, "--sort", _KINDS) + "-sort"] for kind in args.all("sort")])
        keys = args.all("key") or (["1"] if letters.strip("r") else [])
        self._keys = [parse_key(key, letters) for key in keys]
        self._tab = _tab(args)
        self._reverse, self._unique = "r" in letters, "unique" in args
        self._last_resort = not self._keys or not (self._unique or "stable" in args)
        self.salt = os.urandom(16) if any("R" in key.flags for key in self._keys) else b""
        self.end = line_end(args).decode()

    def split(self, block: bytes) -> list[str]:
        return terminated(block, self.end.encode()).decode("latin-1").split(self.end)[:-1]

    async def sort(self, lines: list[str]) -> list[str]:
        if not (self._last_resort and not self._unique and _repetitive(lines)):
            return await self._sort_each(lines)
        counts, end = Counter(lines), self.end
        return [(line + end) * (counts[line] - 1) + line for line in await self._sort_each(list(counts))]

    async def _sort_each(self, lines: list[str]) -> list[str]:
        if self._unique and (not self._keys or _repetitive(lines)):
            lines = list(dict.fromkeys(lines))
        if not self._keys:
            return await sort_in_steps(self._task, lines, None, self._reverse)
        columns = await self._columns(lines)
        return self._pick(lines, await self._order(lines, columns), columns)

    async def merge(self, lines: list[str], runs: list[range]) -> list[str]:
        columns = await self._columns(lines)
        ranks = await self._ranks(lines, columns)
        return self._pick(lines, list(heapq.merge(*runs, key=ranks.__getitem__)), columns)

    async def first_disorder(self, lines: list[str]) -> int:
        """The index of the first line that is out of place, or 0."""
        columns = await self._columns(lines)
        ranks = await self._ranks(lines, columns)
        rows = list(zip(*columns or [lines], strict=True))
        for at in range(1, len(lines)):
            if ranks[at] < ranks[at - 1] or (self._unique and rows[at] == rows[at - 1]):
                return at
        return 0

    def _pick(self, lines: list[str], order: list[int], columns: list[list[Any]]) -> list[str]:
        kept: Iterable[int] = order
        if self._unique:
            rows = columns[0] if len(columns) == 1 else list(zip(*columns or [lines], strict=True))
            rows = list(map(rows.__getitem__, order))
            kept = compress(order, map(ne, rows, [None, *rows]))
        return [lines[at] for at in kept]

    async def _columns(self, lines: list[str]) -> list[list[Any]]:
        columns = []
        for key in self._keys:
            columns.append(
                await in_steps(self._task, partial(key.values, tab=self._tab, salt=self.salt), lines)
            )
            if len(lines) > STEP:
                key.reconcile(columns[-1])
        return columns

    async def _order(self, lines: list[str], columns: list[list[Any]]) -> list[int]:
        """Python's sort is stable, so it is applied once a key, the least significant first."""
        order = list(range(len(lines)))
        if self._last_resort:
            order = await sort_in_steps(self._task, order, lines.__getitem__, self._reverse)
        for key, column in zip(reversed(self._keys), reversed(columns), strict=True):
            order = await sort_in_steps(self._task, order, column.__getitem__, "r" in key.flags)
        return order

    async def _ranks(self, lines: list[str], columns: list[list[Any]]) -> list[int]:
        order = await self._order(lines, columns)
        return await sort_in_steps(self._task, list(range(len(order))), order.__getitem__, False)


async def _read(task: Task, sorter: _Sorter, names: Sequence[str]) -> tuple[list[str], list[range]]:
    """All the lines, and which of them came from each file."""
    lines: list[str] = []
    runs, size = [], 0
    for name in names:
        start = len(lines)
        try:
            with await open_input(task, name) as file:
                reader = Reader(task, file).lines(sorter.end.encode())
                while block := await reader.read():
                    size += len(block)
                    check_gathered(size)
                    lines += sorter.split(block)
        except OSError as failure:
            raise CommandError(f"cannot read: {name}: {failure.strerror}") from None
        runs.append(range(start, len(lines)))
    return lines, runs


async def _check(task: Task, args: Arguments, sorter: _Sorter, names: list[str]) -> int:
    how = keyword(args.get("check", "diagnose-first"), "--check", ("diagnose-first", "quiet", "silent"))
    letter = "C" if "C" in args or how != "diagnose-first" else "c"
    if len(names) > 1:
        raise CommandError(f"extra operand '{names[1]}' not allowed with -{letter}")
    if "output" in args or ("C" in args and "check" in args and how == "diagnose-first"):
        raise CommandError(f"options '-{letter + 'o' if 'output' in args else 'cC'}' are incompatible")
    lines: list[str] = []
    passed = 0
    with await open_input(task, names[0]) as file:
        async for block in Reader(task, file).lines(sorter.end.encode()):
            passed += len(lines[:-1])
            lines = lines[-1:] + sorter.split(block)
            if at := await sorter.first_disorder(lines):
                if letter == "c":
                    line = decode(lines[at].encode("latin-1"))
                    await task.warn(f"sort: {names[0]}:{passed + at + 1}: disorder: {line}")
                return 1
    return 0


def _filter(args: Arguments, _: bool) -> Filter | None:
    if any(key not in _INSTANT_OPTIONS for key, _ in args.given):
        return None
    sorter = _Sorter(None, args)
    if sorter.salt:
        return None
    return lambda data, _: ("\n".join([*finished(sorter.sort(sorter.split(data))), ""]).encode("latin-1"), 0)


@Command(
    "sort",
    "Print the lines of all the files in order.",
    options=[
        Option("-b, --ignore-leading-blanks", "skip the blanks at the start of a key"),
        Option("-d, --dictionary-order", "compare only blanks, letters and digits"),
        Option("-f, --ignore-case", "treat lower case as upper case"),
        Option("-g, --general-numeric-sort", "compare floating-point numbers, such as 1e-3"),
        Option("-h, --human-numeric-sort", "compare sizes, such as 2K and 1G"),
        Option("-i, --ignore-nonprinting", "compare only printable characters"),
        Option("-M, --month-sort", "compare month names"),
        Option("-n, --numeric-sort", "compare decimal numbers"),
        Option("-R, --random-sort", "shuffle, keeping equal keys together"),
        Option("--random-source=FILE", "take the order for -R from FILE"),
        Option("-r, --reverse", "reverse the order"),
        Option("-V, --version-sort", "compare version numbers within text"),
        Option("--sort=WORD", ", ".join(_KINDS)),
        Option("-c, --check[=HOW]", "report the first line out of order; HOW may be quiet"),
        Option("-C", "as -c, but report nothing"),
        Option("--files0-from=F", "read file names, each ended by NUL, from F"),
        Option("-k, --key=KEY", "compare by KEY, which is F[.C][OPTS][,F[.C][OPTS]]"),
        Option("-m, --merge", "merge files that are already sorted"),
        Option("-o, --output=FILE", "write to FILE, which may be one of the inputs"),
        Option("-s, --stable", "keep lines with equal keys in their first order"),
        Option("-t, --field-separator=SEP", "fields end at SEP, not where blanks begin"),
        Option("-u, --unique", "print only the first of the lines with equal keys"),
        Option("-S, --buffer-size=SIZE", "a hint that makes no difference here"),
        Option("-T, --temporary-directory=DIR", "likewise"),
        Option("--parallel=N", "likewise"),
        ZERO_TERMINATED,
    ],
    differences=[
        "Sorts in memory, so the input may be at most 512 MiB.",
        "`--random-source` gives a repeatable order, but not GNU's.",
        "`--debug`, `--batch-size` and `--compress-program` are not implemented.",
    ],
    failure=2,
    filter=_filter,
)
async def sort(task: Task, args: Arguments) -> int:
    sorter = _Sorter(task, args)
    names = await listed_files(task, args) if "files0-from" in args else args.operands or ["-"]
    if not names:
        raise CommandError(f"no input from '{args.get('files0-from')}'")
    if (source := args.get("random-source")) is not None:
        with await open_input(task, source) as file:
            sorter.salt = await task.read(file, 16)
    if "check" in args or "C" in args:
        return await _check(task, args, sorter, names)
    lines, runs = await _read(task, sorter, names)
    lines = await (sorter.merge(lines, runs) if "merge" in args else sorter.sort(lines))
    target = args.get("output", "-")
    async with Destination(task, target, [target]) as output:  # It may have been read through a pipe.
        for start in range(0, len(lines), STEP):
            text = sorter.end.join(lines[start : start + STEP]) + sorter.end
            await task.write(text.encode("latin-1"), output)
    return 0
