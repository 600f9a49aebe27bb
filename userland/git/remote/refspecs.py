"""Refspecs: which refs of one repository go to which of another."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from userland.git.errors import GitError
from userland.git.refs import HEADS, REMOTES, TAGS, is_ref_name, is_valid
from userland.git.tracking import map_ref


@dataclass(frozen=True, slots=True)
class Refspec:
    source: str
    destination: str | None = None
    force: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        bare = text.removeprefix("+")
        source, colon, destination = bare.rpartition(":") if ":" in bare else (bare, "", "")
        stars = source.count("*")
        if stars > 1 or (
            destination and (destination.count("*") != stars or not is_valid(destination.replace("*", "x")))
        ):
            raise GitError(f"invalid refspec '{text}'")
        return cls(source, destination if colon else None, bare != text)

    @property
    def is_pattern(self) -> bool:
        return "*" in self.source

    @property
    def excludes(self) -> bool:
        return self.source.startswith("^")

    def matches(self, name: str) -> bool:
        return map_ref(name, self.source.removeprefix("^"), "") is not None

    def map(self, name: str) -> str | None:
        return map_ref(name, self.source, self.destination or "") or None

    def unmap(self, name: str) -> str | None:
        return map_ref(name, self.destination, self.source) if self.destination else None

    def patterns(self) -> list[str]:
        """What to ask a transport to list, in order to find the source."""
        if self.is_pattern:
            return [self.source.partition("*")[0].rpartition("/")[0] + "/" if "/" in self.source else "refs/"]
        return [] if self.excludes else candidates(self.source or "HEAD")


def candidates(short: str) -> list[str]:
    """The full names that a short one may mean, the likeliest first."""
    if short == "HEAD" or short.startswith("refs/"):
        return [short]
    names = [TAGS + short, HEADS + short]
    return [
        name
        for name in ([f"refs/{short}", *names, REMOTES + short] if "/" in short else names)
        if is_ref_name(name)
    ]


def find_in(names: Collection[str], short: str) -> list[str]:
    return [name for name in candidates(short) if name in names]
