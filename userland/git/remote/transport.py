"""What every way of reaching another repository provides."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from userland.git.objects import NULL_ID, Commit

WHOLE_HISTORY = 2**31 - 1
"""The depth that `--unshallow` asks for."""
PROGRESS_VARIABLE = "PINION_GIT_PROGRESS"
"""While it is set, progress and countdowns are drawn as on a terminal."""
PUSHED = "update by push"
"""What a push writes in the log of a remote-tracking ref."""


@dataclass(slots=True)
class Listing:
    refs: dict[str, str] = field(default_factory=dict)
    """Ids by full name. It may hold `HEAD`."""
    peeled: dict[str, str] = field(default_factory=dict)
    """What annotated tags lead to, where that is known."""
    head: str | None = None
    """The default branch's full name."""


@dataclass(slots=True)
class Update:
    """One ref of a push. `NULL_ID` stands for a ref that is absent."""

    source: str
    """A local ref's full name, or a revision as the user wrote it. Empty for a deletion."""
    name: str
    old: str
    new: str
    force: bool = False
    lease: str | None = None
    """What the ref must still hold, for `--force-with-lease`."""
    forced: bool = False
    """It is not a fast-forward."""
    rejection: str = ""
    by_remote: bool = False

    @property
    def pending(self) -> bool:
        return not self.rejection and self.old != self.new

    @property
    def deletes(self) -> bool:
        return self.new == NULL_ID

    def refuse(self, reason: str) -> None:
        self.rejection, self.by_remote = reason, True


class Transport(Protocol):
    """Belongs to one local repository and one command."""

    async def list_refs(self, patterns: Sequence[str], pushing: bool = False) -> Listing:
        """At least the refs with these names, and those below a pattern that ends in a slash."""

    async def fetch(self, wanted: Sequence[str], spare: Sequence[str], depth: int | None) -> None:
        """Get these tips with their history. Where requests are rationed, `spare` ones may be left out."""

    async def supply(self, ids: list[str], kind: str) -> None:
        """Get single objects that a lazy clone lacks."""

    async def holds(self, commit: str) -> bool:
        """Whether the other side is known to have a commit."""

    async def push(self, updates: Sequence[Update], commits: Sequence[Commit], atomic: bool) -> None:
        """Send `commits`, which come parents first, and move the refs. Refusals are noted in `updates`."""
