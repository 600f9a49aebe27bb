"""Pathspecs: which files a command's operands mean."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace

from userland.git.errors import GitError
from userland.glob import compile_pattern

_MAGIC = re.compile(r":(?:\(([^)]*)\)|([/!^]*):?)")
_SHORT_MAGIC = {"/": "top", "!": "exclude", "^": "exclude"}


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    """As the user gave it."""
    path: str
    """From the top of the work tree, with no slash at the end."""
    stem: str
    """What every match starts with."""
    wild: Callable[[str], object] | None
    excludes: bool

    def matches(self, path: str) -> bool:
        own = self.path
        if not own or (path.startswith(own) and path[len(own) : len(own) + 1] in "/"):
            return True
        return bool(self.wild and self.wild(path))


def from_top(text: str, prefix: str, top: str) -> str:
    """A path given in the directory `prefix` of the work tree `top`, as a path from there."""
    whole = posixpath.normpath(posixpath.join(top or "/", prefix, text)).rstrip("/")
    if not (whole + "/").startswith(top + "/"):
        raise GitError(f"{text}: '{text}' is outside repository at '{top}'")
    return whole[len(top) + 1 :]


def _parse(text: str, prefix: str, top: str, literal: bool) -> Item:
    if not text:
        raise GitError(
            "empty string is not a valid pathspec. please use . instead if you meant to match all paths"
        )
    magic, rest = {"literal"} if literal else set(), text
    if not literal and (found := _MAGIC.match(text)):
        magic = set(found[1].split(",")) if found[1] else {_SHORT_MAGIC[sign] for sign in found[2] or ""}
        rest = text[found.end() :]
    if unknown := magic - {"top", "exclude", "literal", "glob", "icase"}:
        raise GitError(f"Invalid pathspec magic '{min(unknown)}' in '{text}'")
    path = from_top(rest, "" if "top" in magic else prefix, top)
    stem = path if "literal" in magic else re.split(r"[*?\[\\]", path)[0]
    wild: Callable[[str], object] | None = None
    if "icase" in magic:
        either = [compile_pattern(pattern, ignore_case=True).matches for pattern in (path, path + "/*")]
        stem, wild = "", lambda name: any(matches(name) for matches in either)
    elif stem != path:
        pattern = path + "/*" if rest.endswith("/") else path
        wild = compile_pattern(pattern, pathname="glob" in magic, globstar="glob" in magic).matches
    return Item(text, path, stem, wild, "exclude" in magic)


class Pathspec:
    """With no items it matches everything."""

    def __init__(
        self, texts: Sequence[str] = (), prefix: str = "", top: str = "", literal: bool = False
    ) -> None:
        items = [_parse(text, prefix, top, literal) for text in texts]
        self.items = [item for item in items if not item.excludes]
        self._excluded = [item for item in items if item.excludes]
        if self._excluded and not self.items:
            self.items = [_parse(".", prefix, top, True)]
        # Plain names are looked up, so that `git add $(find .)` is not quadratic.
        self._names = {item.path for item in self.items}
        self._wild = [item for item in self.items if item.wild]
        self._leading = {
            item.stem[: slash.start()] for item in self.items for slash in re.finditer("/", item.stem)
        }
        self.everything = not self._excluded and (not self.items or "" in self._names)

    def __bool__(self) -> bool:
        return bool(self.items)

    def take_literally(self, names: Container[str]) -> None:
        """An item such as `app/[id].tsx` that is among `names` means that file, and no others."""
        self.items = [replace(item, wild=None) if item.path in names else item for item in self.items]
        self._wild = [item for item in self.items if item.wild]

    def _named(self, path: str) -> bool:
        while path and path not in self._names:
            path = path.rpartition("/")[0]
        return path in self._names

    def matches(self, path: str) -> bool:
        return self.everything or (
            (self._named(path) or any(item.matches(path) for item in self._wild))
            and not any(item.matches(path) for item in self._excluded)
        )

    def may_hold(self, directory: str) -> bool:
        """Whether anything inside a directory could match."""
        return (
            self.everything
            or directory in self._leading
            or self._named(directory)
            or any(directory.startswith(item.stem) for item in self._wild)
        )

    def select(self, paths: Iterable[str]) -> list[str]:
        return list(paths if self.everything else filter(self.matches, paths))

    def unmatched(self, paths: Iterable[str]) -> list[Item]:
        known = set(paths)
        return [item for item in self.items if item.path not in known and not any(map(item.matches, known))]


EVERYTHING = Pathspec()
