"""Decides which files rg searches: by globs, then ignore files, then types, then whether they are hidden."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from kernel.task import Task
from kernel.text import decode
from userland.commands.search.rg.types import file_types, type_globs
from userland.ignore import Ignore, Rule, parse_rule, parse_rules
from userland.options import Arguments, CommandError
from userland.sizes import parse_size
from userland.trees.walk import Entry

_MAX_ALTERNATIVES = 1000
_EXCLUDE = ".git/info/exclude"
_IGNORE_FILES = {".rgignore": "dot", ".ignore": "dot", ".gitignore": "vcs", _EXCLUDE: "exclude"}
"""In order of precedence, each with the end of the --no-ignore option that turns it off."""


def _glob_rules(glob: str, ignore_case: bool = False) -> list[Rule]:
    globs = [glob]
    rules = []
    for each in globs:
        if len(globs) > _MAX_ALTERNATIVES:
            raise CommandError(f"error parsing glob '{glob}': too many alternatives")
        if braces := re.search(r"(?<!\\)\{([^{}]*)\}", each):
            globs += [each[: braces.start()] + part + each[braces.end() :] for part in braces[1].split(",")]
        elif rule := parse_rule(each, ignore_case=ignore_case):
            rules.append(rule)
    return rules


def _size(text: str) -> int:
    try:
        return parse_size(text, "KMG")
    except ValueError:
        raise CommandError(f"invalid format for max-filesize argument '{text}'") from None


@dataclass(slots=True)
class Selection:
    task: Task
    hidden: bool
    parents: bool
    needs_repository: bool
    max_depth: int | None
    max_size: int | None
    globs: Ignore = field(default_factory=Ignore)
    only_globs: bool = False
    types: Ignore = field(default_factory=Ignore)
    only_types: bool = False
    ignores: dict[str, Ignore] = field(default_factory=dict)
    """What each kind of ignore file has said so far, by absolute path."""
    given: Ignore = field(default_factory=Ignore)
    global_rules: list[Rule] = field(default_factory=list)
    in_repository: bool = False
    directory: str = ""
    """The absolute path of the directory whose entries are being judged, with its final slash."""

    @classmethod
    async def read(cls, task: Task, args: Arguments, max_depth: int | None) -> Selection:
        unrestricted = len(args.all("unrestricted"))
        hidden = unrestricted > 1 or args.last_of("hidden", "no-hidden") == "hidden"
        size = _size(args.get("max-filesize", "")) if "max-filesize" in args else None
        self = cls(
            task, hidden, "no-ignore-parent" not in args, "no-require-git" not in args, max_depth, size
        )
        if not unrestricted and args.last_of("no-ignore", "ignore") != "no-ignore":
            off = {"vcs", "exclude"} if "no-ignore-vcs" in args else set()
            kinds = [
                name
                for name, kind in _IGNORE_FILES.items()
                if kind not in off and f"no-ignore-{kind}" not in args
            ]
            self.ignores = dict.fromkeys(kinds, Ignore())
            if not off and "no-ignore-global" not in args:
                configuration = task.env.get("XDG_CONFIG_HOME") or f"{task.env.get('HOME', '')}/.config"
                self.global_rules = await self._rules(f"{configuration}/git/ignore")
        for name in [] if "no-ignore-files" in args else args.all("ignore-file"):
            self.given = self.given.below("", parse_rules(decode(await task.fs.read_file(name))))
        self._read_globs(args)
        return self

    def _read_globs(self, args: Arguments) -> None:
        types = file_types(args) if args.last_of("type", "type-not") else {}
        for key, value in args.given:
            if value and key in ("glob", "iglob"):
                self.globs = self.globs.below(
                    "", _glob_rules(value, key == "iglob" or "glob-case-insensitive" in args)
                )
                self.only_globs |= not value.startswith("!")
            elif value and key in ("type", "type-not"):
                globs = [glob if key == "type" else "!" + glob for glob in type_globs(types, value)]
                self.types = self.types.below("", [rule for glob in globs for rule in _glob_rules(glob)])
                self.only_types |= key == "type"

    async def _rules(self, path: str) -> list[Rule]:
        stat = await self.task.fs.try_stat(path)
        readable = stat and stat.is_file and stat.mode & 0o400
        return parse_rules(decode(await self.task.fs.read_file(path))) if readable else []

    async def above(self, root: str) -> Selection:
        """The selection with which to start at `root`, given the ignore files of its ancestors."""
        selection = replace(self)
        real = (await self.task.fs.realpath(root or ".")).rstrip("/")
        names = real.split("/")
        for end in range(1, len(names)) if self.ignores else ():
            selection.directory = "/".join(names[:end]) + "/"
            repository = await self.task.fs.try_stat(selection.directory + ".git") is not None
            await selection._enter(repository, list(self.ignores) if self.parents else [])
        selection.directory = real + "/"
        return selection

    async def _enter(self, repository: bool, files: list[str]) -> None:
        self.ignores = dict(self.ignores)
        if repository:
            self.in_repository = True
            self.given = self.given.below(self.directory, self.global_rules)
            if self.needs_repository:
                self.ignores |= {name: Ignore() for name in self.ignores if name.startswith(".git")}
        for name in files:
            if name.startswith(".git") and self.needs_repository and not self.in_repository:
                continue
            self.ignores[name] = self.ignores[name].below(
                self.directory, await self._rules(self.directory + name)
            )

    async def inside(self, directory: Entry, entries: list[Entry]) -> Selection:
        inner = replace(
            self, directory=f"{self.directory}{directory.name}/" if directory.depth else self.directory
        )
        names = {entry.name for entry in entries}
        files = [name for name in self.ignores if name.partition("/")[0] in names]
        if files or ".git" in names:
            await inner._enter(".git" in names, files)
        return inner

    def admits(self, path: str, entry: Entry) -> bool:
        name, stat, is_directory = entry.name, entry.stat, entry.stat.is_dir
        if self.max_depth is not None and entry.depth + is_directory > self.max_depth:
            return False
        if self.max_size is not None and not is_directory and stat.size > self.max_size:
            return False
        if self.globs:
            relative = path.removeprefix("./").removeprefix(self.task.cwd + "/")
            if rule := self.globs.deciding_rule(relative, is_directory):
                return not rule.negated
            if self.only_globs and not is_directory:
                return False
        rule = None
        for ignore in filter(None, (*self.ignores.values(), self.given)):
            whole = self.directory + name
            if rule := ignore.deciding_rule(whole, is_directory):
                break
        if rule is None and self.given:
            rule = self.given.deciding_rule(path.removeprefix("./"), is_directory)
        if rule and not rule.negated:
            return False
        if self.types and not is_directory:
            if kind := self.types.deciding_rule(name, False):
                return not kind.negated
            if self.only_types:
                return False
        return self.hidden or rule is not None or not name.startswith(".")
