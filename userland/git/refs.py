"""Refs, loose and packed, and their logs."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from stat import S_IFDIR

from userland.git.directory import Directory
from userland.git.errors import GitError
from userland.git.objects import NULL_ID, Signature, is_id
from userland.git.paths import ancestors, in_order
from userland.git.store import ObjectStore

HEADS, TAGS, REMOTES = "refs/heads/", "refs/tags/", "refs/remotes/"
_FORBIDDEN = re.compile(r"[\0- \x7f~^:?*\[\\]|\.\.|@\{|//|(?:\A|/)\.|\.lock(?:/|\Z)|\A/|[/.]\Z|\A@?\Z")
_LOGGED = (HEADS, REMOTES, "refs/notes/", "refs/stash", "HEAD")
_MAX_SYMBOLIC = 5


def is_valid(name: str) -> bool:
    return not _FORBIDDEN.search(name)


def is_ref_name(name: str) -> bool:
    """Only these may be read or written as refs: nothing else in `.git` can be reached that way."""
    return is_valid(name) if name.startswith("refs/") else bool(re.fullmatch("[A-Z_]+", name))


def short_name(name: str) -> str:
    return re.sub(r"\Arefs/(?:heads/|tags/|remotes/)?", "", name)


@dataclass(frozen=True, slots=True)
class LogEntry:
    old: str
    new: str
    who: Signature
    message: str

    def __str__(self) -> str:
        return f"{self.old} {self.new} {self.who}" + (f"\t{self.message}\n" if self.message else "\n")


class Refs:
    def __init__(
        self, directory: Directory, objects: ObjectStore, who: Callable[[], Signature] | None
    ) -> None:
        """`who` signs the logs; without it none are kept."""
        self._directory = directory
        self._objects = objects
        self._who = who
        self._packed: tuple[str, dict[str, str]] = "", {}

    async def _packed_refs(self) -> dict[str, str]:
        text = await self._directory.text("packed-refs")
        if text != self._packed[0]:
            self._packed = (
                text,
                {name: id for id, name in re.findall(r"(?m)^([0-9a-f]{40}) (refs/.+)$", text)},
            )
        return self._packed[1]

    async def _raw(self, name: str) -> str:
        if not is_ref_name(name):
            return ""
        return (await self._directory.text(name)).strip() or (await self._packed_refs()).get(name, "")

    async def target(self, name: str) -> str | None:
        """What a symbolic ref names."""
        raw = await self._raw(name)
        return raw[4:].strip() if raw.startswith("ref:") else None

    async def follow(self, name: str) -> tuple[str, str | None]:
        """The ref that `name` leads to, and its id if it has one."""
        for _ in range(_MAX_SYMBOLIC):
            raw = await self._raw(name)
            if not raw.startswith("ref:"):
                return name, raw[:40] if is_id(raw[:40]) else None
            name = raw[4:].strip()
        return name, None

    async def get(self, name: str) -> str | None:
        return (await self.follow(name))[1]

    async def expand(self, short: str) -> str | None:
        """The full name of an existing ref."""
        for prefix in ("", "refs/", TAGS, HEADS, REMOTES):
            if await self.get(prefix + short):
                return prefix + short
        return f"{REMOTES}{short}/HEAD" if await self.get(f"{REMOTES}{short}/HEAD") else None

    async def all(self, prefix: str = "refs/") -> dict[str, str]:
        """The ids of the refs in a directory such as `refs/tags/`, in order of name."""
        ids = {name: id for name, id in (await self._packed_refs()).items() if name.startswith(prefix)}
        waiting = [prefix]
        while waiting:
            directory = waiting.pop()
            for name, kind in (await self._directory.names(directory[:-1])).items():
                if kind == S_IFDIR:
                    waiting.append(f"{directory}{name}/")
                elif id := await self.get(directory + name):
                    ids[directory + name] = id
        return {name: ids[name] for name in in_order(ids)}

    async def set(
        self, name: str, id: str, reason: str = "", *, expected: str | None = None, follow: bool = True
    ) -> None:
        """Point a ref at `id`. If `expected` is given the ref must hold that, where `NULL_ID` means nothing."""
        await self._objects.flush()
        final, old = await self.follow(name)
        name = final if follow else name
        if not is_ref_name(name):
            raise GitError(f"refusing to update ref with bad name '{name}'")
        if expected is not None and expected != (old or NULL_ID):
            raise GitError(f"cannot lock ref '{name}': is at {old or NULL_ID} but expected {expected}")
        if old is None:
            await self.check_free(name)
        await self._directory.write(name, id + "\n")
        if old != id or name != final:
            await self._record(name, old, id, reason)
        if name == await self.target("HEAD"):
            await self._record("HEAD", old, id, reason)

    async def check_free(self, name: str) -> None:
        """A ref cannot be both a file and a directory."""
        others = [above for above in ancestors(name) if await self._raw(above)]
        if others := others or list(await self.all(name + "/")):
            raise GitError(f"cannot lock ref '{name}': '{others[0]}' exists; cannot create '{name}'")

    async def set_symbolic(self, name: str, target: str, reason: str = "") -> None:
        if not (is_ref_name(name) and is_ref_name(target)):
            raise GitError(f"Refusing to set '{name}' to invalid ref '{target}'")
        old, new = await self.get(name), await self.get(target)
        await self._directory.write(name, f"ref: {target}\n")
        if reason and new:
            await self._record(name, old, new, reason)

    async def delete(self, name: str) -> None:
        if not is_ref_name(name):
            raise GitError(f"refusing to update ref with bad name '{name}'")
        if name in await self._packed_refs():
            line = rf"(?m)^[0-9a-f]{{40}} {re.escape(name)}\n(?:\^.*\n)?"
            await self._directory.write("packed-refs", re.sub(line, "", self._packed[0]))
        await self._directory.remove(name, f"logs/{name}")
        await self._directory.prune(name, keep=2)
        await self._directory.prune(f"logs/{name}", keep=3)

    async def log(self, name: str) -> list[LogEntry]:
        """Newest first."""
        text = await self._directory.text(f"logs/{name}") if is_ref_name(name) else ""
        rows = re.findall(r"(?m)^([0-9a-f]{40}) ([0-9a-f]{40}) ([^\t\n]*)\t?(.*)$", text)
        return [
            LogEntry(old, new, Signature.parse(who), message) for old, new, who, message in reversed(rows)
        ]

    async def replace_log(self, name: str, entries: list[LogEntry]) -> None:
        await self._directory.write(f"logs/{name}", "".join(map(str, reversed(entries))))

    async def _record(self, name: str, old: str | None, new: str, reason: str) -> None:
        if self._who and name.startswith(_LOGGED):
            entry = LogEntry(old or NULL_ID, new, self._who(), " ".join(reason.split()))
            await self._directory.append(f"logs/{name}", str(entry))
