"""Which members a tar command is about, and what they are to be called."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from kernel.task import Task
from userland.commands.archives.tar.headers import HARD_LINK, Member
from userland.commands.files.operands import listed_names
from userland.options import Arguments, CommandError, UsageError
from userland.trees.paths import join
from userland.trees.patterns import NamePattern

_VERSION_CONTROL = (
    ".git .gitignore .gitattributes .gitmodules .hg .hgignore .hgtags .svn .bzr .bzrignore CVS RCS"
)
_SWITCHES = {
    "wildcards": "wildcards", "anchored": "anchored", "ignore-case": "ignore_case",
    "wildcards-match-slash": "match_slash", "recursion": "leading",
}  # fmt: skip
_TRANSFORM = re.compile(
    r"flags=([rRsShH]*);?|(s(.)(?:(?:\\.|(?!\3)[^\\])*\3){2})([gixrRsShH0-9]*)(?:;|\Z)", re.DOTALL
)


@dataclass(slots=True)
class Operand:
    name: str
    directory: str
    """Where the `-C` options before it lead."""
    switches: dict[str, bool]
    found: bool = False


@dataclass(slots=True)
class Selection:
    operands: list[Operand] = field(default_factory=list)
    excluded: list[NamePattern] = field(default_factory=list)
    directory: str = "."

    def excludes(self, name: str) -> bool:
        return any(pattern.matches(name.rstrip("/")) for pattern in self.excluded)


async def select(task: Task, args: Arguments) -> Selection:
    """The options that choose files affect only what comes after them."""
    chosen = Selection()
    switches: dict[str, bool] = {}
    for key, given in args.given:
        value = given or ""
        if key.removeprefix("no-") in _SWITCHES:
            switches = switches | {_SWITCHES[key.removeprefix("no-")]: not key.startswith("no-")}
        elif key == "directory":
            chosen.directory = value if value.startswith("/") else join(chosen.directory, value)
        elif key in ("add-file", "files-from"):
            names = [value] if key == "add-file" else await _listed(task, value, "null" in args)
            chosen.operands += [Operand(name, chosen.directory, switches) for name in names]
        elif key in ("exclude", "exclude-from", "exclude-vcs", "exclude-backups"):
            fixed = {
                "exclude": [value],
                "exclude-vcs": _VERSION_CONTROL.split(),
                "exclude-backups": ["*~", ".#*", "#*#"],
            }
            patterns = fixed.get(key) or await _listed(task, value, False)
            chosen.excluded += [NamePattern(text, **({"leading": True} | switches)) for text in patterns]
    return chosen


async def _listed(task: Task, source: str, null: bool) -> list[str]:
    return [name for name in await listed_names(task, source, "\0" if null else "\n") if name]


class Finder:
    """Matches members with the operands that name them, or name a directory above them."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._exact: dict[str, list[Operand]] = {}
        self._patterns: list[tuple[NamePattern, Operand]] = []
        usual = {"wildcards": False, "anchored": True, "leading": True}
        for operand in selection.operands:
            if usual | operand.switches == usual:
                self._exact.setdefault(operand.name.rstrip("/"), []).append(operand)
            else:
                self._patterns.append(
                    (NamePattern(operand.name.rstrip("/"), **(usual | operand.switches)), operand)
                )

    def directory_for(self, name: str) -> str | None:
        """Where a member is to go, or `None` if it is not wanted."""
        selection = self._selection
        directory: str | None = selection.directory
        if selection.operands:
            path = name.rstrip("/")
            matches = [operand for pattern, operand in self._patterns if pattern.matches(path)]
            while path:
                matches += self._exact.get(path, ())
                path = path.rpartition("/")[0]
            for operand in matches:
                operand.found = True
            directory = matches[0].directory if matches else None
        return None if selection.excluded and selection.excludes(name) else directory


class Renamer:
    """`--transform` and `--strip-components`."""

    def __init__(self, args: Arguments, strips: bool) -> None:
        text = args.get("strip-components", "0")
        if not (text.isascii() and text.isdigit() and len(text) < 10):
            raise UsageError(f"{text}: Invalid number of elements")
        self._strip = int(text) if strips else 0
        self._rules = [rule for expression in args.all("transform") for rule in _compile(expression)]
        self.active = bool(self._strip or self._rules)

    def rename(self, member: Member) -> None:
        """Its name becomes empty if all of it is stripped."""
        slash = "/" if member.name.endswith("/") else ""
        name = self._apply(member.name.rstrip("/"), "r")
        member.name = name and name.rstrip("/") + slash
        if member.link:
            member.link = self._apply(member.link, "h" if member.type == HARD_LINK else "s")

    def _apply(self, name: str, use: str) -> str:
        for uses, substitute in self._rules:
            if use in uses:
                name = substitute(name)[0]
        if self._strip and use != "s":
            return "/".join([part for part in name.split("/") if part][self._strip :])
        return name


def _compile(expression: str) -> list[tuple[set[str], Callable[[str], tuple[str, int]]]]:
    """Each rule says which names it is for: `r`egular ones, and targets of `s`ymbolic and of `h`ard links."""
    from userland import regex
    from userland.commands.search.sed.parser import Parser
    from userland.commands.search.sed.script import ScriptError
    from userland.commands.search.sed.substitute import substituter

    rules, usual, position = [], set("rsh"), 0
    while position < len(expression):
        if not (match := _TRANSFORM.match(expression, position)):
            raise UsageError("Invalid transform expression")
        position, uses = match.end(), set(usual if match[2] else "")
        flags = match[4] if match[2] else match[1]
        for letter in re.findall("[rshRSH]", flags):
            uses = uses | {letter} if letter.islower() else uses - {letter.lower()}
        if not match[2]:
            usual = uses
            continue
        syntax = regex.Syntax.EXTENDED if "x" in flags else regex.Syntax.BASIC
        try:
            command = (
                Parser(match[2] + re.sub("[xrshRSH]", "", flags), syntax, sandbox=True, bytewise=False)
                .parse()[0]
                .substitution
            )
            assert command
            pattern = regex.compile(command.expression.text, syntax, command.expression.flags)
        except (ScriptError, regex.RegexError) as failure:
            raise CommandError(f"Invalid transform expression: {failure}") from None
        rules.append((uses, substituter(pattern, command)))
    return rules
