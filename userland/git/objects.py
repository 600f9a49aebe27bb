"""The formats of git's objects. An id is forty hexadecimal digits."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha1
from typing import NamedTuple

from kernel.text import decode, encode
from userland.git.errors import GitError

REGULAR, EXECUTABLE, LINK, GITLINK, TREE = 0o100644, 0o100755, 0o120000, 0o160000, 0o040000
NULL_ID = "0" * 40
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
KINDS = ("commit", "tree", "blob", "tag")

is_id = re.compile(r"[0-9a-f]{40}").fullmatch
_TREE_ENTRY = re.compile(rb"([0-7]{5,6}) ([^\0/]+)\0(.{20})", re.DOTALL)
_SIGNATURE = re.compile(r"(.*?) *<([^>]*)>[^0-9]*([0-9]{0,18}) *([-+][0-9]{4})?")
_MODES = {b"%o" % mode: mode for mode in (REGULAR, EXECUTABLE, LINK, GITLINK, TREE)}


class Entry(NamedTuple):
    mode: int
    id: str

    @property
    def kind(self) -> str:
        return "tree" if self.mode == TREE else "commit" if self.mode == GITLINK else "blob"

    @property
    def is_regular(self) -> bool:
        return self.mode in (REGULAR, EXECUTABLE)


Files = dict[str, Entry]
"""A whole tree, flat: each file by its path from the top."""


@dataclass(frozen=True, slots=True)
class Signature:
    name: str
    email: str
    time: int
    zone: str = "+0000"

    @classmethod
    def parse(cls, text: str) -> Signature:
        found = _SIGNATURE.match(text)
        if not found:
            return cls(text, "", 0)
        return cls(found[1], found[2], int(found[3] or 0), found[4] or "+0000")

    @property
    def person(self) -> str:
        return f"{self.name} <{self.email}>"

    @property
    def offset(self) -> int:
        """Seconds east of Greenwich."""
        return int(self.zone[0] + "60") * (int(self.zone[1:3]) * 60 + int(self.zone[3:]))

    def __str__(self) -> str:
        return f"{self.person} {self.time} {self.zone}"


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    tree: str
    parents: tuple[str, ...]
    """As recorded. To walk history, ask `ObjectStore.parents`, which knows where a shallow clone ends."""
    author: Signature
    committer: Signature
    message: str

    @property
    def subject(self) -> str:
        return split_message(self.message)[0]


@dataclass(frozen=True, slots=True)
class Tag:
    target: str
    kind: str
    name: str
    tagger: Signature | None
    message: str


def split_message(message: str) -> tuple[str, str]:
    """The first paragraph on one line, and the rest."""
    first, *rest = re.split(r"\n(?:[ \t\r]*\n)+", re.sub(r"\A(?:[ \t\r]*\n)+", "", message), maxsplit=1)
    return " ".join(line.rstrip() for line in first.rstrip().split("\n")), "".join(rest)


def object_header(kind: str, data: bytes) -> bytes:
    return b"%b %d\0" % (kind.encode(), len(data))


def hash_object(kind: str, data: bytes) -> str:
    digest = sha1(object_header(kind, data))
    digest.update(data)
    return digest.hexdigest()


def canonical_mode(mode: int) -> int:
    kind = mode & 0o170000
    return kind if kind in (LINK, GITLINK, TREE) else EXECUTABLE if mode & 0o100 else REGULAR


def parse_tree(id: str, data: bytes) -> dict[str, Entry]:
    entries = {}
    unread = len(data)
    for mode, name, raw in _TREE_ENTRY.findall(data):
        unread -= len(mode) + len(name) + 22
        entries[decode(name)] = Entry(_MODES.get(mode) or canonical_mode(int(mode, 8)), raw.hex())
    if unread:
        raise GitError(f"tree {id} is malformed")
    return entries


def format_tree(entries: dict[str, Entry]) -> bytes:
    rows = [
        (raw + b"/" if mode == TREE else raw, b"%o %b\0%b" % (mode, raw, bytes.fromhex(id)))
        for name, (mode, id) in entries.items()
        if (raw := encode(name))
    ]
    return b"".join([row for _, row in sorted(rows)])


def _fields(data: bytes) -> tuple[list[tuple[str, str]], str]:
    head, _, message = decode(data).partition("\n\n")
    return [line.partition(" ")[::2] for line in head.split("\n")], message


def parse_commit(id: str, data: bytes) -> Commit:
    pairs, message = _fields(data)
    fields = dict(reversed(pairs))
    parents = tuple(value for name, value in pairs if name == "parent")
    if not all(map(is_id, (fields.get("tree", ""), *parents))):
        raise GitError(f"commit {id} is malformed")
    author, committer = (Signature.parse(fields.get(role, "")) for role in ("author", "committer"))
    return Commit(id, fields["tree"], parents, author, committer, message)


def format_commit(
    tree: str, parents: Iterable[str], author: Signature, committer: Signature, message: str
) -> bytes:
    lines = "".join(f"parent {parent}\n" for parent in parents)
    return encode(f"tree {tree}\n{lines}author {author}\ncommitter {committer}\n\n{message}")


def parse_tag(id: str, data: bytes) -> Tag:
    pairs, message = _fields(data)
    fields = dict(pairs)
    if not is_id(fields.get("object", "")):
        raise GitError(f"tag {id} is malformed")
    tagger = Signature.parse(fields["tagger"]) if "tagger" in fields else None
    return Tag(fields["object"], fields.get("type", ""), fields.get("tag", ""), tagger, message)


def format_tag(tag: Tag) -> bytes:
    return encode(
        f"object {tag.target}\ntype {tag.kind}\ntag {tag.name}\ntagger {tag.tagger}\n\n{tag.message}"
    )
