"""Git's smart HTTP protocol, version 0, for servers that allow CORS or through a proxy that the user names."""

import re
from collections.abc import Iterable, Iterator, Sequence

import httpx

from kernel.text import decode, encode
from userland.git.errors import GitError
from userland.git.history import Walk
from userland.git.objects import NULL_ID, Commit, hash_object, is_id
from userland.git.packs import build_pack
from userland.git.refs import is_ref_name
from userland.git.remote.addresses import Remote
from userland.git.remote.indexing import index_pack
from userland.git.remote.outgoing import commits_among, edge_of, objects_for, offline
from userland.git.remote.requests import exchange, shows_progress
from userland.git.remote.transport import Listing, Update
from userland.git.repository import Repository

_MAX_HAVES = 512
_UPLOAD, _RECEIVE = "git-upload-pack", "git-receive-pack"


def _packets(lines: Iterable[str]) -> bytes:
    """An empty line is a flush."""
    return b"".join(b"%04x%b\n" % (len(line) + 5, line) if line else b"0000" for line in map(encode, lines))


def _read_packets(data: bytes) -> Iterator[bytes]:
    """All but the flushes."""
    position = 0
    while position < len(data):
        head = data[position : position + 4]
        size = int(head, 16) if re.fullmatch(b"[0-9a-f]{4}", head) else -1
        if size < 0 or position + size > len(data):
            raise GitError("the remote end hung up unexpectedly")
        packet, position = data[position + 4 : position + size], position + max(size, 4)
        if packet.startswith(b"ERR "):
            raise GitError(f"remote error: {decode(packet[4:]).strip()}")
        if packet:
            yield packet


class SmartHttp:
    def __init__(self, repo: Repository, remote: Remote, quiet: bool) -> None:
        self._repo = repo
        self._remote = remote
        self._quiet = quiet or not shows_progress(repo.task)
        self._client = repo.task.kernel.gate.client(repo.task.network)
        self._offered: list[str] = []
        self._listed: set[str] = set()

    async def _request(self, path: str, service: str, body: bytes | None = None) -> bytes:
        config, shown = self._repo.config, self._remote.shown.rstrip("/") + "/"
        url, proxy = shown + path, config.get("http.corsproxy")
        if proxy:
            url = (
                proxy + url
                if proxy.endswith(("?", "="))
                else f"{proxy.rstrip('/')}/{url.partition('://')[2]}"
            )
        extra = [line.partition(":") for line in config.all("http.extraheader") if line]
        headers = {name.strip(): value.strip() for name, _, value in extra}
        headers |= {"Content-Type": f"application/x-{service}-request"} if body else {}
        try:
            request = self._client.build_request(
                "POST" if body else "GET", url, content=body, headers=headers
            )
            if (address := httpx.URL(self._remote.url)).userinfo:
                request = next(httpx.BasicAuth(address.username, address.password).auth_flow(request))
            response = await exchange(self._client, request)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as failure:
            advice = "\nhint: If the host does not allow CORS, name a proxy: git config --global http.corsProxy URL"
            unreached = isinstance(failure, httpx.ConnectError) and not proxy
            raise GitError(f"unable to access '{shown}': {failure}{advice * unreached}") from None
        if response.status_code == 401:
            raise GitError(f"Authentication failed for '{shown}'")
        if response.status_code == 404:
            raise GitError(f"repository '{shown}' not found")
        if response.status_code != 200:
            raise GitError(
                f"unable to access '{shown}': The requested URL returned error: {response.status_code}"
            )
        if not response.headers.get("Content-Type", "").startswith(f"application/x-{service}-"):
            raise GitError(f"{shown}info/refs not valid: is this a git repository?")
        return response.content

    async def _call(self, service: str, body: bytes) -> tuple[list[str], bytes]:
        """The answer's plain lines, and what its side band carries. Messages go to the user."""
        lines, bands = [], {1: bytearray(), 2: bytearray(), 3: bytearray()}
        for packet in _read_packets(await self._request(service, service, body)):
            if packet[0] in bands:
                bands[packet[0]] += packet[1:]
            else:
                lines.append(decode(packet).rstrip("\n"))
        for line in decode(bytes(bands[2] + bands[3])).split("\n")[: None if bands[3] else -1]:
            last = line.rstrip("\r").rpartition("\r")[2]
            await self._repo.session.warn("remote: " + re.sub(r"[\0-\x08\x0a-\x1f\x7f]", "?", last))
        if bands[3]:
            raise GitError("the remote end hung up unexpectedly")
        return lines, bytes(bands[1])

    def _agreed(self, *wishes: str) -> str:
        return " ".join(wish for wish in wishes if wish in self._offered)

    async def list_refs(self, patterns: Sequence[str], pushing: bool = False) -> Listing:
        service, listing = _RECEIVE if pushing else _UPLOAD, Listing()
        for packet in _read_packets(await self._request(f"info/refs?service={service}", service)):
            line, _, capabilities = decode(packet).rstrip("\n").partition("\0")
            self._offered += capabilities.split()
            id, _, name = line.partition(" ")
            if is_id(id) and id != NULL_ID and is_ref_name(bare := name.removesuffix("^{}")):
                (listing.refs if bare == name else listing.peeled)[bare] = id
        if "object-format=sha256" in self._offered:
            raise GitError("the remote repository uses SHA-256, which is not supported")
        heads = [word[12:] for word in self._offered if word.startswith("symref=HEAD:")]
        listing.head = heads[0] if heads and is_ref_name(heads[0]) else None
        self._listed = set(listing.refs.values())
        return listing

    async def fetch(self, wanted: Sequence[str], spare: Sequence[str], depth: int | None) -> None:
        objects = self._repo.objects
        wants = [id for id in dict.fromkeys([*wanted, *spare]) if depth or not await objects.has(id)]
        if not wants:
            return
        if (depth or objects.shallow) and "shallow" not in self._offered:
            raise GitError("Server does not support shallow clients")
        haves = await commits_among(objects, [*sorted(self._listed), *(await self._repo.refs.all()).values()])
        with offline(objects):
            async for commit in Walk(objects, list(haves)):
                if len(haves) >= _MAX_HAVES:
                    break
                haves.append(commit.id)
        limits = [f"shallow {id}" for id in sorted(objects.shallow)] + ([f"deepen {depth}"] if depth else [])
        await self._download(wants, limits, haves)

    async def supply(self, ids: list[str], kind: str) -> None:
        if not self._offered:
            await self.list_refs([])
        await self._download(ids, [], [])

    async def _download(self, wants: list[str], limits: list[str], haves: list[str]) -> None:
        objects = self._repo.objects
        if "side-band-64k" not in self._offered:
            raise GitError("the server is too old: it does not offer side-band-64k")
        agreed = self._agreed("side-band-64k", "ofs-delta", "include-tag", "no-progress" * self._quiet)
        asked = [f"want {wants[0]} {agreed}", *(f"want {id}" for id in wants[1:]), *limits, ""]
        lines, pack = await self._call(
            _UPLOAD, _packets([*asked, *(f"have {id}" for id in dict.fromkeys(haves)), "done"])
        )
        index = await index_pack(self._repo.task, pack)
        cut, joined = (
            {id for line in lines if is_id(id := line.removeprefix(word))}
            for word in ("shallow ", "unshallow ")
        )
        await objects.set_shallow(objects.shallow | cut)
        await objects.add_pack(pack, index)
        await objects.set_shallow(objects.shallow - joined)
        if not all([await objects.has(id) for id in wants]):
            raise GitError("remote did not send all necessary objects")

    async def holds(self, commit: str) -> bool:
        return commit in self._listed

    async def push(self, updates: Sequence[Update], commits: Sequence[Commit], atomic: bool) -> None:
        if atomic and "atomic" not in self._offered:
            raise GitError("the receiving end does not support --atomic push")
        orders = [f"{update.old} {update.new} {update.name}" for update in updates]
        orders[0] += "\0 " + self._agreed("report-status", "side-band-64k", "atomic" * atomic, "quiet")
        tips = [update.new for update in updates if not update.deletes]
        pack = await self._pack(tips, commits) if tips else b""
        lines, band = await self._call(_RECEIVE, _packets([*orders, ""]) + pack)
        lines += [decode(packet).rstrip("\n") for packet in _read_packets(band)]
        if lines and lines[0] != "unpack ok":
            await self._repo.session.warn(f"error: remote unpack failed: {lines[0].removeprefix('unpack ')}")
        for update in updates:
            if f"ok {update.name}" not in lines:
                start = f"ng {update.name} "
                reasons = (line[len(start) :] for line in lines if line.startswith(start))
                update.refuse(next(reasons, "remote failed to report status"))

    async def _pack(self, tips: list[str], commits: Sequence[Commit]) -> bytes:
        objects = self._repo.objects
        ids = await objects_for(objects, tips, commits, await edge_of(objects, commits))
        contents = {id: await objects.read(id) for id in ids}
        for id, (kind, data) in contents.items():
            if kind != "blob" and hash_object(kind, data) != id:
                raise GitError(f"cannot send {kind} {id}: GitHub's API did not give its exact bytes")
        return (await build_pack(self._repo.task, contents))[0]
