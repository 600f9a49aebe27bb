"""A subcommand's declaration, from which its parsing and its help come."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

from userland.command import Command
from userland.git.config import Config
from userland.git.errors import GitError, Refusal
from userland.git.repository import Repository, open_repository
from userland.git.session import Session
from userland.options import Arguments, Option, UsageError

USAGE_STATUS = 129


class Args(Arguments):
    """`operands` are all of them; `before` and `after` are those on each side of `--`."""

    __slots__ = ("after", "before")

    def __init__(
        self, given: list[tuple[str, str | None]], before: list[str], after: list[str] | None
    ) -> None:
        super().__init__(given, before + (after or []))
        self.before = before
        self.after = after

    def switch(self, name: str, default: bool = False) -> bool:
        """For an option that is declared with its `--no-` form."""
        last = self.last_of(name, f"no-{name}")
        return default if last is None else last == name

    def number(self, key: str, default: int) -> int:
        text = self.get(key)
        if text is not None and not re.fullmatch("-?[0-9]{1,18}", text):
            raise Refusal(f"option `{key}' expects a numerical value", USAGE_STATUS)
        return default if text is None else int(text)

    def expect(self, least: int, most: int | None = None) -> list[str]:
        """The operands, if there are that many."""
        if len(self.operands) < least or (most is not None and len(self.operands) > most):
            raise UsageError("too few arguments" if len(self.operands) < least else "too many arguments")
        return self.operands


Runner = Callable[[Session, list[str]], Awaitable[int]]


@dataclass
class Subcommand:
    """Decorates `async def main(repo, args) -> int`; its `anywhere`, `async def main(session, args) -> int`."""

    name: str
    usage: str
    options: str = ""
    """A line for each option: its spelling as `Option` takes it, two spaces or more, and its help."""
    _: KW_ONLY
    digits: str | None = None
    permute: bool = True
    paged: bool = False
    prepare: Callable[[list[str]], list[str]] | None = None

    @cached_property
    def command(self) -> Command:
        rows = re.findall(r"(?m)^ *(\S.*?)  +(.*)", self.options)
        options = [Option(spelling, help) for spelling, help in rows]
        return Command(
            f"git {self.name}",
            "",
            usage=self.usage,
            options=options,
            digits=self.digits,
            permute=self.permute,
        )

    def _attach_values(self, words: list[str]) -> list[str]:
        """So that in `-m --` and `--grep --all` the second word is not taken for what it looks like."""
        takes = {name: how for option in self.command.options for name, how in option.names.items()}
        joined: list[str] = []
        for at, word in enumerate(words):
            last = joined[-1] if joined else ""
            flags = re.fullmatch(r"-([A-Za-z]*)([A-Za-z])", last)
            name = (
                f"-{flags[2]}"
                if flags and all(takes.get(f"-{flag}") == "none" for flag in flags[1])
                else last
            )
            if word.startswith("--") and takes.get(name) == "required":
                joined[-1] += word if flags else f"={word}"
            elif word == "--":
                return joined + words[at:]
            else:
                joined.append(word)
        return joined

    def parse(self, words: list[str]) -> Args:
        words = self._attach_values(words)
        cut = words.index("--") if "--" in words else len(words)
        # Parsing accepts abbreviations, but `--symbolic` is an option of git's own, not `--symbolic-full-name`.
        known = {name for option in self.command.options for name in option.names}
        for name in (word.partition("=")[0] for word in words[:cut] if word.startswith("--")):
            if name not in known and any(other.startswith(name + "-") for other in known):
                raise UsageError(f"unrecognized option '{name}'")
        parsed = self.command.parser.parse(self.prepare(words[:cut]) if self.prepare else words[:cut])
        if "version" in parsed:
            raise UsageError("unrecognized option '--version'")
        return Args(parsed.given, parsed.operands, words[cut + 1 :] if cut < len(words) else None)

    def anywhere(self, main: Callable[[Session, Args], Awaitable[int]]) -> Runner:
        async def run(session: Session, words: list[str]) -> int:
            try:
                args = self.parse(["--help"] if words == ["-h"] else words)
                if "help" not in args:
                    return await main(session, args)
            except UsageError as failure:
                usage = f"usage: git {self.name} {self.usage.splitlines()[0]}"
                advice = f"See 'git {self.name} -h' for the options that are supported."
                raise Refusal(f"{failure}\n{usage}\n{advice}", USAGE_STATUS) from None
            session.print(self.command.help().replace("\n\n\n", "\n\n"), end="")
            return USAGE_STATUS if words == ["-h"] else 0

        return run

    def __call__(self, main: Callable[[Repository, Args], Awaitable[int]]) -> Runner:
        async def in_repository(session: Session, args: Args) -> int:
            repo = await open_repository(session)
            await self.present(session, repo.config, args)
            status = await main(repo, args)
            await repo.objects.flush()
            return status

        return self.anywhere(in_repository)

    async def present(self, session: Session, config: Config, args: Args) -> None:
        """Decide on colour, and start the pager."""
        topic = self.name if self.name in ("status", "branch", "grep") else "diff"
        when = config.choice(f"color.{topic}", config.choice("color.ui", "auto"))
        if given := args.last_of("color", "no-color"):
            when = args.get("color", "always") if given == "color" else "never"
        if when not in ("always", "never", "auto", "true", "false"):
            raise GitError(f"colour must be always, auto or never, not '{when}'")
        wanted = session.on_terminal and session.task.env.get("TERM") != "dumb"
        session.coloured = when == "always" or (when in ("auto", "true") and wanted)
        if self.paged:
            await session.start_pager(config, self.name)
