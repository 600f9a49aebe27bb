"""What a completion found, and how that changes the line or is listed."""

import re
from dataclasses import dataclass, field
from os.path import commonprefix

from userland.printf.quoting import backslash_quote
from userland.screen.rows import visible
from userland.shell.interactive.words import open_quote, unquote
from userland.width import display_width


@dataclass(slots=True)
class Matches:
    typed: str
    """The end of the line before the cursor that the words complete, as it was typed."""
    words: list[str]
    """Those that end in `/` or `=` are not followed by a space."""
    quote: bool = True
    space: bool = True
    notes: dict[str, str] = field(default_factory=dict)

    def _common(self) -> str:
        return commonprefix(self.words)  # noqa: RUF071 - completion does go by characters

    def replacement(self) -> str:
        """What `typed` becomes: the one match, or as much as all have in common."""
        common, stem = self._common(), unquote(self.typed)
        if len(self.words) != 1 and len(common) <= len(stem):
            return self.typed
        # What was typed stays, with its `~` or its variables.
        kept, added = (self.typed, common[len(stem) :]) if common.startswith(stem) else ("", common)
        mark = open_quote(kept)
        if self.quote and added:
            # A backslash that was typed last would escape the one that quotes the next character.
            dangling = mark != "'" and (len(kept) - len(kept.rstrip("\\"))) % 2
            kept, added = kept[: len(kept) - dangling], _quoted(added, mark)
        finished = len(self.words) == 1 and not common.endswith(("/", "="))
        return kept + added + (mark + " " * self.space if finished else "")

    def listing(self, width: int) -> list[str]:
        """Rows of columns, or a word and its note on each."""
        shared = self._common().rfind("/") + 1
        labels = ["".join(map(visible, word[shared:] or word)) for word in self.words]
        column = max(map(display_width, labels)) + 2
        cells = [label + " " * (column - display_width(label)) for label in labels]
        if self.notes:
            notes = (self.notes.get(word, "")[: max(width - column - 1, 0)] for word in self.words)
            return [f"{cell}\x1b[2m{note}\x1b[m" for cell, note in zip(cells, notes, strict=True)]
        rows = -(-len(cells) // max(width // column, 1))
        return ["".join(cells[row::rows]).rstrip() for row in range(rows)]


def _quoted(text: str, mark: str) -> str:
    if mark == "'":
        return text.replace("'", "'\\''")
    if mark == '"':
        return re.sub(r'["$`\\]', r"\\\g<0>", text).replace("!", '"\\!"')
    return backslash_quote(text)
