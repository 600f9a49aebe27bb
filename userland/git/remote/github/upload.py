"""Recreates local commits and tags on GitHub: blobs, then a tree, then the commit. No ref moves here."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from kernel.text import encode
from userland.git.errors import GitError
from userland.git.objects import EMPTY_TREE, GITLINK, TREE, Commit, Entry, Files
from userland.git.paths import directories_of
from userland.git.remote.github.api import Api, ApiError, id_of
from userland.git.remote.github.rebuild import Rebuilder, commit_json, tag_json
from userland.git.repository import Repository
from userland.git.trees import differing_files

Row = dict[str, str | None]

_MAX_INLINE = 1 << 20
_MAX_ROWS, _MAX_REQUEST = 150, 3 << 20
"""GitHub gives a request ten seconds, so a large change is built up through several trees."""
WORKFLOWS = ".github/workflows/"


def _as_text(data: bytes) -> str | None:
    try:
        return data.decode() if b"\0" not in data and len(data) <= _MAX_INLINE else None
    except UnicodeDecodeError:
        return None


def _readable(text: str) -> str:
    """JSON cannot carry bytes that are not UTF-8."""
    return encode(text).decode(errors="replace")


def _row(path: str, entry: Entry, **rest: str | None) -> Row:
    if _readable(path) != path:
        raise GitError(f"cannot push '{path}': GitHub's API takes only names in UTF-8")
    return {"path": path, "mode": f"{entry.mode:06o}", "type": entry.kind, **rest}


def _requests(rows: list[Row]) -> Iterator[list[Row]]:
    start = size = 0
    for end, row in enumerate(rows):
        size += len(row.get("content") or "")
        if end > start and (end - start == _MAX_ROWS or size > _MAX_REQUEST):
            yield rows[start:end]
            start, size = end, len(row.get("content") or "")
    if rows:
        yield rows[start:]


class Upload:
    def __init__(self, repo: Repository, api: Api) -> None:
        self._objects = repo.objects
        self._api = api
        self._rebuilder = Rebuilder(repo.task)
        self._sent: set[str] = set()
        self.renamed: dict[str, str] = {}
        """GitHub's ids for the commits and tags to which it gave another."""

    async def commit(self, commit: Commit) -> None:
        await self._tree(commit)
        author, committer = (
            replace(who, name=_readable(who.name), email=_readable(who.email))
            for who in (commit.author, commit.committer)
        )
        body = commit_json(
            replace(commit, author=author, committer=committer, message=_readable(commit.message)),
            (await self._objects.read(commit.id))[1],
            [self.renamed.get(parent, parent) for parent in commit.parents],
        )
        made = await self._api.call("POST", "/git/commits", body)
        if id_of(made) != commit.id:
            if id_of(made["tree"]) != commit.tree:
                raise GitError(f"GitHub gave commit {commit.id} other files, so nothing was pushed")
            await self._adopt(commit.id, made, "commit", await self._rebuilder.commit(made))

    async def tag(self, id: str) -> None:
        """Send `id` if it is an annotated tag."""
        if (await self._objects.read(id))[0] == "tag":
            tag = await self._objects.tag(id)
            await self.tag(tag.target)
            body = tag_json(
                replace(tag, message=_readable(tag.message)), self.renamed.get(tag.target, tag.target)
            )
            if id_of(made := await self._api.call("POST", "/git/tags", body)) != id:
                await self._adopt(id, made, "tag", self._rebuilder.tag(made))

    async def _adopt(self, id: str, made: Any, kind: str, data: bytes) -> None:
        self.renamed[id] = id_of(made)
        await self._objects.write_as(id_of(made), kind, data)

    async def _tree(self, commit: Commit) -> None:
        """Describe the tree as changes to that of the parent which it is most like."""
        bases = [(await self._objects.commit(parent)).tree for parent in commit.parents] or [EMPTY_TREE]
        sides = {base: await differing_files(self._objects, base, commit.tree) for base in bases}
        base = min(bases, key=lambda base: sum(map(len, sides[base])))
        old, new = sides[base]
        for before, after in sides.values():
            self._sent.update(entry.id for entry in before.values())
            self._sent.update(entry.id for path, entry in new.items() if path not in after)
        if commit.tree in (base, EMPTY_TREE):
            return
        await self._objects.prefetch(
            e.id for e in new.values() if e.mode != GITLINK and e.id not in self._sent
        )
        if await self._patch(base, old, new) != commit.tree:
            await self._spell_out(commit.tree, base, new)
        self._sent.update(entry.id for entry in new.values())

    async def _patch(self, tree: str, old: Files, new: Files) -> str | None:
        gone = old.keys() - new.keys()
        if not (gone.isdisjoint(directories_of(new)) and directories_of(gone).isdisjoint(new)):
            return None  # A file and a directory change places, and GitHub does not say how it takes that.
        rows = [await self._describe("", path, entry) for path, entry in new.items()]
        for part in _requests(rows + [_row(path, old[path], sha=None) for path in sorted(gone)]):
            try:
                tree = await self._post_tree(part, tree)
            except ApiError as failure:
                if failure.code != 422:
                    raise
                return None
        return tree

    async def _post_tree(self, rows: list[Row], base: str, prefix: str = "") -> str:
        body = {"tree": rows, **({} if base == EMPTY_TREE else {"base_tree": base})}
        try:
            return id_of(await self._api.call("POST", "/git/trees", body))
        except ApiError as failure:
            workflows = [path for row in rows if (path := f"{prefix}{row['path']}").startswith(WORKFLOWS)]
            if failure.code not in (403, 404) or not workflows:
                raise
        # If even a blob is refused, the missing permission is the basic one, and this says so.
        await self._api.call("POST", "/git/blobs", {"content": "", "encoding": "utf-8"})
        raise GitError(
            f"the GitHub token lacks the permission 'Workflows: write' (for a classic token, the scope 'workflow'), "
            f"which changing {workflows[0]} needs"
        )

    async def _blob(self, path: str, entry: Entry) -> None:
        if entry.mode == GITLINK or entry.id in self._sent:
            return
        data = await self._objects.blob(entry.id)
        try:
            made = await self._api.call(
                "POST", "/git/blobs", {"content": b64encode(data).decode(), "encoding": "base64"}
            )
        except ApiError as failure:
            if failure.code in (413, 422) and "large" in failure.reason:
                raise GitError(f"'{path}' ({len(data) / 1e6:.1f} MB) is too large for GitHub's API") from None
            raise
        if id_of(made) != entry.id:
            raise GitError(f"GitHub did not store '{path}' as it was sent, so nothing was pushed")
        self._sent.add(entry.id)

    async def _spell_out(self, root: str, base: str, new: Files) -> None:
        """The slow way that leaves GitHub nothing to interpret: each changed directory whole, from the bottom up."""
        changed = [("", root, base)]
        for prefix, tree, before in changed:
            earlier = await self._objects.tree(before)
            for name, entry in (await self._objects.tree(tree)).items():
                was = earlier.get(name)
                if entry.mode == TREE and entry != was and entry.id != EMPTY_TREE:
                    changed.append(
                        (f"{prefix}{name}/", entry.id, was.id if was and was.mode == TREE else EMPTY_TREE)
                    )
        for prefix, tree, _ in reversed(changed):
            entries = await self._objects.tree(tree)
            if garbled := [name for name in entries if "\ufffd" in name and prefix + name not in new]:
                raise GitError(
                    f"cannot push a change beside '{prefix}{garbled[0]}': its real name is not UTF-8"
                )
            made = await self._level(prefix, entries, new, inline=True)
            if made != tree and await self._level(prefix, entries, new, inline=False) != tree:
                raise GitError(
                    f"GitHub did not store '{prefix or './'}' as it was sent, so nothing was pushed"
                )

    async def _level(self, prefix: str, entries: dict[str, Entry], new: Files, inline: bool) -> str:
        rows, tree = [], EMPTY_TREE
        for name, entry in entries.items():
            fresh = prefix + name in new
            rows.append(
                await self._describe(prefix, name, entry, inline)
                if fresh
                else _row(name, entry, sha=entry.id)
            )
        for part in _requests(rows):
            tree = await self._post_tree(part, tree, prefix)
        return tree

    async def _describe(self, prefix: str, name: str, entry: Entry, inline: bool = True) -> Row:
        """Text goes inside the tree's own request; anything else is sent first, as a blob."""
        unsent = inline and entry.mode != GITLINK and entry.id not in self._sent
        if unsent and (text := _as_text(await self._objects.blob(entry.id))) is not None:
            return _row(name, entry, content=text)
        await self._blob(prefix + name, entry)
        return _row(name, entry, sha=entry.id)
