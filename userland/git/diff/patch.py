"""One file's patch: git's header, then hunks, marked words or binary data."""

import base64
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace

from kernel.text import encode
from userland.diff.hunks import DELETE, INSERT, KEEP, Hunk, format_unified, plain
from userland.git.diff.content import Compared, compare_contents
from userland.git.diff.lines import diff_lines
from userland.git.diff.options import DiffOptions
from userland.git.objects import NULL_ID
from userland.git.repository import Repository

_COLOURS = {b"@": b"36", DELETE: b"31", INSERT: b"32"}


def coloured(marker: bytes, line: bytes) -> bytes:
    if marker != INSERT:
        return (b"\x1b[%bm" % _COLOURS[marker] if marker in _COLOURS else b"") + line + b"\x1b[m"
    text = line[1:].rstrip()
    pieces = (b"32", line[:1]), (b"32", text), (b"41", line[1 + len(text) :])
    return b"".join(b"\x1b[%bm%b\x1b[m" % piece for piece in pieces if piece[1])


async def format_patch(repo: Repository, compared: Compared, options: DiffOptions) -> bytes:
    change = compared.change
    if change.status == "U":
        return encode(f"* Unmerged path {change.path}\n")
    if change.status == "T":
        halves = replace(change, new=None), replace(change, old=None)
        return b"".join(
            [
                await format_patch(repo, await compare_contents(repo, half, options), options)
                for half in halves
            ]
        )
    prefixes = options.prefixes[::-1] if options.reverse else options.prefixes
    names = repo.quote(prefixes[0] + change.old_path), repo.quote(prefixes[1] + change.path)
    header = [f"diff --git {names[0]} {names[1]}", *await _extended_header(repo, compared, options)]
    labels = names[0] if change.old else "/dev/null", names[1] if change.new else "/dev/null"
    if compared.binary and options.binary:
        body = b"GIT binary patch\n" + _literal(compared.new_data) + _literal(compared.old_data)
    elif compared.binary:
        body = encode(f"Binary files {labels[0]} and {labels[1]} differ\n")
    elif compared.hunks:
        for sign, label in zip(("---", "+++"), labels, strict=True):
            header.append(f"{sign} {label}" + ("\t" if " " in label else ""))
        if options.words:
            body = b"".join([await _marked_words(repo, hunk, options.words) for hunk in compared.hunks])
        else:
            body = b"".join(
                [
                    format_unified(hunk, coloured if repo.session.coloured else plain)
                    for hunk in compared.hunks
                ]
            )
    elif len(header) == 2 and header[1].startswith("index"):
        return b""  # Every difference was ignored.
    else:
        body = b""
    return encode("".join([repo.session.paint("1", line) + "\n" for line in header])) + body


async def _extended_header(repo: Repository, compared: Compared, options: DiffOptions) -> list[str]:
    change = compared.change
    old, new = change.old, change.new
    lines: list[str] = []
    mode = ""
    if old and new and old.mode == new.mode:
        mode = f" {new.mode:06o}"
    elif old and new:
        lines += f"old mode {old.mode:06o}", f"new mode {new.mode:06o}"
    elif side := old or new:
        lines.append(f"{'deleted' if old else 'new'} file mode {side.mode:06o}")
    if change.source and change.similarity >= 0:
        lines.append(f"similarity index {change.similarity}%")
        lines += f"rename from {repo.quote(change.source)}", f"rename to {repo.quote(change.path)}"
    ids = [side.id if side else NULL_ID for side in (old, new)]
    if ids[0] != ids[1]:
        length = 40 if options.full_index or (options.binary and compared.binary) else options.abbrev
        lines.append(
            f"index {await repo.abbreviate(ids[0], length)}..{await repo.abbreviate(ids[1], length)}{mode}"
        )
    return lines


def _literal(data: bytes) -> bytes:
    """Lines of base 85, each after a letter that gives its length."""
    packed = zlib.compress(data, 1)
    pieces = (packed[start : start + 52] for start in range(0, len(packed), 52))
    lines = [
        b"%c%b\n" % (len(piece) + (64 if len(piece) <= 26 else 70), base64.b85encode(piece, pad=True))
        for piece in pieces
    ]
    return b"literal %d\n%b\n" % (len(data), b"".join(lines))


def _blocks(hunk: Hunk) -> Iterator[tuple[bytes, bytes]]:
    """The old and new text of each stretch; for context they are the same."""
    removed = b""
    for marker, lines in hunk.runs:
        text = b"".join(lines).removesuffix(b"\n") + b"\n"
        if marker == KEEP and removed:
            yield removed, b""
        if marker != DELETE:
            yield (text if marker == KEEP else removed), text
        removed = text if marker == DELETE else b""
    if removed:
        yield removed, b""


async def _marked_words(repo: Repository, hunk: Hunk, mode: str) -> bytes:
    colour = repo.session.coloured

    def mark(text: bytes, code: bytes, opening: bytes, closing: bytes) -> bytes:
        form = b"%b" if mode == "color" else opening + b"%b" + closing
        form = b"\x1b[" + code + b"m" + form + b"\x1b[m" if colour else form
        return b"\n".join(line and form % line for line in text.split(b"\n"))

    pieces = [format_unified(hunk, coloured if colour else plain).partition(b"\n")[0] + b"\n"]
    for old, new in _blocks(hunk):
        if not new:
            pieces.append(mark(old, b"31", b"[-", b"-]"))
            continue
        before, after = list(re.finditer(rb"\S+", old)), list(re.finditer(rb"\S+", new))
        position = 0
        for edit in await diff_lines(repo.task, [word[0] for word in before], [word[0] for word in after]):
            gone, come = before[edit.old_start : edit.old_end], after[edit.new_start : edit.new_end]
            start = come[0].start() if come else after[edit.new_start - 1].end() if edit.new_start else 0
            pieces.append(new[position:start])
            position = come[-1].end() if come else start
            pieces.append(mark(old[gone[0].start() : gone[-1].end()] if gone else b"", b"31", b"[-", b"-]"))
            pieces.append(mark(new[start:position], b"32", b"{+", b"+}"))
        pieces.append(new[position:])
    return b"".join(pieces)


def whitespace_errors(compared: Compared) -> Iterator[bytes]:
    """What `--check` says of the added lines."""
    path = encode(compared.change.path)
    for hunk in compared.hunks:
        number = hunk.new_start
        for marker, lines in hunk.runs:
            for line in () if marker == DELETE else lines:
                number += 1
                if marker == KEEP:
                    continue
                if re.match(rb"(?:<{7}|={7}|>{7}|\|{7})\s", line):
                    yield b"%b:%d: leftover conflict marker\n" % (path, number)
                text = line.removesuffix(b"\n")
                faults = [b"trailing whitespace"] * text[-1:].isspace()
                faults += [b"space before tab in indent"] * bool(re.match(rb"\t* +\t", text))
                if faults:
                    yield b"%b:%d: %b.\n+%b\n" % (path, number, b", ".join(faults), text)
    old_blanks, new_blanks = (
        data[len(data.rstrip()) :].count(b"\n") - 1 for data in (compared.old_data, compared.new_data)
    )
    if compared.hunks and new_blanks > max(old_blanks, 0):
        yield b"%b:%d: new blank line at EOF.\n" % (path, len(compared.new) - new_blanks + 1)
