"""getopt: util-linux's option parser for scripts."""

import re
from dataclasses import dataclass, field

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.options import Arguments, Option, UsageError

_ENHANCED = 4


def _modern_form(words: list[str]) -> list[str]:
    """The old form, which starts with the option string, is the new one without quoting."""
    if words and not words[0].startswith("-"):
        return ["-u", "-o", words[0].lstrip("+"), "--", *words[1:]]
    return words


@Command(
    "getopt",
    "Put a script's parameters in a standard order, with each option and value as its own word.",
    usage="OPTSTRING PARAMETER...\n[OPTION]... [-o OPTSTRING] -- PARAMETER...",
    options=[
        Option("-o, --options=OPTSTRING", "the short options; : after one takes a value, :: an optional one"),
        Option("-l, --longoptions=NAMES", "the long options, separated by commas"),
        Option("-a, --alternative", "let long options start with a single -"),
        Option("-n, --name=NAME", "report errors under this name"),
        Option("-q, --quiet", "report no errors"),
        Option("-Q, --quiet-output", "print nothing else"),
        Option("-s, --shell=SHELL", "quote for sh or bash"),
        Option("-u, --unquoted", "do not quote"),
        Option("-T, --test", "exit with status 4, as the enhanced getopt does"),
    ],
    differences=["It cannot quote for csh."],
    failure=2,
    permute=False,
    prepare=_modern_form,
)
async def getopt(task: Task, args: Arguments) -> int:
    if "test" in args:
        return _ENHANCED
    if args.get("shell", "sh") not in ("sh", "bash"):
        raise UsageError("unknown shell after -s or --shell argument")
    words = [args.get("options", ""), *args.operands] if "options" in args else args.operands
    if not words:
        raise UsageError("missing optstring argument")
    letters = words[0]
    names = " ".join(args.all("longoptions"))
    scan = _Scan(
        short={letter: len(colons) for letter, colons in re.findall("([^:])(:{0,2})", letters.lstrip("+-"))},
        long={name: len(colons) for name, colons in re.findall(r"([^\s,]+?)(:{0,2})(?=[\s,]|$)", names)},
        pending=words[:0:-1],
        alternative="alternative" in args,
        quoted="unquoted" not in args,
    )
    scan.run("+" if "POSIXLY_CORRECT" in task.env else letters[:1])
    if "quiet" not in args and not letters.lstrip("+-").startswith(":"):
        for message in scan.errors:
            await task.warn(f"{args.get('name', 'getopt')}: {message}")
    if "quiet-output" not in args:
        await task.write(encode(" " + " ".join(scan.output) + "\n"))
    return int(bool(scan.errors))


@dataclass(slots=True)
class _Scan:
    """Unlike a command's own parser, this goes on after an error. Options map to their number of colons."""

    short: dict[str, int]
    long: dict[str, int]
    pending: list[str]
    alternative: bool
    quoted: bool
    output: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def run(self, order: str) -> None:
        operands: list[str] = []
        while self.pending and (word := self.pending.pop()) != "--":
            if word.startswith("--"):
                self._long("--", word[2:])
            elif word.startswith("-") and word != "-":
                if self._is_alternative(word[1:]):
                    self._long("-", word[1:])
                else:
                    self._short(word[1:])
            else:
                (self.output if order == "-" else operands).append(self._quote(word))
                if order == "+":
                    break
        self.output += "--", *operands, *map(self._quote, reversed(self.pending))

    def _quote(self, word: str) -> str:
        return "'" + word.replace("'", "'\\''") + "'" if self.quoted else word

    def _matches(self, text: str) -> list[str]:
        name = text.partition("=")[0]
        return [name] if name in self.long else [known for known in self.long if known.startswith(name)]

    def _is_alternative(self, text: str) -> bool:
        return self.alternative and (
            text[0] not in self.short or (len(text) > 1 and bool(self._matches(text)))
        )

    def _long(self, dashes: str, text: str) -> None:
        _, equals, value = text.partition("=")
        matches = self._matches(text)
        if not matches:
            self.errors.append(f"unrecognized option '{dashes}{text}'")
        elif len(matches) > 1:
            possibilities = " ".join(f"'{dashes}{name}'" for name in matches)
            self.errors.append(f"option '{dashes}{text}' is ambiguous; possibilities: {possibilities}")
        elif equals and not self.long[matches[0]]:
            self.errors.append(f"option '{dashes}{matches[0]}' doesn't allow an argument")
        elif not self._emit("--" + matches[0], self.long[matches[0]], value if equals else None):
            self.errors.append(f"option '{dashes}{matches[0]}' requires an argument")

    def _short(self, letters: str) -> None:
        for index, letter in enumerate(letters, 1):
            if letter not in self.short:
                self.errors.append(f"invalid option -- '{letter}'")
                continue
            if not self._emit("-" + letter, self.short[letter], letters[index:] or None):
                self.errors.append(f"option requires an argument -- '{letter}'")
            if self.short[letter]:
                return

    def _emit(self, option: str, colons: int, value: str | None) -> bool:
        if colons == 1 and value is None:
            if not self.pending:
                return False
            value = self.pending.pop()
        self.output += [option, self._quote(value or "")] if colons else [option]
        return True
