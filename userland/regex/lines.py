"""Finds the matching lines in a block of bytes, by the cheapest route that the expression and block allow."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from itertools import accumulate, chain, compress, count, pairwise, repeat
from operator import call, not_
from typing import AnyStr

from kernel.text import decode, encode
from userland.regex import analysis
from userland.regex.compiled import Matcher, Regex, compile
from userland.regex.leaps import leaping
from userland.regex.probes import Plan, plan_by_sets, plans
from userland.regex.syntax import (
    BYTES,
    CAUTIOUS,
    GREP,
    IGNORE_CASE,
    LINES,
    LONG_LINE,
    SED,
    WHOLE,
    Anchor,
    Char,
    Edge,
    Node,
    Sequence,
    Syntax,
)

Span = tuple[int, int]
"""A line's start and end in its block, the terminator included."""

_SAMPLE = 2048
_TINY = 256
"""In a block of fewer bytes than this, planning would cost more than it saves."""
_SMALL = 4 * _SAMPLE
"""In a block of fewer bytes than this, finding a plain word is quicker than compiling anything."""
_LARGE = 4 * _SMALL
"""From this size on, a plan that translates the block repays its making."""
_is_plain_word = re.compile(r"[\w /:=,@%#<>~!&;'\"-]+", re.ASCII).fullmatch


class LineFinder:
    """Every block must end with the terminator."""

    def __init__(
        self, patterns: tuple[str, ...], syntax: Syntax, flags: int, terminator: bytes, by_line: bool = True
    ) -> None:
        self.terminator = terminator
        self.flags = flags
        self._arguments = patterns, syntax, flags | (LINES if by_line and terminator == b"\n" else 0)
        self._whole_lines: frozenset[bytes] | None = None
        self.warnings: list[str] = []
        self._word = b""
        if syntax is Syntax.FIXED and flags & (WHOLE | IGNORE_CASE) == WHOLE and len(patterns) > 1:
            self._whole_lines = frozenset(map(encode, patterns))
        elif len(patterns) == 1 and not flags & ~BYTES & ~GREP & ~SED and _is_plain_word(patterns[0]):
            self._word = encode(patterns[0])
        else:
            self.warnings = self.regex.warnings
        self._blockwise = self._whole_lines is None and terminator == b"\n"
        self._plans: dict[bool, list[Plan]] = {}
        self._by_sets: dict[bool, Plan | None] = {}

    @cached_property
    def regex(self) -> Regex:
        return compile(*self._arguments)

    @cached_property
    def _cautious(self) -> "LineFinder":
        if self._whole_lines is not None or self.regex.cautious is self.regex:
            return self
        patterns, syntax, flags = self._arguments
        return LineFinder(patterns, syntax, flags | CAUTIOUS, self.terminator, by_line=False)

    def _suited_to(self, block: bytes) -> "LineFinder":
        if len(block) < LONG_LINE or self._cautious is self:
            return self
        return self._cautious if has_long_line(block, self.terminator) else self

    def occurs(self, block: bytes) -> bool:
        if self._word and len(block) < _SMALL:
            return block.find(self._word) >= 0
        self = self._suited_to(block)
        plan = self._plan(block)
        if plan and plan.decisive:
            haystack = plan.haystack(block)
            return any(each.search(haystack) for each in plan.passes)
        if plan and not self._dense(block, plan):
            return bool(self._by_plan(block, plan))
        return any(self._verdicts(block, block[:-1].split(self.terminator)))

    def count(self, block: bytes) -> int:
        self = self._suited_to(block)
        plan = self._plan(block)
        if plan and plan.decisive and len(plan.passes) == 1:
            return len(plan.passes[0].findall(plan.haystack(block)))
        if self._by_line_starts(block, plan) or (plan and not self._dense(block, plan)):
            return self.select(block).count(10)
        if self._on_bytes(block):
            return len(self._to_end.findall(block))
        return sum(map(bool, self._verdicts(block, block[:-1].split(self.terminator))))

    def select(self, block: bytes, invert: bool = False) -> bytes:
        """The lines that match, or with `invert` the others, as one block."""
        if self._word and len(block) < _SMALL and self._blockwise:
            return _gathered(block, _lines_holding(self._word, block), invert)
        self = self._suited_to(block)
        plan = self._plan(block)
        if self._by_line_starts(block, plan):
            return self._select_whole(block, invert)
        if plan and not self._dense(block, plan):
            if len(plan.passes) > 1 or (invert and not plan.decisive):
                return _gathered(block, self._by_plan(block, plan), invert)
            found = _selected(plan.passes[0], plan.haystack(block), block, invert)
            if plan.decisive or not found:
                return found
            return self._select_whole(found, False) if self._anchored_plainly else self._filter(found, False)
        if plan and plan.literal and (invert or len(plan.needles) == 1):
            return _sifted(block, plan.needles, invert)
        if not self._on_bytes(block):
            return self._filter(block, invert)
        if self._starts_plainly:
            return self._select_whole(block, invert)
        if len(self._to_end.findall(block, 0, _SAMPLE)) * 2 > block.count(10, 0, _SAMPLE):
            return self._filter(block, invert)
        return _gathered(block, _lines_of(self._to_end, block), invert)

    def spans(self, block: bytes, invert: bool = False) -> list[Span]:
        self = self._suited_to(block)
        if not invert:
            plan = self._plan(block)
            if self._by_line_starts(block, plan) and self._on_bytes(block):
                return [found.span() for found in self._whole.finditer(b"\n" + block[:-1])]
            if plan and (plan.decisive or not self._dense(block, plan)):
                return self._by_plan(block, plan)
            if self._on_bytes(block):
                return _lines_of(self._to_end, block)
        lines = block[:-1].split(self.terminator)
        verdicts = self._verdicts(block, lines)
        edges = [0, *accumulate([len(line) + 1 for line in lines])]
        return list(compress(pairwise(edges), map(not_, verdicts) if invert else verdicts))

    def sparse_spans(self, block: bytes) -> list[Span] | None:
        """As `spans`, but only if a literal leads to them and they are few."""
        self = self._suited_to(block)
        plan = self._plan(block) if len(block) >= _SMALL else None
        return self._by_plan(block, plan) if plan and not self._dense(block, plan) else None

    def seeker(self, block: bytes) -> Callable[[int], Span | None]:
        """Gives the first matching line from an offset on. The offset is the start of a line."""
        self = self._suited_to(block)
        plan = self._plan(block)
        if self._by_line_starts(block, plan) and self._on_bytes(block):
            line, subject = self._whole.search, b"\n" + block[:-1]
            return lambda offset: found.span() if (found := line(subject, offset)) else None
        if not (plan and plan.decisive and len(plan.passes) == 1):
            spans = self.spans(block)
            return lambda offset: spans[at] if (at := bisect_left(spans, (offset,))) < len(spans) else None
        search, haystack = plan.passes[0].search, plan.haystack(block)

        def seek(offset: int) -> Span | None:
            found = search(haystack, offset)
            return (block.rfind(10, 0, found.start()) + 1, found.end()) if found else None

        return seek

    def indexes(self, block: bytes) -> list[int]:
        """The places of the matching lines among the block's lines, from 0."""
        self = self._suited_to(block)
        plan = self._plan(block)
        if not plan or self._dense(block, plan):
            return list(compress(count(), self._verdicts(block, block[:-1].split(self.terminator))))
        gaps = pairwise([0, *[start for start, _ in self._by_plan(block, plan)]])
        return list(accumulate([block.count(10, start, end) for start, end in gaps]))

    def parts(self, block: bytes) -> list[bytes] | None:
        """The text of every match in the block, or `None` if the lines must be taken one at a time."""
        self = self._suited_to(block)
        regex = self.regex
        if self.terminator != b"\n" or regex.nullable or regex.explosive or len(regex.keeps) > 1:
            return None
        if not regex.direct and analysis.refers_back(regex.tree):
            return None  # The search for a longer match could run to the end of the block.
        matcher = regex.for_bytes(block)
        plan = None if matcher and _is_plain(analysis.flatten(regex.tree)[0]) else self._plan(block)
        if plan and not self._dense(block, plan):
            block = b"".join([block[start:end] for start, end in self._by_plan(block, plan)])
        if matcher and self._leaping:
            return [*filter(None, self._leaping.findall(block))]
        if matcher:
            return _matched(matcher, block, regex)
        return list(map(encode, _matched(regex.text, decode(block), regex)))

    @cached_property
    def _leaping(self) -> re.Pattern[bytes] | None:
        return leaping(self.regex)

    @cached_property
    def screen(self) -> Callable[[bytes], object] | None:
        """A quick test that any text with a matching line passes."""
        candidates = plans(self.regex, False) if self._blockwise else []
        if not candidates or min(map(len, needles := candidates[0].needles)) < 3:
            return None
        searches = [re.compile(re.escape(needle)).search for needle in needles]
        if len(searches) == 1 and not self.regex.folds:
            return searches[0]
        return lambda text: any(map(call, searches, repeat(candidates[0].haystack(text))))

    # Passes that start with a literal.

    def _plan(self, block: bytes) -> Plan | None:
        if not self._blockwise or len(block) < _TINY:
            return None
        narrow = self._bytewise or block.isascii()
        if (candidates := self._plans.get(narrow)) is None:
            candidates = self._plans[narrow] = plans(self.regex, narrow)
        if not candidates and len(block) >= _LARGE and not self._anchored:
            return self._plan_by_sets(block, narrow)
        if len(candidates) < 2 or len(block) < _SMALL:
            return candidates[0] if candidates else None
        return min(candidates, key=lambda plan: plan.cost(block[:_SAMPLE]))

    def _plan_by_sets(self, block: bytes, narrow: bool) -> Plan | None:
        if narrow not in self._by_sets:
            self._by_sets[narrow] = plan_by_sets(self.regex, narrow)
        plan = self._by_sets[narrow]
        return plan if plan and (plan.decisive or not self._dense(block, plan, 0.06)) else None

    def _dense(self, block: bytes, plan: Plan, share: float = 0.4) -> bool:
        """Whether the plan finds so many lines that looking at every line is quicker."""
        if len(block) < _SMALL:
            return False
        sample = plan.haystack(block[:_SAMPLE])
        return sum([len(each.findall(sample)) for each in plan.passes]) > share * sample.count(10)

    def _by_plan(self, block: bytes, plan: Plan) -> list[Span]:
        haystack = plan.haystack(block)
        if len(plan.passes) == 1:
            spans = _lines_of(plan.passes[0], haystack)
        else:
            spans = sorted({span for each in plan.passes for span in _lines_of(each, haystack)})
        if plan.decisive or not spans:
            return spans
        lines = [block[start : end - 1] for start, end in spans]
        return list(compress(spans, self._verdicts(b"\n".join([*lines, b""]), lines)))

    # The whole expression over the whole block.

    @cached_property
    def _first(self) -> Node | None:
        return next(iter(analysis.flatten(self.regex.test_tree)), None)

    @cached_property
    def _anchored(self) -> bool:
        return self._blockwise and self._first == Anchor(Edge.LINE_START)

    @cached_property
    def _anchored_plainly(self) -> bool:
        return self._anchored and not self.regex.explosive

    @cached_property
    def _after_anchor(self) -> list[Node]:
        """Back-references keep their groups, and then the tree cannot be taken apart."""
        tree = self.regex.test_tree
        return tree.items[1:] if isinstance(tree, Sequence) and tree.items[:1] == [self._first] else [tree]

    @cached_property
    def _starts_lines_plainly(self) -> bool:
        return any(map(_is_plain, self._after_anchor[:1]))

    def _by_line_starts(self, block: bytes, plan: Plan | None) -> bool:
        """Whether to try the expression after every newline, which costs little if a literal comes first."""
        if not self._anchored_plainly:
            return False
        if plan is None or self._starts_lines_plainly:
            return self._on_bytes(block) or plan is None or self._dense(block, plan, 0.15)
        if len(block) < _SMALL:
            return not plan.decisive and self._on_bytes(block)
        return self._dense(block, plan, 0.15)

    @cached_property
    def _starts_plainly(self) -> bool:
        return _is_plain(self._first)

    @cached_property
    def _bytewise(self) -> bool:
        test = analysis.on_bytes if self._anchored else analysis.bytewise
        return bool(self.flags & BYTES) or test(self.regex.test_tree)

    def _on_bytes(self, block: bytes) -> bool:
        return self._blockwise and not self.regex.explosive and (self._bytewise or block.isascii())

    @cached_property
    def _to_end(self) -> re.Pattern[bytes]:
        return self.regex.build(self.regex.test_tree, b".*\n", True)

    def _build_whole(self, rest: AnyStr) -> re.Pattern[AnyStr]:
        """Matches a whole line with the newline before it, which `re` finds far sooner than it finds `^`."""
        tree = Sequence(self._after_anchor) if self._anchored else self.regex.test_tree
        return self.regex.build(tree, rest, isinstance(rest, bytes), "\n" if self._anchored else "\n.*")

    @cached_property
    def _whole(self) -> re.Pattern[bytes]:
        return self._build_whole(b".*")

    @cached_property
    def _whole_text(self) -> re.Pattern[str]:
        return self._build_whole(".*")

    def _select_whole(self, block: bytes, invert: bool) -> bytes:
        subject = b"\n" + block[:-1]
        if self._on_bytes(block):
            lines = _matches_or_rest(self._whole, subject, invert)
        else:
            lines = encode(_matches_or_rest(self._whole_text, decode(subject), invert))
        return lines and lines[1:] + b"\n"

    # The expression on each line.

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
        texts = self.regex.decode(block[:-1]).split(decode(self.terminator))
        return map(matcher.match if self._anchored else matcher.search, texts)

    def _filter(self, block: bytes, invert: bool) -> bytes:
        lines = block[:-1].split(self.terminator)
        verdicts = self._verdicts(block, lines)
        return self.terminator.join([*compress(lines, map(not_, verdicts) if invert else verdicts), b""])


def _is_plain(node: Node | None) -> bool:
    return isinstance(node, Char) and not node.fold


def has_long_line(block: bytes, terminator: bytes = b"\n") -> bool:
    """Never true without a line of `LONG_LINE` bytes, and always true with one of twice that."""
    starts = range(0, len(block) - LONG_LINE + 1, LONG_LINE)
    return any(block.find(terminator, start, start + LONG_LINE) < 0 for start in starts)


def _sifted(block: bytes, needles: list[bytes], invert: bool) -> bytes:
    """`in` is several times as quick on text as on bytes, and Latin-1 makes text at the cost of a copy."""
    lines = block.decode("latin-1").split("\n")[:-1]
    for needle in [each.decode("latin-1") for each in needles]:
        lines = [it for it in lines if needle not in it] if invert else [it for it in lines if needle in it]
    return "\n".join([*lines, ""]).encode("latin-1")


def _matches_or_rest(pattern: re.Pattern[AnyStr], subject: AnyStr, rest: bool) -> AnyStr:
    return pattern.sub(subject[:0], subject) if rest else subject[:0].join(_matched(pattern, subject))


def _selected(probe: re.Pattern[bytes], haystack: bytes, block: bytes, invert: bool) -> bytes:
    """The lines that a plan's pass finds in the haystack, which is laid out as the block is."""
    if probe.groups > 1 or haystack is not block:
        return _gathered(block, _lines_of(probe, haystack), invert)
    pieces = probe.split(block)
    if invert:
        return b"".join([gap[: gap.rfind(10) + 1] for gap in pieces[::2]])
    pieces[::2] = [gap[gap.rfind(10) + 1 :] for gap in pieces[::2]]
    return b"".join(pieces)


def _gathered(block: bytes, spans: Iterable[Span], invert: bool) -> bytes:
    if invert:
        edges = [0, *chain.from_iterable(spans), len(block)]
        spans = zip(edges[::2], edges[1::2], strict=True)
    return b"".join([block[start:end] for start, end in spans])


def _lines_holding(word: bytes, block: bytes) -> list[Span]:
    spans, end = [], 0
    while (found := block.find(word, end)) >= 0:
        end = block.index(10, found) + 1
        spans.append((block.rfind(10, 0, found) + 1, end))
    return spans


def _lines_of(pattern: re.Pattern[bytes], block: bytes) -> list[Span]:
    return [(block.rfind(10, 0, found.start()) + 1, found.end()) for found in pattern.finditer(block)]


def _matched(matcher: "Matcher[AnyStr]", subject: AnyStr, regex: Regex | None = None) -> list[AnyStr]:
    if regex and regex.keeps:
        return [subject[match_start(regex, found) : found.end()] for found in matcher.finditer(subject)]
    if isinstance(matcher, re.Pattern) and not matcher.groups:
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
