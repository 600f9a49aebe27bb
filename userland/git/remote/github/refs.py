"""Reads and moves refs on GitHub, whose reads may lag behind its writes and whose replies may be lost."""

from base64 import b64encode
from collections.abc import Sequence
from urllib.parse import quote

from kernel.text import encode
from userland.git.errors import GitError
from userland.git.objects import NULL_ID, REGULAR, Entry, format_tree, hash_object
from userland.git.refs import HEADS, TAGS, is_ref_name, short_name
from userland.git.remote.github.api import Api, ApiError, id_of
from userland.git.remote.requests import in_parallel
from userland.git.remote.transport import Listing, Update

_SEED_NAME, _SEED_TEXT = (
    ".first-push",
    b"GitHub's API needs one commit before it takes a push, which replaces it.\n",
)
_UPDATE_REFS = "mutation($input: UpdateRefsInput!) { updateRefs(input: $input) { clientMutationId } }"


def _path(name: str) -> str:
    return quote(encode(name.removeprefix("refs/")))


class RemoteRefs:
    def __init__(self, api: Api) -> None:
        self._api = api
        self.annotated: set[str] = set()
        """The ids of the listed refs that are tag objects."""
        self.seeds: dict[str, str] = {}
        """Branches that hold only the placeholder commit, with its id."""

    async def read(self, patterns: Sequence[str]) -> Listing:
        api = self._api
        listing = Listing(head=HEADS + (await api.about())["default_branch"])
        names = [
            listing.head or "" if name == "HEAD" else name for name in patterns if not name.endswith("/")
        ]
        prefixes = [pattern for pattern in dict.fromkeys(patterns) if pattern.endswith("/")]
        prefixes = [p for p in prefixes if not any(p != other and p.startswith(other) for other in prefixes)]
        lists = await in_parallel(lambda prefix: api.find(f"/git/matching-refs/{_path(prefix)}"), prefixes)
        covered = tuple(prefix for prefix, found in zip(prefixes, lists, strict=True) if found is not None)
        rest = [name for name in dict.fromkeys(names) if is_ref_name(name) and not name.startswith(covered)]
        singles = await in_parallel(lambda name: api.find(f"/git/ref/{_path(name)}"), rest)
        for record in [*(record for found in lists for record in found or ()), *filter(None, singles)]:
            if record["ref"].startswith("refs/") and is_ref_name(record["ref"]):
                listing.refs[record["ref"]] = id_of(record["object"])
                if record["object"]["type"] == "tag":
                    self.annotated.add(id_of(record["object"]))
        return listing

    async def peel(self, listing: Listing, most: int) -> None:
        """Learn what the latest annotated tags lead to."""
        try:
            tags = await self._api.pages("/tags", most)
        except ApiError as failure:
            if failure.code != 404:
                raise
            return
        for tag in tags:
            if listing.refs.get(TAGS + tag["name"]) in self.annotated:
                listing.peeled[TAGS + tag["name"]] = id_of(tag["commit"])

    async def _current(self, name: str) -> str:
        found = await self._api.find(f"/git/ref/{_path(name)}")
        return id_of(found["object"]) if found else NULL_ID

    async def seed(self, name: str) -> None:
        """An empty repository takes no git data, so give it a commit for the push to replace."""
        body = {"message": "Prepare for the first push", "content": b64encode(_SEED_TEXT).decode()}
        try:
            made = await self._api.call("PUT", f"/contents/{_SEED_NAME}", body | {"branch": short_name(name)})
            id = id_of(made["commit"])
        except ApiError as failure:
            if failure.code != 422:
                raise
            id = await self._current(name)  # An earlier try got through.
        if not await self.is_seed(name, id):
            raise GitError("somebody else pushed to this repository meanwhile: pull, then push again")

    async def is_seed(self, name: str, id: str) -> bool:
        """A push that was cut short may have left the placeholder there."""
        commit = await self._api.find(f"/git/commits/{id}")
        tree = format_tree({_SEED_NAME: Entry(REGULAR, hash_object("blob", _SEED_TEXT))})
        if commit and not commit["parents"] and id_of(commit["tree"]) == hash_object("tree", tree):
            self.seeds[name] = id
        return name in self.seeds

    async def move(self, update: Update) -> None:
        """Without force, GitHub itself checks that nobody's commits are dropped."""
        if update.lease is not None:
            await self.swap([update])
            return
        self._api.repeated = False
        try:
            await self._write(update)
        except ApiError as failure:
            if failure.code not in (409, 422) and "rotected" not in failure.reason:
                raise
            if self._api.repeated and await self._arrived(update):
                return
            if "fast forward" in failure.reason:
                update.rejection = "fetch first"
                await self._api.task.warn(
                    f"warning: '{short_name(update.name)}' is not where GitHub listed it: it has just moved, or "
                    "that answer was stale. If a pull finds nothing, wait a few seconds."
                )
            else:
                update.refuse(failure.reason)

    async def _write(self, update: Update) -> None:
        api, path = self._api, f"/git/refs/{_path(update.name)}"
        if update.deletes:
            await api.call("DELETE", path)
            return
        seeded = update.name in self.seeds and await self._current(update.name) in (
            self.seeds[update.name],
            NULL_ID,
        )
        if update.old == NULL_ID and not seeded:
            try:
                await api.call("POST", "/git/refs", {"ref": update.name, "sha": update.new})
                return
            except ApiError as failure:
                if "already exists" not in failure.reason or not (
                    update.force or update.name.startswith(HEADS)
                ):
                    raise
        await api.call("PATCH", path, {"sha": update.new, "force": update.force or seeded})

    async def _arrived(self, update: Update) -> bool:
        """Whether a write whose reply was lost took effect, even if others have pushed on top since."""
        current = await self._current(update.name)
        if current == update.new or NULL_ID in (current, update.new) or not update.name.startswith(HEADS):
            return current == update.new
        compared = await self._api.find(f"/compare/{update.new}...{current}", per_page=1)
        return bool(compared and compared["status"] == "ahead")

    async def swap(self, updates: Sequence[Update]) -> None:
        """Move all of these refs or none, and only if each still holds what was seen."""
        changes = [
            {"name": u.name, "beforeOid": self.seeds.get(u.name, u.old), "afterOid": u.new}
            | {"force": u.forced or u.name in self.seeds}
            for u in updates
        ]
        given = {"repositoryId": (await self._api.about())["node_id"], "refUpdates": changes}
        self._api.repeated = False
        try:
            await self._api.graphql(_UPDATE_REFS, input=given)
        except ApiError as failure:
            if failure.code != 422:
                raise
            if not (self._api.repeated and all([await self._arrived(update) for update in updates])):
                for update in updates:
                    update.refuse(failure.reason)
