"""Parsing a find expression: its operators, and the options that stand among its tests."""

from userland.commands.files.attributes import NANOSECONDS
from userland.commands.files.find.actions import ACTIONS, printer
from userland.commands.files.find.predicates import PREDICATES
from userland.commands.files.find.search import TRUE, Node, Search, joined, negated
from userland.options import CommandError
from userland.printf.quoting import locale_quote
from userland.regex import Syntax

MAX_NESTING = 50
_AND, _OR = ("-a", "-and"), ("-o", "-or")
_NO_EFFECT = ("-noleaf", "-warn", "-nowarn", "-ignore_readdir_race", "-noignore_readdir_race")
_SYNTAXES = {
    **dict.fromkeys(("findutils-default", "emacs"), Syntax.EMACS),
    **dict.fromkeys(("ed", "grep", "sed", "posix-basic", "posix-minimal-basic"), Syntax.BASIC),
    **dict.fromkeys(("egrep", "posix-egrep", "posix-extended"), Syntax.EXTENDED),
    **dict.fromkeys(("awk", "gnu-awk", "posix-awk"), Syntax.AWK),
}


async def compile_expression(search: Search) -> Node:
    parser = _Parser(search)
    nodes = [await parser.sequence(0)] if search.words else []
    if search.words:
        raise CommandError("you have too many ')'")
    if "-delete" in parser.seen:
        if "-prune" in parser.seen and not search.depth_first:
            raise CommandError(
                "The -delete action automatically turns on -depth, but -prune does nothing when -depth is in "
                "effect.  If you want to carry on anyway, just explicitly use the -depth option."
            )
        search.depth_first = True
    if not parser.seen & (ACTIONS.keys() - {"-prune", "-quit"}):
        nodes.append(printer(search.report))
    return joined(nodes, False)


class _Parser:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._words = search.words
        self._previous = ""
        self.seen: set[str] = set()

    def _take(self, *choices: str) -> bool:
        if self._words and self._words[-1] in choices:
            self._previous = self._words.pop()
            return True
        return False

    async def sequence(self, depth: int) -> Node:
        if depth > MAX_NESTING:
            raise CommandError(f"parentheses are nested more than {MAX_NESTING} deep")
        nodes = [await self._alternatives(depth)]
        while self._take(","):
            nodes.append(await self._alternatives(depth))
        return joined(nodes, None)

    async def _alternatives(self, depth: int) -> Node:
        nodes = [await self._conjunction(depth)]
        while self._take(*_OR):
            nodes.append(await self._conjunction(depth))
        return joined(nodes, True)

    async def _conjunction(self, depth: int) -> Node:
        nodes = [await self._operand(depth)]
        while self._take(*_AND) or (self._words and self._words[-1] not in (*_OR, ",", ")")):
            nodes.append(await self._operand(depth))
        return joined([node for node in nodes if node is not TRUE] or [TRUE], False)

    async def _operand(self, depth: int) -> Node:
        inverted = False
        while self._take("!", "-not"):
            inverted = not inverted
        if self._take("("):
            if self._take(")"):
                raise CommandError("invalid expression; empty parentheses are not allowed.")
            node = await self.sequence(depth + 1)
            if not self._take(")"):
                raise CommandError(
                    "invalid expression; I was expecting to find a ')' somewhere but did not see one."
                )
        else:
            node = await self._primary()
        return negated(node) if inverted else node

    async def _primary(self) -> Node:
        if not self._words or self._words[-1] == ")":
            raise CommandError(f"expected an expression after '{self._previous}'")
        word = self._words.pop()
        if word in (*_AND, *_OR, ","):
            raise CommandError(
                f"invalid expression; you have used a binary operator '{word}' with nothing before it."
            )
        if builder := PREDICATES.get(word) or ACTIONS.get(word):
            self.seen.add(word)
            self._previous = word
            return await builder(self._search, word)
        if not word.startswith("-"):
            hint = f"\nfind: possible unquoted pattern after predicate `{self._previous}'?"
            exists = self._previous and await self._search.report.task.fs.try_stat(word)
            raise CommandError(f"paths must precede expression: `{word}'{hint if exists else ''}")
        _set_option(self._search, word)
        return TRUE


def _set_option(search: Search, word: str) -> None:
    if word in ("-maxdepth", "-mindepth"):
        text = search.argument(word)
        if not (text.isascii() and text.isdigit() and len(text) < 11):
            raise CommandError(
                f"Expected a positive decimal integer argument to {word}, but got {locale_quote(text)}"
            )
        setattr(search, f"{word[1:4]}_depth", int(text))
    elif word in ("-depth", "-d"):
        search.depth_first = True
    elif word in ("-xdev", "-mount"):
        search.one_device = search.needs_stats = True
    elif word == "-follow":
        search.follow = "always"
    elif word == "-files0-from":
        search.starts_from = search.argument(word)
    elif word == "-regextype":
        name = search.argument(word)
        if name not in _SYNTAXES:
            valid = ", ".join(map(locale_quote, _SYNTAXES))
            raise CommandError(
                f"Unknown regular expression type {locale_quote(name)}; valid types are {valid}."
            )
        search.syntax = _SYNTAXES[name]
    elif word == "-daystart":
        from userland.dates.zones import zone_for

        task = search.report.task
        zone = zone_for(task.env.get("TZ"))
        today = zone.local(task.kernel.now() // NANOSECONDS)
        search.now = zone.timestamp(today.year, today.month, today.day + 1, 0, 0, 0) * NANOSECONDS
    elif word not in _NO_EFFECT:
        raise CommandError(f"unknown predicate `{word}'")
