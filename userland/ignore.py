"""Rules in the syntax of .gitignore, and how those of nested directories combine."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from userland.glob import compile_pattern


@dataclass(frozen=True, slots=True)
class Rule:
    text: str
    """The line as written."""
    line: int
    negated: bool
    directories_only: bool
    anchored: bool
    """The rule is matched against the whole path below its file's directory, and not just the last name."""
    matches: Callable[[str], object]


def parse_rule(text: str, line: int = 0, ignore_case: bool = False) -> Rule | None:
    """`None` for a blank line or a comment."""
    trimmed = text.rstrip(" ")
    if trimmed != text and (len(trimmed) - len(trimmed.rstrip("\\"))) % 2:
        trimmed += " "
    pattern = trimmed.removeprefix("!").removesuffix("/")
    if not pattern or trimmed.startswith("#"):
        return None
    anchored = "/" in pattern
    compiled = compile_pattern(
        pattern.removeprefix("/"), ignore_case=ignore_case, pathname=anchored, globstar=anchored
    )
    return Rule(trimmed, line, trimmed.startswith("!"), trimmed.endswith("/"), anchored, compiled.matches)


def parse_rules(text: str, ignore_case: bool = False) -> list[Rule]:
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    return [rule for number, line in enumerate(lines, 1) if (rule := parse_rule(line, number, ignore_case))]


class Ignore:
    """The rules in force in a directory: its own, over those of the directories above it.

    Paths start from any one root. As in git, whoever walks the tree does not enter an ignored directory.
    """

    __slots__ = ("_layers",)

    def __init__(self) -> None:
        self._layers: tuple[tuple[str, list[Rule]], ...] = ()

    def __bool__(self) -> bool:
        return bool(self._layers)

    def below(self, directory: str, rules: Iterable[Rule]) -> Ignore:
        """These rules, overridden by ones that apply from `directory` down (`""` is the root)."""
        latest_first = list(rules)[::-1]
        if not latest_first:
            return self
        extended = Ignore()
        extended._layers = ((directory and directory.rstrip("/") + "/", latest_first), *self._layers)
        return extended

    def deciding_rule(self, path: str, is_directory: bool) -> Rule | None:
        name = path.rpartition("/")[2]
        for prefix, rules in self._layers:
            if path.startswith(prefix):
                relative = path[len(prefix) :]
                for rule in rules:
                    if (is_directory or not rule.directories_only) and rule.matches(
                        relative if rule.anchored else name
                    ):
                        return rule
        return None

    def ignores(self, path: str, is_directory: bool) -> bool:
        """Whether the path itself is ignored; the directories above it are not looked at."""
        rule = self.deciding_rule(path, is_directory)
        return rule is not None and not rule.negated
