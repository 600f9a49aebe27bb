"""Writes the changes between two files in the normal, context, unified, ed and RCS formats."""

from collections.abc import Iterator
from dataclasses import dataclass

from kernel.text import decode
from userland.commands.search.diff.options import Settings
from userland.diff.changes import Change
from userland.diff.hunks import (
    DELETE,
    INSERT,
    Paint,
    format_context,
    format_unified,
    line_range,
    make_hunks,
    plain,
    prefixed,
)

_COLOURS = {DELETE: b"31", INSERT: b"32", b"@": b"36", b"header": b"1"}
_HEADING_LENGTH = 40


@dataclass(frozen=True, slots=True)
class Comparison:
    settings: Settings
    old: list[bytes]
    new: list[bytes]
    changes: list[Change]

    def is_trivial(self, change: Change) -> bool:
        if self.settings.ignored is None and "ignore-blank-lines" not in self.settings.args:
            return False
        lines = self.old[change.old_start : change.old_end] + self.new[change.new_start : change.new_end]
        return all(map(self.settings.is_trivial, lines))

    @property
    def real_changes(self) -> list[Change]:
        return [change for change in self.changes if not self.is_trivial(change)]

    def stretches(self) -> Iterator[tuple[bool, Change]]:
        """Both files from end to end, as changes and as the common runs between them."""
        old = new = 0
        for change in self.real_changes:
            yield False, Change(old, change.old_start, new, change.new_start)
            yield True, change
            old, new = change.old_end, change.new_end
        yield False, Change(old, len(self.old), new, len(self.new))


def painter(settings: Settings) -> Paint:
    expand, bare = "expand-tabs" in settings.args, "suppress-blank-empty" in settings.args
    if not (settings.colour or expand or bare):
        return plain
    margin = 1 if settings.style == "unified" and "initial-tab" not in settings.args else 2

    def paint(marker: bytes, line: bytes) -> bytes:
        if expand and marker not in (b"@", b"header"):
            line = line[:margin] + line[margin:].expandtabs(settings.tab_size)
        if bare and len(line) <= margin:
            line = line.rstrip()
        return (
            b"\33[%bm%b\33[0m" % (_COLOURS[marker], line) if settings.colour and marker in _COLOURS else line
        )

    return paint


def _letter(change: Change) -> bytes:
    return (
        b"a" if change.old_start == change.old_end else b"d" if change.new_start == change.new_end else b"c"
    )


def normal(comparison: Comparison) -> Iterator[bytes]:
    paint = painter(comparison.settings)
    gap = b"\t" if "initial-tab" in comparison.settings.args else b" "
    for change in comparison.real_changes:
        letter = _letter(change)
        header = (
            line_range(change.old_start, change.old_end)
            + letter
            + line_range(change.new_start, change.new_end)
        )
        yield b"%b\n%b%b%b" % (
            paint(b"@", header),
            prefixed(b"<" + gap, comparison.old[change.old_start : change.old_end], paint, DELETE),
            b"---\n" * (letter == b"c"),
            prefixed(b">" + gap, comparison.new[change.new_start : change.new_end], paint, INSERT),
        )


def with_context(comparison: Comparison) -> Iterator[bytes]:
    settings, old = comparison.settings, comparison.old
    paint, tab = painter(settings), b"\t" * ("initial-tab" in settings.args)
    heading, searched = b"", 0
    for hunk in make_hunks(old, comparison.new, comparison.changes, settings.context, comparison.is_trivial):
        if function := settings.function:
            earlier = (line.removesuffix(b"\n") for line in reversed(old[searched : hunk.old_start]))
            heading = next((line for line in earlier if function.test(decode(line))), heading)
            hunk.heading, searched = heading.lstrip()[:_HEADING_LENGTH].rstrip(), hunk.old_start
        yield (
            format_unified(hunk, paint, tab)
            if settings.style == "unified"
            else format_context(hunk, paint, tab or b" ")
        )


def ed(comparison: Comparison) -> Iterator[bytes]:
    for change in reversed(comparison.real_changes):
        yield line_range(change.old_start, change.old_end) + _letter(change) + b"\n"
        inserting = True
        for line in comparison.new[change.new_start : change.new_end]:
            # A lone dot would end the text, so it goes in doubled and is then edited.
            yield b"a\n" * (not inserting) + (b"..\n.\ns/.//\n" if line == b".\n" else line)
            inserting = line != b".\n"
        if inserting and change.new_start < change.new_end:
            yield b".\n"


def rcs(comparison: Comparison) -> Iterator[bytes]:
    for change in comparison.real_changes:
        if removed := change.old_end - change.old_start:
            yield b"d%d %d\n" % (change.old_start + 1, removed)
        if added := comparison.new[change.new_start : change.new_end]:
            yield b"a%d %d\n%b" % (change.old_end, len(added), b"".join(added))
