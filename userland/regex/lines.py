"""Finds the matching lines in a block of bytes, by the cheapest route that the expression and block allow."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from itertools import accumulate, compress, count, pairwise
from operator import not_
from typing import AnyStr

from kernel.text import decode, encode
from userland.regex import analysis
from userland.regex.compiled import Matcher, Regex, compile
from userland.regex.syntax import IGNORE_CASE, LINES, WHOLE, Anchor, Choice, Edge, Syntax, descendants

Span = tuple[int, int]
"""A line's start and end in its block, the terminator included."""

_MAX_NEEDLES = 6
_SAMPLE = 4096


class LineFinder:
    """Every block must end with the terminator."""

    def __init__(
        self, patterns: tuple[str, ...], syntax: Syntax, flags: int, terminator: bytes, by_line: bool = True
    ) -> None:
        self.terminator = terminator
        self._arguments = patterns, syntax, flags | (LINES if by_line and terminator == b"\n" else 0)
        self._whole_lines: frozenset[bytes] | None = None
        self.warnings: list[str] = []
        if syntax is Syntax.FIXED and flags & (WHOLE | IGNORE_CASE) == WHOLE and len(patterns) > 1:
            self._whole_lines = frozenset(map(encode, patterns))
        else:
            self.warnings = self.regex.warnings

    @cached_property
    def regex(self) -> Regex:
        return compile(*self._arguments)

    def count(self, block: bytes) -> int:
        needles, haystack = self._sparse_needles(block)
        if len(needles) == 1 and self._needles_decide:
            return len(self._needle_to_end.findall(haystack))
        if needles:
            return len(self._by_needles(block, needles, haystack))
        if self._scannable(block):
            return len(self._to_end.findall(block))
        return sum(map(bool, self._verdicts(block, block[:-1].split(self.terminator))))

    def select(self, block: bytes, invert: bool = False) -> bytes:
        """The lines that match, or with `invert` the others, as one block."""
        needles, haystack = self._sparse_needles(block)
        if needles:
            spans: Iterable[Span] = self._by_needles(block, needles, haystack)
            if invert:
                edges = [0, *(edge for span in spans for edge in span), len(block)]
                spans = zip(edges[::2], edges[1::2], strict=True)
            return b"".join([block[start:end] for start, end in spans])
        if not invert and self._scannable(block) and not self._dense(block):
            return b"".join([block[start:end] for start, end in self._by_scan(block)])
        lines = block[:-1].split(self.terminator)
        verdicts = self._verdicts(block, lines)
        return self.terminator.join([*compress(lines, map(not_, verdicts) if invert else verdicts), b""])

    def spans(self, block: bytes, invert: bool = False) -> list[Span]:
        if not invert:
            needles, haystack = self._sparse_needles(block)
            if needles:
                return self._by_needles(block, needles, haystack)
            if self._scannable(block):
                return self._by_scan(block)
        lines = block[:-1].split(self.terminator)
        verdicts = self._verdicts(block, lines)
        edges = [0, *accumulate([len(line) + 1 for line in lines])]
        return list(compress(pairwise(edges), map(not_, verdicts) if invert else verdicts))

    def indexes(self, block: bytes) -> list[int]:
        """The places of the matching lines among the block's lines, from 0."""
        needles, haystack = self._sparse_needles(block)
        if not needles:
            return list(compress(count(), self._verdicts(block, block[:-1].split(self.terminator))))
        starts = [start for start, _ in self._by_needles(block, needles, haystack)]
        gaps = zip([0, *starts], starts, strict=False)
        return list(accumulate([block.count(self.terminator, start, end) for start, end in gaps]))

    def parts(self, block: bytes) -> list[bytes] | None:
        """The text of every match in the block, or `None` if the lines must be taken one at a time."""
        regex = self.regex
        if self.terminator != b"\n" or regex.nullable or regex.explosive or len(regex.keeps) > 1:
            return None
        if self._sparse_needles(block)[0]:
            block = self.select(block)
        if matcher := regex.for_bytes(block):
            return _matched(regex, matcher, block)
        return list(map(encode, _matched(regex, regex.text, decode(block))))

    # Looking for strings that every match must hold.

    @cached_property
    def _needles(self) -> list[bytes]:
        if self._whole_lines is not None or self.terminator != b"\n":
            return []
        texts = analysis.required_literals(self.regex.test_tree)
        if len(texts) > _MAX_NEEDLES or any("\n" in text for text in texts):
            return []
        if self.regex.folds:
            return [encode(text.lower()) for text in texts] if all(map(str.isascii, texts)) else []
        return [encode(text) for text in texts]

    @cached_property
    def _needles_decide(self) -> bool:
        """Whether a line that holds a needle matches."""
        parts = analysis.flatten(self.regex.test_tree)
        branches = parts[0].branches if len(parts) == 1 and isinstance(parts[0], Choice) else None
        folds = {getattr(node, "fold", None) for node in descendants(self.regex.test_tree)} - {None}
        return len(folds) == 1 and all(analysis.literal(each) for each in branches or [self.regex.test_tree])

    @cached_property
    def _needle_to_end(self) -> re.Pattern[bytes]:
        return re.compile(re.escape(self._needles[0]) + b".*()")

    def _sparse_needles(self, block: bytes) -> tuple[list[bytes], bytes]:
        """The needles, unless they are in too many lines to be of use, and the text to find them in."""
        needles = self._needles
        if not needles:
            return needles, block
        if len(block) > _SAMPLE:
            sample = block[:_SAMPLE].lower() if self.regex.folds else block[:_SAMPLE]
            if sum(map(sample.count, needles)) * (2 if self._needles_decide else 3) > sample.count(b"\n"):
                return [], block
        return needles, block.lower() if self.regex.folds else block

    def _by_needles(self, block: bytes, needles: list[bytes], haystack: bytes) -> list[Span]:
        spans = []
        find, rfind = haystack.find, haystack.rfind
        for needle in needles:
            end = 0
            while (at := find(needle, end)) >= 0:
                end = find(10, at) + 1
                spans.append((rfind(10, 0, at) + 1, end))
        if len(needles) > 1:
            spans = sorted(set(spans))
        if not spans or self._needles_decide:
            return spans
        lines = [block[start : end - 1] for start, end in spans]
        return list(compress(spans, self._verdicts(b"\n".join(lines) + b"\n", lines)))

    # Running the expression over the whole block.

    @cached_property
    def _anchored(self) -> bool:
        return analysis.flatten(self.regex.test_tree)[:1] == [Anchor(Edge.LINE_START)]

    @cached_property
    def _bytewise(self) -> bool:
        return analysis.bytewise(self.regex.test_tree)

    def _scannable(self, block: bytes) -> bool:
        if self._whole_lines is not None or self.terminator != b"\n":
            return False
        return not self._anchored and not self.regex.explosive and (self._bytewise or block.isascii())

    def _dense(self, block: bytes) -> bool:
        return len(self._to_end.findall(block, 0, _SAMPLE)) * 2 > block.count(b"\n", 0, _SAMPLE)

    @cached_property
    def _to_end(self) -> re.Pattern[bytes]:
        return self.regex.build(self.regex.test_tree, b".*\n", True)

    def _by_scan(self, block: bytes) -> list[Span]:
        rfind = block.rfind
        return [(rfind(10, 0, found.start()) + 1, found.end()) for found in self._to_end.finditer(block)]

    # Running it on each line.

    @cached_property
    def _test_bytes(self) -> Callable[[bytes], object]:
        pattern = self.regex.build(self.regex.test_tree, b"", True)
        return pattern.match if self._anchored else pattern.search

    def _verdicts(self, block: bytes, lines: list[bytes]) -> Iterable[object]:
        if self._whole_lines is not None:
            return map(self._whole_lines.__contains__, lines)
        if not self.regex.explosive and (self._bytewise or block.isascii()):
            return map(self._test_bytes, lines)
        matcher = self.regex.text_test
        texts = decode(block[:-1]).split(decode(self.terminator))
        return map(matcher.match if self._anchored else matcher.search, texts)


def _matched(regex: Regex, matcher: "Matcher[AnyStr]", subject: AnyStr) -> list[AnyStr]:
    if regex.keeps:
        return [subject[match_start(regex, found) : found.end()] for found in matcher.finditer(subject)]
    if isinstance(matcher, re.Pattern) and not regex.groups:
        return matcher.findall(subject)
    return [found[0] for found in matcher.finditer(subject)]


def match_start(regex: Regex, found: re.Match[AnyStr]) -> int:
    """Where the reported part of a match starts, which `\\K` moves."""
    return max(found.start(), *map(found.start, regex.keeps)) if regex.keeps else found.start()


@lru_cache(maxsize=128)
def line_finder(
    patterns: tuple[str, ...], syntax: Syntax, flags: int, terminator: bytes = b"\n"
) -> LineFinder:
    """Raises `RegexError`."""
    return LineFinder(patterns, syntax, flags, terminator)
