"""A parsed expression, which compiles itself for each kind of subject when that kind first turns up."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, AnyStr, TypeAlias

from kernel.text import decode, encode
from userland.locale import decode_bytewise
from userland.regex import analysis, rewrite
from userland.regex.emit import Emitter
from userland.regex.posix import PosixParser
from userland.regex.syntax import (
    BYTES,
    CAUTIOUS,
    LINES,
    LONG_LINE,
    MULTILINE,
    TOO_BIG,
    WHOLE,
    WORDS,
    Anchor,
    Backreference,
    Char,
    Edge,
    Node,
    RegexError,
    Repeat,
    Sequence,
    Set,
    Syntax,
    choice,
    descendants,
)

if TYPE_CHECKING:
    from userland.regex.automaton import Automaton
    from userland.regex.guided import Guided
    from userland.regex.perl import PerlParser

Matcher: TypeAlias = "re.Pattern[AnyStr] | Guided[AnyStr]"

_AS_LINE_EDGE = {
    Edge.TEXT_START: Edge.LINE_START,
    Edge.TEXT_END: Edge.LINE_END,
    Edge.FINAL_NEWLINE: Edge.LINE_END,
}


class Regex:
    """Text subjects carry invalid bytes as `surrogateescape` decodes them."""

    def __init__(self, patterns: tuple[str, ...], syntax: Syntax, flags: int) -> None:
        self._patterns = patterns
        self.syntax = syntax
        self.flags = flags
        self.decode = decode_bytewise if flags & BYTES else decode
        """Makes a subject out of bytes."""
        self.groups = 0
        self.names: dict[str, int] = {}
        self.keeps: list[int] = []  # The empty groups that stand for \K.
        self.warnings: list[str] = []
        self.tree = self._wrap(choice([self._parse(pattern) for pattern in patterns] or [Set()]))
        if self.groups and syntax < Syntax.PERL:
            rewrite.forbid_empty_turns(self.tree)
        self._sorted = syntax < Syntax.PERL and rewrite.order_words(self.tree)
        if syntax >= Syntax.PERL or self.groups > 99:
            self.build(self.tree, "", True)  # `re` has limits of its own: report them now.

    def _parse(self, pattern: str) -> Node:
        parser: PerlParser | PosixParser
        if self.flags & BYTES:
            pattern = decode_bytewise(encode(pattern))
        if self.syntax >= Syntax.PERL:
            from userland.regex import perl

            parser = perl.PerlParser(pattern, self.syntax, self.flags, self.groups)
        else:
            parser = PosixParser(pattern, self.syntax, self.flags, self.groups)
        tree = parser.parse()
        self.groups = parser.groups
        self.names |= parser.names
        self.keeps += parser.keeps
        self.warnings += parser.warnings
        return tree

    def _wrap(self, tree: Node) -> Node:
        if self.flags & WHOLE:
            multiline = self.flags & MULTILINE
            start, end = (Edge.LINE_START, Edge.LINE_END) if multiline else (Edge.TEXT_START, Edge.TEXT_END)
            tree = Sequence([Anchor(start), tree, Anchor(end)])
        elif self.flags & WORDS:
            narrow = self.syntax is Syntax.PERL
            tree = Sequence([Anchor(Edge.NO_WORD_BEFORE, narrow), tree, Anchor(Edge.NO_WORD_AFTER, narrow)])
        if self.flags & LINES:
            for node in descendants(tree):
                if isinstance(node, Anchor):
                    node.edge = _AS_LINE_EDGE.get(node.edge, node.edge)
        return tree

    @cached_property
    def nullable(self) -> bool:
        """Whether a match can be empty."""
        return analysis.width(self.tree)[0] == 0

    @cached_property
    def folds(self) -> bool:
        """Whether some literal part ignores case."""
        return any(isinstance(node, Char) and node.fold for node in descendants(self.tree))

    @cached_property
    def names_bytes(self) -> bool:
        """Whether it spells out a byte that is not a character in UTF-8."""
        if all(pattern.isascii() and "\\" not in pattern for pattern in self._patterns):
            return False
        nodes = descendants(self.tree)
        codes = [ord(node.char) for node in nodes if isinstance(node, Char)]
        codes += [high for node in nodes if isinstance(node, Set) for _, high in node.ranges]
        return any(0xDC80 <= code <= 0xDCFF for code in codes)

    @cached_property
    def literal(self) -> str | None:
        """The one string that matches, if the expression is no more than that: use `str` methods then."""
        text = None if self.folds or self.groups else analysis.literal(self.tree)
        return None if text is None or (self.flags & LINES and "\n" in text) else text

    @cached_property
    def required(self) -> str:
        """The longest text that plainly must be in every match: `in` rules a subject out far sooner."""
        runs = groupby(analysis.flatten(self.tree), lambda part: isinstance(part, Char) and not part.fold)
        return max(
            (analysis.literal(Sequence([*run])) or "" for plain, run in runs if plain), key=len, default=""
        )

    @cached_property
    def bytewise(self) -> bool:
        """Whether `binary` is right for every subject, and not only for ASCII."""
        return bool(self.flags & BYTES) or (analysis.bytewise(self.tree) and self.direct)

    @cached_property
    def text(self) -> "Matcher[str]":
        """The matcher for any text."""
        return self._matcher(self.tree, "", False, not self.first_is_longest)

    @cached_property
    def ascii(self) -> "Matcher[str]":
        """The matcher for ASCII text: quicker to compile and to run."""
        return self._matcher(self.tree, "", True, not self.first_is_longest)

    @cached_property
    def binary(self) -> "Matcher[bytes]":
        """The matcher for ASCII bytes, and for all bytes if `bytewise`."""
        return self._matcher(self.tree, b"", True, not self.first_is_longest)

    @cached_property
    def cautious(self) -> "Regex":
        """The same expression, for subjects of `LONG_LINE` or more."""
        scans = any(
            isinstance(node, Backreference) or (isinstance(node, Repeat) and node.most is None)
            for node in descendants(self.tree)
        )
        return compile(self._patterns, self.syntax, self.flags | CAUTIOUS) if scans else self

    def for_text(self, subject: str) -> "Matcher[str]":
        if len(subject) >= LONG_LINE:
            self = self.cautious
        return self.ascii if subject.isascii() else self.text

    def for_bytes(self, subject: bytes) -> "Matcher[bytes] | None":
        """None means that this subject must be decoded and matched as text."""
        return self.binary if self.bytewise or subject.isascii() else None

    def search(self, subject: str, start: int = 0) -> re.Match[str] | None:
        return self.for_text(subject).search(subject, start)

    def test(self, subject: str) -> bool:
        """Whether there is a match. This never pays for finding the longest."""
        if len(subject) >= LONG_LINE:
            self = self.cautious
        return (self.ascii_test if subject.isascii() else self.text_test).search(subject) is not None

    @cached_property
    def text_test(self) -> "Matcher[str]":
        """Its `search` says whether there is a match, and no more than that."""
        return self._matcher(self.test_tree, "", False, False)

    @cached_property
    def ascii_test(self) -> "Matcher[str]":
        return self._matcher(self.test_tree, "", True, False)

    @cached_property
    def test_tree(self) -> Node:
        return rewrite.for_testing(self.tree)

    def matches(self, subject: str) -> Iterator[re.Match[str]]:
        """The matches of a global substitution: unlike in `re`, no empty one touches the one before."""
        previous_end = -1
        for found in self.for_text(subject).finditer(subject):
            if found.end() != previous_end:
                yield found
            previous_end = found.end()

    def build(self, tree: Node, suffix: AnyStr, ascii_only: bool, prefix: str = "") -> re.Pattern[AnyStr]:
        """Compiles a variant of the expression, then `suffix`, whose type is that of the subjects."""
        emitter = Emitter(ascii_only, isinstance(suffix, bytes), self.flags)
        source = prefix + emitter.emit(tree if prefix else rewrite.expose_start(tree))
        try:
            if isinstance(suffix, bytes):
                return re.compile(encode(source) + suffix)
            return re.compile(source + suffix, re.ASCII if ascii_only else 0)
        except re.error as error:
            raise RegexError(error.msg) from error
        except (RecursionError, OverflowError) as error:
            raise RegexError(TOO_BIG) from error

    def _matcher(self, tree: Node, empty: AnyStr, ascii_only: bool, extend: bool) -> "Matcher[AnyStr]":
        first = self.build(tree, empty, ascii_only)
        if not extend and not self.explosive:
            return first
        from userland.regex.guided import Guided

        one_more = r"(?=(?s:.)\Z)" if isinstance(empty, str) else rb"(?=(?s:.)\Z)"
        before_last = self.build(tree, one_more, ascii_only) if extend else None
        return Guided(first, before_last, self._automaton, self.explosive)

    def _automaton_for(self, tree: Node) -> "Automaton | None":
        from userland.regex.automaton import Automaton, Unsupported

        try:
            return Automaton(tree, Emitter(False, False, self.flags))
        except Unsupported:
            return None

    @cached_property
    def _automaton(self) -> "Automaton | None":
        return self._automaton_for(self.tree)

    @property
    def direct(self) -> bool:
        """Whether `re` needs no help with this expression."""
        return self.first_is_longest and not self.explosive

    @cached_property
    def explosive(self) -> bool:
        """Whether a failing search could backtrack for ever, and an automaton can prevent it."""
        loops = map(self._automaton_for, analysis.nested_loops(self.tree))
        return any(loop and loop.ambiguous() for loop in loops) and bool(
            self._automaton and self._automaton.exact
        )

    @cached_property
    def first_is_longest(self) -> bool:
        if self.syntax >= Syntax.PERL or self._sorted or analysis.plainly_longest(self.tree):
            return True
        if self.flags & LINES and analysis.flatten(self.tree)[-1] == Anchor(Edge.LINE_END):
            return True
        # `re` leaves a loop after an empty turn, which the proof does not model.
        loops = [node for node in descendants(self.tree) if isinstance(node, Repeat) and node.most != 1]
        if any(analysis.width(loop.body)[0] == 0 for loop in loops):
            return False
        return self._automaton is not None and self._automaton.first_is_longest()


@lru_cache(maxsize=512)
def compile(pattern: str | tuple[str, ...], syntax: Syntax = Syntax.EXTENDED, flags: int = 0) -> Regex:
    """Parses an expression, or several of which any may match. Raises `RegexError`."""
    return Regex((pattern,) if isinstance(pattern, str) else pattern, syntax, flags)
