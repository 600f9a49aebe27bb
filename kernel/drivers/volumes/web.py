"""Servers as volumes: WebDAV, and plain HTTP with its index pages."""

from __future__ import annotations

import asyncio
import errno
import time
from collections.abc import Mapping
from dataclasses import replace
from email.utils import mktime_tz, parsedate_tz
from html.parser import HTMLParser
from stat import S_IFDIR, S_IFREG
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urljoin, urlsplit
from xml.etree import ElementTree

import httpx

from kernel.drivers.volumes.volume import BLOCK_BYTES, DIRECTORY, FILE, Block, Volume, is_name
from kernel.errors import error
from kernel.files import Stat, check_gathered
from kernel.network import Service, origin_of
from kernel.text import encode

if TYPE_CHECKING:
    from kernel.task import Task

SILENCE_SECONDS = 60
FRESH_SECONDS = 10
AT_A_TIME = 8
_ERRORS = {401: errno.EACCES, 403: errno.EACCES, 413: errno.EFBIG, 423: errno.EBUSY, 507: errno.ENOSPC}
_PROPERTIES = (
    b'<?xml version="1.0"?><propfind xmlns="DAV:">'
    b"<prop><resourcetype/><getcontentlength/><getlastmodified/></prop></propfind>"
)


def _stat(mode: int, size: str | None, modified: str | None) -> Stat:
    date, size = parsedate_tz(modified or ""), (size or "").strip()
    seconds = mktime_tz(date) if date and 1970 <= date[0] <= 9999 and 1 <= date[1] <= 12 else 0
    return Stat(mode, int(size) if size.isdecimal() and len(size) < 19 else 0, mtime=seconds * 10**9)


def _path_of(url: str) -> str:
    return unquote(urlsplit(url).path, errors="surrogateescape").rstrip("/")


class Server(Volume):
    def __init__(self, url: str, authorization: str | None) -> None:
        try:
            self._origin = origin_of(url)
        except ValueError:
            raise error(errno.EINVAL, "Not an http:// or https:// address") from None
        parts = urlsplit(url)
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise error(
                errno.EINVAL, "The address may hold no login, query or fragment. Log in through Files"
            )
        super().__init__(url)
        self._root = _path_of(url)
        self._login = Service(url, {"Authorization": authorization} if authorization else {})
        # A server that ignores ranges sends all of a file for each block of it.
        self._whole = ("", 0.0, b"")

    def _url(self, path: str) -> str:
        return self._origin + (quote(encode(self._root + path)) or "/")

    async def _send(
        self, task: Task, method: str, path: str, headers: Mapping[str, str] | None = None, body: bytes = b""
    ) -> httpx.Response:
        if not await task.network.reaches(self._origin):
            raise error(errno.EACCES, f"This task is not allowed to reach {self._origin}")
        policy = replace(task.network, services={"mount": self._login})
        client, data = task.kernel.gate.client(policy, "mount"), bytearray()
        request = client.build_request(
            method, self._url(path), headers=headers, content=body, timeout=SILENCE_SECONDS
        )
        try:
            # A redirected change would turn into a GET, and pass for done.
            response = await client.send(
                request, stream=True, follow_redirects=method in ("GET", "HEAD", "PROPFIND")
            )
            try:
                async for part in response.aiter_bytes():
                    data += part
                    check_gathered(len(data))
            finally:
                await response.aclose()
        except httpx.HTTPError as failure:
            raise error(errno.EIO, str(failure) or "The server did not answer") from None
        status = response.status_code
        if status in (404, 410):
            raise error(errno.ENOENT)
        if not (response.is_success or status == 416) or (status == 207 and method != "PROPFIND"):
            raise error(
                _ERRORS.get(status, errno.EIO),
                f"The server answered {status} {response.reason_phrase}".strip(),
            )
        response.headers.pop("content-encoding", None)
        address = str(response.extensions.get("url") or response.url)
        return httpx.Response(
            status, headers=response.headers, content=bytes(data), extensions={"url": address}
        )

    async def read(self, task: Task, path: str, offset: int) -> Block:
        if offset and self._whole[0] == path and time.monotonic() < self._whole[1]:
            data = self._whole[2]
        else:
            wanted = {"Range": f"bytes={offset}-{offset + BLOCK_BYTES - 1}"}
            response = await self._send(task, "GET", path, wanted)
            data = b"" if response.status_code == 416 else response.content
            if response.status_code != 200:
                return Block(offset, data, len(data) < BLOCK_BYTES)
        self._whole = path, time.monotonic() + FRESH_SECONDS, data
        return Block(0, data, True)


class WebDav(Server):
    """Nothing is cached, since a DELETE takes all that a directory holds by then."""

    name = "webdav"
    writable = True
    poll_seconds = 15

    async def stat(self, task: Task, path: str) -> Stat:
        # Without the slash, some servers redirect. The root is known to be a directory.
        found = await self._find(task, path or "/", "0")
        if not found:
            raise error(errno.ENOENT)
        return next(iter(found.values()))

    async def scan(self, task: Task, path: str) -> dict[str, Stat]:
        found, prefix = await self._find(task, f"{path}/", "1"), f"{self._root}{path}/"
        if any(not f"{each}/".startswith(prefix) for each in found):  # It must not pass for empty.
            raise error(errno.EIO, "The server lists its files under another address than the one given")
        return {name: stat for each, stat in found.items() if is_name(name := each[len(prefix) :])}

    async def write(self, task: Task, path: str, data: bytes) -> None:
        await self._send(task, "PUT", path, body=data)

    async def make_directory(self, task: Task, path: str) -> None:
        await self._send(task, "MKCOL", f"{path}/")

    async def remove(self, task: Task, path: str, directory: bool) -> None:
        await self._send(task, "DELETE", path + "/" * directory)

    async def move(self, task: Task, old: str, new: str, directory: bool) -> None:
        # WsgiDAV cuts a destination off at these, however they are quoted, and replaces what has that name.
        if not set("?#;") & set(self._root + new):
            headers = {
                "Destination": self._url(new + "/" * directory),
                "Overwrite": "F" if directory else "T",
            }
            await self._send(task, "MOVE", old + "/" * directory, headers)
        elif directory:
            await self.move_by_entries(task, old, new)
        else:
            await self.write(task, new, await self.contents(task, old))
            await self.remove(task, old, False)

    async def _find(self, task: Task, path: str, depth: str) -> dict[str, Stat]:
        headers = {"Depth": depth, "Content-Type": "application/xml"}
        response = await self._send(task, "PROPFIND", path, headers, _PROPERTIES)
        try:
            answer = ElementTree.fromstring(response.content)
            if answer.tag != "{DAV:}multistatus":
                raise ValueError
            return {
                _path_of(each.findtext("{DAV:}href", "").strip()): _described(each)
                for each in answer.iterfind("{DAV:}response")
            }
        except (ElementTree.ParseError, ValueError, LookupError):
            raise error(errno.EIO, "The server does not speak WebDAV") from None


def _described(response: ElementTree.Element) -> Stat:
    properties = {each.tag: each for each in response.iterfind("{DAV:}propstat/{DAV:}prop/*") if each.text}
    size, modified = (properties.get(f"{{DAV:}}get{name}") for name in ("contentlength", "lastmodified"))
    is_dir = response.find("{DAV:}propstat/{DAV:}prop/{DAV:}resourcetype/{DAV:}collection") is not None
    return _stat(DIRECTORY if is_dir else FILE, getattr(size, "text", None), getattr(modified, "text", None))


class _Index(HTMLParser):
    """The links of a page that lead to the entries of its directory."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self._url = url
        self.entries: dict[str, int] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        try:
            link = urljoin(self._url, (dict(attrs).get("href") or "") if tag == "a" else "")
            parts, (folder, _, name) = urlsplit(link), _path_of(link).rpartition("/")
        except ValueError:
            return
        if (parts.netloc, folder) == (urlsplit(self._url).netloc, _path_of(self._url)) and is_name(name):
            self.entries[name] = S_IFDIR if parts.path.endswith("/") else S_IFREG


class Http(Server):
    """A file that no index links to can still be read by its name."""

    name = "http"

    def __init__(self, url: str, authorization: str | None) -> None:
        super().__init__(url, authorization)
        self._indexes: dict[str, tuple[float, dict[str, int]]] = {}

    async def stat(self, task: Task, path: str) -> Stat:
        folder, _, name = path.rpartition("/")
        if (await self.list(task, folder)).get(name) == S_IFDIR or not path:
            return Stat(DIRECTORY)
        response = await self._send(task, "HEAD", path)
        if response.extensions["url"].endswith("/"):
            return Stat(DIRECTORY)
        return _stat(FILE, response.headers.get("Content-Length"), response.headers.get("Last-Modified"))

    async def list(self, task: Task, path: str) -> dict[str, int]:
        until, entries = self._indexes.get(path, (0.0, {}))
        if time.monotonic() > until:
            index = _Index(self._url(f"{path}/"))
            try:
                index.feed((await self._send(task, "GET", f"{path}/")).text)
            except OSError as failure:
                if failure.errno != errno.ENOENT and "answered 403" not in str(failure.strerror):
                    raise
            until, entries = self._indexes[path] = time.monotonic() + FRESH_SECONDS, index.entries
        return dict(entries)

    async def scan(self, task: Task, path: str) -> dict[str, Stat]:
        room, names = asyncio.Semaphore(AT_A_TIME), await self.list(task, path)

        async def attributes(name: str) -> Stat:
            try:
                async with room:
                    return await self.stat(task, f"{path}/{name}")
            except OSError:
                return Stat(FILE)  # One dead link must not hide the others. Reading it tells why.

        return dict(zip(names, await asyncio.gather(*map(attributes, names)), strict=True))
