"""The combined diff of a merge or a conflict: the places where the result differs from every parent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kernel.text import encode
from userland.diff.changes import Change, split_lines
from userland.diff.merge import is_binary
from userland.git.diff.changes import contents
from userland.git.diff.content import starts_function
from userland.git.diff.lines import diff_lines
from userland.git.diff.options import DiffOptions
from userland.git.objects import NULL_ID, Entry
from userland.git.repository import Repository


@dataclass(slots=True)
class _Lost:
    """A line of some parents that the result lacks. Sets of parents are bit masks."""

    text: bytes
    parents: int


class _Combined:
    """Everything is by line of the result, with one more place for what was lost at its end."""

    def __init__(self, result: list[bytes], count: int) -> None:
        self.result = result
        self.count = count
        self.added = [0] * (len(result) + 1)
        self.lost: list[list[_Lost]] = [[] for _ in self.added]

    def take(self, bit: int, parent: list[bytes], changes: list[Change]) -> None:
        for change in changes:
            for at in range(change.new_start, change.new_end):
                self.added[at] |= bit
            lost, position = self.lost[change.new_start], 0
            known, own = {line.text for line in lost}, []
            for text in parent[change.old_start : change.old_end]:
                places = range(position, len(lost)) if text in known else ()
                shared = next((at for at in places if lost[at].text == text), None)
                if shared is None:
                    own.append(_Lost(text, bit))
                else:
                    lost[shared].parents |= bit
                    lost[shared:shared] = own
                    position, own = shared + len(own) + 1, []
            lost += own

    def spans(self, context: int) -> Iterator[tuple[int, int]]:
        """The hunks, less those where the result simply is one parent's version."""
        groups: list[list[int]] = []
        for at in range(len(self.added)):
            if self.added[at] or self.lost[at]:
                if groups and at - self._end(groups[-1][-1]) < context + (at == groups[-1][-1] + 1):
                    groups[-1].append(at)
                else:
                    groups.append([at])
        spans: list[tuple[int, int]] = []
        for group in groups:
            masks = {self.added[at] for at in group} | {
                line.parents for at in group for line in self.lost[at]
            }
            if len(masks - {0}) > 1 or (1 << self.count) - 1 in masks:
                start, end = max(group[0] - context, 0), max(self._end(group[-1]) + context, group[-1] + 1)
                if spans and start <= spans[-1][1]:
                    start = spans.pop()[0]
                spans.append((start, min(end, len(self.added))))
        return iter(spans)

    def _end(self, at: int) -> int:
        """A line that is only preceded by lost ones is itself context."""
        return at + bool(self.added[at])

    def rows(self, start: int, end: int) -> Iterator[tuple[str, bytes]]:
        bits = [1 << number for number in range(self.count)]
        for at in range(start, end):
            for line in self.lost[at]:
                yield "".join("-" if line.parents & bit else " " for bit in bits), line.text
            if at < len(self.result):
                yield "".join("+" if self.added[at] & bit else " " for bit in bits), self.result[at]

    def lengths(self, start: int, end: int) -> list[int]:
        """How many lines each parent has in a stretch, and lastly the result."""
        signs = [signs for signs, _ in self.rows(start, end)]
        kept = [row for row in signs if "-" not in row]
        counts = [
            sum(row[n] == "-" for row in signs) + sum(row[n] == " " for row in kept)
            for n in range(self.count)
        ]
        return [*counts, len(kept)]


async def combined_patch(
    repo: Repository,
    path: str,
    parents: Sequence[Entry | None],
    result: Entry | None,
    options: DiffOptions,
    unstaged: bool = False,
) -> bytes:
    paint = repo.session.paint
    ids = [
        await repo.abbreviate(side.id if side else NULL_ID)
        for side in (*parents, None if unstaged else result)
    ]
    header = [f"diff --cc {repo.quote(path)}", f"index {','.join(ids[:-1])}..{ids[-1]}"]
    modes = [f"{side.mode if side else 0:06o}" for side in (*parents, result)]
    if len(set(modes)) > 1:
        before = ",".join(modes[:-1])
        change = f"mode {before}..{modes[-1]}" if any(parents) else f"new file mode {modes[-1]}"
        header.append(change if result else f"deleted file mode {before}")
    versions = [await contents(repo, side) for side in (*parents, result)]
    if any(map(is_binary, versions)):
        body = b"Binary files differ\n"
    else:
        header.append("--- " + (repo.quote(options.prefixes[0] + path) if any(parents) else "/dev/null"))
        header.append("+++ " + (repo.quote(options.prefixes[1] + path) if result else "/dev/null"))
        combined = _Combined(split_lines(versions[-1]), len(parents))
        for number, lines in enumerate(map(split_lines, versions[:-1])):
            changes = await diff_lines(repo.task, lines, combined.result, options.algorithm, options.key)
            combined.take(1 << number, lines, changes)
        body = b"".join(_hunks(repo, combined, options.context))
        if not body and not unstaged and len(set(modes)) == 1:
            return b""
    return encode("".join(paint("1", line) + "\n" for line in header)) + body


def _hunks(repo: Repository, combined: _Combined, context: int) -> Iterator[bytes]:
    fence, position, starts = "@" * (combined.count + 1), 0, [1] * (combined.count + 1)
    for start, end in combined.spans(context):
        starts = [a + b for a, b in zip(starts, combined.lengths(position, start), strict=True)]
        ranges = [
            f"{first},{length}" for first, length in zip(starts, combined.lengths(start, end), strict=True)
        ]
        title = f"{fence} -{' -'.join(ranges[:-1])} +{ranges[-1]} {fence}"
        function = next(filter(starts_function, reversed(combined.result[:start])), b"")[:40].rstrip()[:-1]
        yield encode(repo.session.paint("36", title)) + (function and b" " + function) + b"\n"
        for signs, text in combined.rows(start, end):
            line = encode(signs) + text.removesuffix(b"\n")
            code = b"31" if "-" in signs else b"32" if "+" in signs else b""
            yield (b"\x1b[%bm%b\x1b[m" % (code, line) if code and repo.session.coloured else line) + b"\n"
        position = start
