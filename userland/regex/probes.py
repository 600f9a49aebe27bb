"""Plans the search of a block as passes that each start with a literal.

`re` runs through text twenty times faster when a pattern starts with a literal than when it does not. So an
expression is cut at one of its literals: what follows is matched after it, and what precedes it is checked by
a look-behind as far as its width is fixed.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from kernel.text import encode
from userland.regex.alphabet import BEYOND_ASCII, narrowed
from userland.regex.analysis import flatten, on_bytes
from userland.regex.classes import case_variants
from userland.regex.compiled import Regex
from userland.regex.syntax import (
    Anchor,
    Backreference,
    Char,
    Choice,
    Node,
    Repeat,
    Sequence,
    Set,
    Special,
    descendants,
)

_MAX_PASSES = 8
_MAX_PLANS = 6
_MAX_PARTS = 200


@dataclass(slots=True)
class _Cut:
    before: list[Node]
    literal: str
    after: list[Node]
    exact: bool = True
    """The three parts are the whole expression."""


class Plan:
    """Passes that between them find every matching line. Each match runs to the end of its line."""

    def __init__(self, regex: Regex, cuts: list[_Cut], ascii_subject: bool, table: bytes = b"") -> None:
        self._regex, self._table = regex, table
        self.needles = [encode(cut.literal) for cut in cuts]
        self.decisive = True
        """Whether every line that a pass finds does match."""
        self.literal = not (regex.folds or table) and all(
            cut.exact and not (cut.before or cut.after) for cut in cuts
        )
        """Whether a line matches just when it holds one of the needles."""
        self._trees = [self._probe(cut, ascii_subject) for cut in cuts]

    def _probe(self, cut: _Cut, ascii_subject: bool) -> Node:
        def usable(part: Node) -> bool:
            return ascii_subject or on_bytes(part)

        behind: list[Node] = []
        for part in reversed(cut.before):
            if not (usable(part) and _has_fixed_size(part)):
                break
            behind.insert(0, part)
        ahead = next((at for at, part in enumerate(cut.after) if not usable(part)), len(cut.after))
        self.decisive &= cut.exact and len(behind) == len(cut.before) and ahead == len(cut.after)
        literal: list[Node] = [Char(char) for char in cut.literal]
        check: list[Node] = [Special(Sequence(behind + literal), "<=")] if behind else []
        return Sequence(literal + check + cut.after[:ahead])

    def haystack(self, block: bytes) -> bytes:
        """What the passes search, which is laid out as the block is."""
        return block.translate(self._table) if self._table else block.lower() if self._regex.folds else block

    @cached_property
    def passes(self) -> list[re.Pattern[bytes]]:
        """The first group of each is all of its match."""
        return [self._regex.build(tree, b".*\n)", True, "(") for tree in self._trees]

    def cost(self, sample: bytes) -> float:
        """Roughly, in nanoseconds, what the passes spend on this text."""
        sample = self.haystack(sample)
        return sum(
            len(sample) / 3 + 8 * sample.count(each[0]) + 60 * sample.count(each) for each in self.needles
        )


def _has_fixed_size(part: Node) -> bool:
    if isinstance(part, Repeat):
        return part.least == part.most and _has_fixed_size(part.body)
    return isinstance(part, Set | Anchor) or (isinstance(part, Char) and part.char.isascii())


def _is_plain(part: Node) -> bool:
    """Whether the part matches one spelling in the searched text, which has its ASCII lowered if case folds."""
    if not isinstance(part, Char) or part.char == "\n":
        return False
    return not part.fold or part.char.isascii() or len(case_variants(part.char)) == 1


def _cuts(before: list[Node], parts: list[Node], after: list[Node], exact: bool = True) -> list[list[_Cut]]:
    """The ways of cutting somewhere in `parts`, those with the longest literals first."""
    ways: list[list[_Cut]] = []
    for at, part in enumerate(parts[:_MAX_PARTS]):
        left, right = before + parts[:at], parts[at + 1 :] + after
        if _is_plain(part) and not (at and _is_plain(parts[at - 1])):
            length = next((n for n, each in enumerate(right) if not _is_plain(each)), len(right))
            run = [each for each in (part, *right[:length]) if isinstance(each, Char)]
            text = "".join([each.char.lower() if each.fold else each.char for each in run])
            ways.append([_Cut(left, text, right[length:], exact)])
        elif isinstance(part, Char) and not _is_plain(part) and part.char != "\n":
            ways.append([_Cut(left, variant, right, exact) for variant in sorted(case_variants(part.char))])
        elif isinstance(part, Repeat) and part.least:
            ways += _cuts([], flatten(part.body), [], exact=False)[:1]
        elif isinstance(part, Choice) and len(part.branches) <= _MAX_PASSES:
            options = [_cuts(left, flatten(branch), right, exact) for branch in part.branches]
            if all(options):
                ways.append([cut for option in options for cut in option[0]])
    ways = [way for way in ways if len(way) <= _MAX_PASSES]
    return sorted(ways, key=lambda way: -min(len(encode(cut.literal)) for cut in way) / len(way) ** 0.5)


def plans(regex: Regex, ascii_subject: bool) -> list[Plan]:
    """The likeliest first."""
    nodes = descendants(regex.test_tree)
    ways = _cuts([], flatten(regex.test_tree), [])[:_MAX_PLANS]
    folding = {node.fold for node in nodes if isinstance(node, Char)}
    if len(folding) > 1:
        return []
    entangled = any(isinstance(node, Backreference | Special) for node in nodes)
    cased = regex.folds and any(
        isinstance(node, Set) and not node.fold and _minds_case(node) for node in nodes
    )
    if entangled or cased or regex.explosive:
        ways = [[_Cut([], cut.literal, [], exact=False) for cut in way] for way in ways]
    result = [Plan(regex, way, ascii_subject) for way in ways]
    return sorted(result, key=lambda plan: not (plan.decisive and min(map(len, plan.needles)) > 2))


def plan_by_sets(regex: Regex, ascii_subject: bool) -> Plan | None:
    """For an expression with no literal. Lines that are not ASCII are often few, and then each gets a look."""
    found = None if regex.explosive else narrowed(regex, ascii_subject)
    ways = _cuts([], flatten(found[0]), []) if found else []
    others = [] if ascii_subject else [_Cut([], BEYOND_ASCII, [], exact=False)]
    return Plan(regex, ways[0] + others, True, found[1]) if found and ways else None


def _minds_case(node: Set) -> bool:
    return any(high >= ord("A") for _, high in node.ranges) or not {"word", "space"} >= set(node.classes)
