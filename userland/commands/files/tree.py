"""tree: draw the contents of directories as a tree."""

import json
from collections.abc import Callable
from stat import S_IFDIR, S_IFIFO, S_IFLNK, filemode
from typing import Any

from kernel.task import Task
from kernel.text import encode
from userland.choices import choose
from userland.command import Command
from userland.commands.files.attributes import USER
from userland.commands.files.colors import Palette, paint
from userland.commands.files.ls.render import indicator
from userland.commands.files.times import time_printer
from userland.commands.files.tree_contents import Branch, Gatherer
from userland.options import Arguments, Option
from userland.printf.quoting import c_escape, is_printable
from userland.report import Report
from userland.versions import version_key

_LINES = ("├── ", "└── ", "│\xa0\xa0 ", "    ")
_ASCII_LINES = ("|-- ", "`-- ", "|   ", "    ")
_JSON_TYPES = {S_IFDIR: "directory", S_IFLNK: "link", S_IFIFO: "fifo"}
_SORT_FLAGS = {"v": "version", "t": "mtime", "c": "ctime"}
_ORDERS: dict[str, Callable[[Branch], Any]] = {
    "name": lambda branch: 0,
    "version": lambda branch: version_key(branch.entry.name),
    "size": lambda branch: -branch.size,
    "mtime": lambda branch: branch.entry.stat.mtime,
    "ctime": lambda branch: branch.entry.stat.ctime,
}


class _Artist:
    def __init__(self, report: Report, args: Arguments) -> None:
        task = report.task
        self._report = report
        self._args = args
        colored = "C" in args or (task.file(1).terminal and "n" not in args and "NO_COLOR" not in task.env)
        self._palette = Palette(task.env) if colored else None
        lines = _LINES if args.get("charset", "utf-8").lower() in ("utf-8", "utf8") else _ASCII_LINES
        self._lines = ("",) * 4 if "i" in args else lines
        style = "+" + args.get("timefmt", "") if "timefmt" in args else "locale"
        self._show_time = time_printer(task, style) if "D" in args or "timefmt" in args else None
        chosen = args.last_of("sort", *_SORT_FLAGS) or "sort"
        self._order = choose("--sort", _SORT_FLAGS.get(chosen) or args.get("sort", "name"), _ORDERS)
        self.directories = self.files = 0

    def _children(self, branch: Branch) -> list[Branch]:
        children = sorted(branch.children, key=lambda child: encode(child.entry.name))
        children.sort(key=self._order)
        if "r" in self._args:
            children.reverse()
        if first := self._args.last_of("dirsfirst", "filesfirst"):
            children.sort(key=lambda child: child.is_dir == (first == "filesfirst"))
        self.directories += sum(child.is_dir for child in children) + bool(
            children and not branch.entry.depth
        )
        self.files += sum(not child.is_dir for child in children)
        return children

    async def draw(self, root: Branch) -> None:
        fork, corner, bar, blank = self._lines
        pending = [(root, "", "")]
        while pending:
            branch, lead, indent = pending.pop()
            await self._report.print(f"{lead}{self._details(branch)}{self._label(branch)}\n")
            for count, child in enumerate(reversed(self._children(branch))):
                pending.append(
                    (child, indent + (fork if count else corner), indent + (bar if count else blank))
                )

    async def write_json(self, root: Branch) -> None:
        pending: list[tuple[Branch, str] | str] = [(root, "")]
        while pending:
            if isinstance(item := pending.pop(), str):
                await self._report.print(item)
                continue
            (branch, comma), entry = item, item[0].entry
            record: dict[str, object] = {
                "type": _JSON_TYPES.get(entry.kind, "file"),
                "name": self._name(branch),
            }
            record |= {"target": branch.target} if branch.target else {}
            record |= {"size": branch.size} if "s" in self._args or "du" in self._args else {}
            indent, children = "  " * (entry.depth + 1), self._children(branch)
            text = indent + json.dumps(record, ensure_ascii=False, separators=(",", ":"))
            await self._report.print(f'{text[:-1]},"contents":[\n' if children else f"{text}{comma}\n")
            if children:
                pending.append(f"{indent}]}}{comma}\n")
                pending += [(child, "," if count else "") for count, child in enumerate(reversed(children))]

    def _name(self, branch: Branch) -> str:
        return branch.entry.path if "f" in self._args or not branch.entry.depth else branch.entry.name

    def _details(self, branch: Branch) -> str:
        args, stat = self._args, branch.entry.stat
        details = [f"{stat.ino:7}"] if "inodes" in args else []
        details += [filemode(stat.mode)] if "p" in args else []
        details += [f"{USER:8}" for key in "ug" if key in args]
        details += [self.size(branch.size)] if args.last_of("s", "h", "si", "du") else []
        details += [self._show_time(stat.ctime if "c" in args else stat.mtime)] if self._show_time else []
        return f"[{' '.join(details)}]  " if details else ""

    def size(self, count: float) -> str:
        if "h" not in self._args and "si" not in self._args:
            return f"{count:11}"
        base, units = (1000, " kMGTPE") if "si" in self._args else (1024, " KMGTPE")
        while count >= base:
            count, units = count / base, units[1:]
        return f"{count:4}" if units[0] == " " else f"{count:3.{int(count < 10)}f}{units[0]}"

    def _label(self, branch: Branch) -> str:
        stat, label = branch.entry.stat, self._name(branch)
        if not is_printable(label) and "N" not in self._args:
            label = c_escape(label)
        if "Q" in self._args:
            label = f'"{label}"'
        if self._palette:
            label = paint(label, self._palette.code(label, stat.mode, stat.is_link and not branch.reached))
        if branch.target:
            label += f' -> "{branch.target}"' if "Q" in self._args else f" -> {branch.target}"
        if "F" in self._args and "d" not in self._args and not label.endswith("/"):
            label += indicator(branch.reached or stat).strip("@")
        return f"{label}  [{branch.note}]" if branch.note else label


@Command(
    "tree",
    "Draw the contents of directories as a tree.",
    usage="[OPTION]... [DIRECTORY]...",
    options=[
        Option("-a", "show names that start with a dot"),
        Option("-d", "show only directories"),
        Option("-l", "follow symbolic links to directories"),
        Option("-f", "show whole paths"),
        Option("-L LEVEL", "go at most LEVEL directories deep"),
        Option("-P PATTERN", "show only files that match; | separates patterns"),
        Option("-I PATTERN", "leave out files and directories that match"),
        Option("--gitignore", "leave out what .gitignore files ignore"),
        Option("--ignore-case", "ignore case in patterns"),
        Option("--prune", "leave out empty directories"),
        Option("--filelimit=COUNT", "do not open directories with more than COUNT entries"),
        Option("--noreport", "leave out the final count"),
        Option("--charset=NAME", "draw lines in utf-8 or ascii"),
        Option("-N", "show unprintable characters as they are"),
        Option("-Q", "put names in double quotes"),
        Option("-p", "show modes"),
        Option("-u", "show owners"),
        Option("-g", "show groups"),
        Option("-s", "show sizes in bytes"),
        Option("-h", "show sizes like 4.0K"),
        Option("--si", "the same, in powers of 1000"),
        Option("--du", "count a directory's contents in its size"),
        Option("-D", "show the time of modification"),
        Option("--timefmt=FORMAT", "show times in this format"),
        Option("-F", "add one of */| to names, to show their kind"),
        Option("--inodes", "show each file's number"),
        Option("-v", "sort by the version numbers in names"),
        Option("-t", "sort by the time of modification"),
        Option("-c", "sort by the time of the last change of status"),
        Option("-r", "reverse the order"),
        Option("--dirsfirst", "put directories before files"),
        Option("--filesfirst", "put files before directories"),
        Option("--sort=WORD", "name, version, size, mtime or ctime"),
        Option("-i", "draw no lines"),
        Option("-n", "never use colour"),
        Option("-C", "always use colour"),
        Option("-J", "print JSON"),
    ],
    differences=["There is no HTML or XML output, and JSON holds only types, names, targets and sizes."],
)
async def tree(task: Task, args: Arguments) -> int:
    async with Report(task, "tree") as report:
        gatherer, artist, total = Gatherer(task, args), _Artist(report, args), 0
        for index, name in enumerate(args.operands or ["."]):
            root = await gatherer.gather(name)
            total += root.size
            artist.files += bool(root.entry.kind) and not root.is_dir
            if "J" in args:
                await report.print(",\n" if index else "[\n")
            await (artist.write_json if "J" in args else artist.draw)(root)
        counts = {"directories": artist.directories} | ({} if "d" in args else {"files": artist.files})
        if "J" in args:
            record = json.dumps({"type": "report", **counts}, separators=(",", ":"))
            await report.print("]\n" if "noreport" in args else f",\n  {record}\n]\n")
        elif "noreport" not in args:
            singular = {"directories": "directory", "files": "file"}
            summary = ", ".join(
                f"{count} {singular[what] if count == 1 else what}" for what, count in counts.items()
            )
            used = f"{artist.size(total)}{'' if 'h' in args or 'si' in args else ' bytes'} used in "
            await report.print(f"\n{' ' + used if 'du' in args else ''}{summary}\n")
    return 2 if gatherer.failed else 0
