"""Three-way merge of lines, with the conflicts and the markers that git gives."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from kernel.text import encode
from userland.diff.changes import Change, find_changes, split_lines

Lines = Sequence[bytes]
Differ = Callable[[Lines, Lines], list[Change]]
Style = Literal["merge", "diff3", "zdiff3"]
Favour = Literal["", "ours", "theirs", "union"]

MARKER_SIZE = 7
# Two conflicts with no more than this many lines between them read better as one.
_NEAR = 3


class Merged(NamedTuple):
    data: bytes
    conflicts: int


@dataclass(slots=True)
class _Region:
    """A stretch of the result. Only in a conflict are `base` and `theirs` of use."""

    kind: Literal["common", "taken", "conflict"]
    ours: Lines
    base: Lines = ()
    theirs: Lines = ()


def is_binary(data: bytes) -> bool:
    """Git's test. Such data cannot be merged by lines."""
    return data.find(b"\0", 0, 8000) >= 0


def _whole_changes(old: Lines, new: Lines) -> list[Change]:
    return find_changes(old, new, horizon=len(old) + len(new))


def merge_texts(
    base: bytes,
    ours: bytes,
    theirs: bytes,
    labels: tuple[str, str, str] = ("base", "ours", "theirs"),
    *,
    style: Style = "merge",
    favour: Favour = "",
    marker_size: int = MARKER_SIZE,
    differ: Differ = _whole_changes,
) -> Merged:
    """Both sides' changes to `base`. Where they collide, `favour` decides, or else markers are left."""
    if base == ours or ours == theirs:
        return Merged(theirs, 0)
    if base == theirs:
        return Merged(ours, 0)
    regions = list(_regions(split_lines(base), split_lines(ours), split_lines(theirs), differ))
    if style == "merge":
        regions = _join_near([part for region in regions for part in _refine(region, differ)])
    elif style == "zdiff3":
        regions = [part for region in regions for part in _trim(region)]
    newline = (
        b"\r\n" if _uses_crlf(base) and _uses_crlf(ours or base) and _uses_crlf(theirs or base) else b"\n"
    )

    def marker(sign: bytes, label: str = "") -> bytes:
        return sign * marker_size + (b" " + encode(label) if label else b"") + newline

    def ended(lines: Lines) -> Lines:
        return [*lines, newline] if lines and not lines[-1].endswith(b"\n") else lines

    output: list[bytes] = []
    conflicts = 0
    for region in regions:
        if region.kind != "conflict" or favour == "ours":
            output += region.ours
        elif favour:
            output += [*ended(region.ours), *region.theirs] if favour == "union" else region.theirs
        else:
            conflicts += 1
            output += marker(b"<", labels[1]), *ended(region.ours)
            if style != "merge":
                output += marker(b"|", labels[0]), *ended(region.base)
            output += marker(b"="), *ended(region.theirs), marker(b">", labels[2])
    return Merged(b"".join(output), conflicts)


def _uses_crlf(data: bytes) -> bool:
    return data[: data.find(b"\n") + 1].endswith(b"\r\n")


def _regions(base: Lines, ours: Lines, theirs: Lines, differ: Differ) -> Iterator[_Region]:
    """Changes that overlap or touch in `base` form one region."""
    sides = ours, theirs
    changes = [(change, side) for side in (0, 1) for change in differ(base, sides[side])]
    changes.sort(key=lambda pair: pair[0].old_start)
    growth = [0, 0]
    position = at = 0
    while at < len(changes):
        start = end = changes[at][0].old_start
        before, touched = growth.copy(), set()
        while at < len(changes) and changes[at][0].old_start <= end:
            change, side = changes[at]
            end = max(end, change.old_end)
            growth[side] = change.new_end - change.old_end
            touched.add(side)
            at += 1
        mine, other = (sides[side][start + before[side] : end + growth[side]] for side in (0, 1))
        yield _Region("common", base[position:start])
        if len(touched) == 1:
            yield _Region("taken", mine if 0 in touched else other)
        elif mine == other:
            yield _Region("common", mine)
        else:
            yield _Region("conflict", mine, base[start:end], other)
        position = end
    yield _Region("common", base[position:])


def _refine(region: _Region, differ: Differ) -> Iterator[_Region]:
    """Takes the lines that both sides have out of a conflict."""
    ours, theirs = region.ours, region.theirs
    if not (ours and theirs):
        yield region
        return
    position = 0
    for change in differ(ours, theirs):
        yield _Region("common", ours[position : change.old_start])
        position = change.old_end
        yield _Region(
            "conflict", ours[change.old_start : position], theirs=theirs[change.new_start : change.new_end]
        )
    yield _Region("common", ours[position:])


def _trim(region: _Region) -> Iterator[_Region]:
    """Takes the lines that both sides start or end with out of a conflict."""
    ours, theirs = region.ours, region.theirs
    shorter = min(len(ours), len(theirs))
    head = next((at for at in range(shorter) if ours[at] != theirs[at]), shorter)
    tail = next((at for at in range(shorter - head) if ours[-1 - at] != theirs[-1 - at]), shorter - head)
    yield _Region("common", ours[:head])
    yield _Region(region.kind, ours[head : len(ours) - tail], region.base, theirs[head : len(theirs) - tail])
    yield _Region("common", ours[len(ours) - tail :])


def _join_near(regions: list[_Region]) -> list[_Region]:
    joined: list[_Region] = []
    between: list[bytes] = []
    for region in regions:
        if region.kind == "common":
            between += region.ours
            continue
        if joined and joined[-1].kind == region.kind == "conflict" and len(between) <= _NEAR:
            last = joined[-1]
            last.ours = [*last.ours, *between, *region.ours]
            last.theirs = [*last.theirs, *between, *region.theirs]
        else:
            joined += _Region("common", between), region
        between = []
    return [*joined, _Region("common", between)]
