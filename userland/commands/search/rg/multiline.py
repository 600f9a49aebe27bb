"""rg -U: matches that may span lines."""

from itertools import accumulate, pairwise

from kernel.text import decode, encode
from userland.regex import MULTILINE, Syntax
from userland.regex.lines import LineFinder, Span


class MultilineFinder(LineFinder):
    """Takes a whole file as one block. A span is a run of lines that matches touch."""

    def __init__(self, patterns: tuple[str, ...], syntax: Syntax, flags: int) -> None:
        super().__init__(patterns, syntax, flags | MULTILINE, b"\n", by_line=False)

    def count(self, block: bytes) -> int:
        return len(self._matches(decode(block)))

    def occurs(self, block: bytes) -> bool:
        return self.count(block) > 0

    def _matches(self, text: str) -> list[Span]:
        return [found.span() for found in self.regex.matches(text) if found.start() < len(text)]

    def spans(self, block: bytes, invert: bool = False) -> list[Span]:
        text = decode(block)
        edges = [0]
        for start, end in self._matches(text):
            first, last = text.rfind("\n", 0, start) + 1, text.index("\n", max(start, end - 1)) + 1
            if first <= edges[-1] and len(edges) > 1:
                edges[-1] = last
            else:
                edges += first, last
        edges = [0, *accumulate(len(encode(text[start:end])) for start, end in pairwise(edges)), len(block)]
        if not invert:
            return list(pairwise(edges))[1::2]
        gaps = [(start, block[start:end].split(b"\n")[:-1]) for start, end in list(pairwise(edges))[::2]]
        return [
            span
            for start, lines in gaps
            for span in pairwise(accumulate((len(line) + 1 for line in lines), initial=start))
        ]
