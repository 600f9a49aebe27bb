"""Command-line options: declared once, then parsed as GNU's getopt_long does and shown by `--help`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, overload

_SPELLING = re.compile(r"(--[\w-]+|-[^\s,\[])(\[[^]]*\]|[= ][^,]+)?(?:, |$)")


class CommandError(Exception):
    """Ends a command with `name: message` on standard error. Its status is the command's `failure`, or this."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class UsageError(CommandError):
    """As `CommandError`, followed by the advice to try `--help`."""


@dataclass(slots=True)
class Option:
    """Spelled as in a manual: `-r, -R, --recursive`, `-n, --lines=NUM`, `-e SCRIPT`, `-i, --in-place[=SUFFIX]`.

    If a spelling requires a value, all do. An optional value belongs only to the spellings that show one:
    `-i[SUFFIX]`, `--color[=WHEN]`. The key is the first long name, or failing that the first letter.
    """

    spelling: str
    help: str
    key: str = field(init=False)
    names: dict[str, Literal["none", "optional", "required"]] = field(init=False)

    def __post_init__(self) -> None:
        parts = _SPELLING.findall(self.spelling)
        required = any(value and value[0] != "[" for _, value in parts)
        self.names = {
            name: "required" if required else "optional" if value else "none" for name, value in parts
        }
        long_names = [name[2:] for name in self.names if name.startswith("--")]
        self.key = long_names[0] if long_names else parts[0][0][1]


class Arguments:
    """A parsed command line. `"key" in args` says whether an option was given."""

    __slots__ = ("_last", "given", "operands")

    def __init__(self, given: list[tuple[str, str | None]], operands: list[str]) -> None:
        self.given = given
        """Each option's key and value, in order."""
        self.operands = operands
        self._last = dict(given) if given else {}

    def __contains__(self, key: str) -> bool:
        return key in self._last

    @overload
    def get(self, key: str) -> str | None: ...
    @overload
    def get(self, key: str, default: str) -> str: ...
    def get(self, key: str, default: str | None = None) -> str | None:
        """The last value given for an option."""
        value = self._last.get(key)
        return default if value is None else value

    def all(self, key: str) -> list[str]:
        return [value or "" for name, value in self.given if name == key]

    def last_of(self, *keys: str) -> str | None:
        """Which of these options came last, for those that override each other."""
        if self._last.keys().isdisjoint(keys):
            return None
        return next(key for key, _ in reversed(self.given) if key in keys)


class Parser:
    def __init__(self, options: Sequence[Option], permute: bool = True, digits: str | None = None) -> None:
        """Without `permute`, options end at the first operand. `digits` is the key that `-NUM` sets."""
        self._options = {name: option for option in options for name in option.names}
        self._permute = permute
        self._digits = digits

    def parse(self, words: Sequence[str]) -> Arguments:
        if "\0-" not in "\0" + "\0".join(words):
            return Arguments([], [*words])
        given: list[tuple[str, str | None]] = []
        operands: list[str] = []
        rest = [*words][::-1]
        while rest:
            word = rest.pop()
            if word == "--":
                break
            if word[:1] != "-" or word == "-":
                operands.append(word)
                if not self._permute or (len(operands) == 1 and "\0-" not in "\0" + "\0".join(rest)):
                    break
            elif word[1] == "-":
                given.append(self._long(word, rest))
            else:
                self._short(word, rest, given)
        operands += reversed(rest)
        return Arguments(given, operands)

    def _long(self, word: str, rest: list[str]) -> tuple[str, str | None]:
        name, equals, value = word.partition("=")
        if name not in self._options:
            matches = [known for known in self._options if known.startswith(name)]
            if not matches:
                raise UsageError(f"unrecognized option '{word}'")
            if len({self._options[match].key for match in matches}) > 1:
                possibilities = " ".join(f"'{match}'" for match in matches)
                raise UsageError(f"option '{word}' is ambiguous; possibilities: {possibilities}")
            name = matches[0]
        option = self._options[name]
        if equals:
            if option.names[name] == "none":
                raise UsageError(f"option '{name}' doesn't allow an argument")
            return option.key, value
        if option.names[name] != "required":
            return option.key, None
        if not rest:
            raise UsageError(f"option '{name}' requires an argument")
        return option.key, rest.pop()

    def _short(self, word: str, rest: list[str], given: list[tuple[str, str | None]]) -> None:
        index = 1
        while index < len(word):
            letter = word[index]
            index += 1
            option = self._options.get("-" + letter)
            if option is None:
                if not (self._digits and letter in "0123456789"):
                    raise UsageError(f"invalid option -- '{letter}'")
                start, index = index - 1, len(word) - len(word[index:].lstrip("0123456789"))
                given.append((self._digits, word[start:index]))
            elif (takes := option.names["-" + letter]) == "none":
                given.append((option.key, None))
            else:
                if takes == "required" and index == len(word) and not rest:
                    raise UsageError(f"option requires an argument -- '{letter}'")
                given.append((option.key, word[index:] or (rest.pop() if takes == "required" else None)))
                return
