"""wget: downloads addresses to files."""

from __future__ import annotations

import asyncio
import posixpath
import re
from contextlib import ExitStack
from email.utils import mktime_tz, parsedate_tz
from itertools import count
from urllib.parse import quote, unquote

import httpx

from kernel.driver import read_to_end
from kernel.files import APPEND, WRITE, File
from kernel.task import Task
from kernel.text import decode, encode
from userland.command import Command
from userland.commands.network.exchange import (
    FAILURES,
    Exchange,
    Headers,
    basic_authorization,
    dropped_headers,
    head_lines,
    make_request,
    parse_url,
    suggested_name,
)
from userland.options import Arguments, Option, UsageError
from userland.progress import ProgressBar
from userland.streams import open_input

GENERIC, FILE_ERROR, NETWORK_ERROR, NOT_AUTHORISED, SERVER_ERROR = 1, 3, 4, 6, 8
_TWO_LETTERS = {"-nv": "--no-verbose", "-nc": "--no-clobber", "-nd": "--no-directories"}
_BROKEN = (httpx.ReadError, httpx.RemoteProtocolError, httpx.TimeoutException)


@Command(
    "wget",
    "Download HTTP addresses.",
    usage="[OPTION]... URL...",
    options=(
        Option("-O, --output-document=FILE", "write everything to FILE, or with - to standard output"),
        Option("-P, --directory-prefix=DIR", "save files in DIR"),
        Option("-i, --input-file=FILE", "take addresses from FILE, one a line"),
        Option("-c, --continue", "get the rest of a file that is incomplete"),
        Option("--no-clobber", "(or -nc) skip files that exist"),
        Option("-N, --timestamping", "replace a file only if the server's is newer or of another size"),
        Option("--no-directories", "(or -nd) make no directories for hosts and paths (the default)"),
        Option("--content-disposition", "take the name that the server suggests"),
        Option("--content-on-error", "save the body even if the status is an error"),
        Option("--spider", "only check that the address exists"),
        Option("--header=LINE", "add a header"),
        Option("-U, --user-agent=NAME", "set User-Agent, which a browser does not allow"),
        Option("--user=NAME, --http-user", "log in as NAME"),
        Option("--password=TEXT, --http-password", "with this password"),
        Option("--auth-no-challenge", "send them unasked (the default)"),
        Option("--post-data=TEXT", "post TEXT"),
        Option("--post-file=FILE", "post FILE"),
        Option("--method=METHOD", "use this method"),
        Option("--body-data=TEXT", "with this body"),
        Option("--body-file=FILE", "with the body in FILE"),
        Option("--max-redirect=COUNT", "follow at most so many redirects (default 20)"),
        Option("-T, --timeout=SECONDS, --read-timeout", "give up on a silent server (default 900)"),
        Option("-t, --tries=COUNT", "try a broken download so many times (default 20, 0 for ever)"),
        Option("--waitretry=SECONDS", "wait at most this long between tries (default 10)"),
        Option("--retry-connrefused", "also try again if there is no connection"),
        Option("-q, --quiet", "say nothing"),
        Option("--no-verbose", "(or -nv) say a line for each file"),
        Option("-v, --verbose", "say what is happening (the default)"),
        Option("-S, --server-response", "show the response's headers"),
        Option("--show-progress", "show the progress bar even if quiet"),
        Option("--progress=STYLE", "accepted: there is one style"),
        Option("--no-check-certificate", "accepted, but certificates are checked all the same"),
        Option("-h, --help", "show this help"),
        Option("-V, --version", "show the version"),
    ),
    notes="In a browser, the server must allow requests from this page (CORS).",
    differences=(
        "It has the limits of `curl` in a browser, and no recursive download.",
        "The file of `-O` is not emptied until there is something to put in it.",
        "Its messages are shorter.",
    ),
    failure=2,
    prepare=lambda words: [_TWO_LETTERS.get(word, word) for word in words],
)
async def wget(task: Task, args: Arguments) -> int:
    addresses = list(args.operands)
    for name in args.all("input-file"):
        with await open_input(task, name) as file:
            lines = decode(await read_to_end(task, file)).removeprefix("\ufeff").splitlines()
        addresses += filter(None, map(str.strip, lines))
    if not addresses and "input-file" not in args:
        raise UsageError("missing URL", GENERIC)
    with ExitStack() as files:
        session = _Session(task, args, await _body(task, args), files)
        for warning in dropped_headers(session.headers):
            await session.say(f"wget: warning: {warning}")
        statuses = [await _Download(session, address).run() for address in addresses]
    return min(filter(None, statuses), default=0, key=lambda status: (status == GENERIC, status))


async def _body(task: Task, args: Arguments) -> bytes | None:
    key = args.last_of("post-data", "post-file", "body-data", "body-file")
    if key and key.startswith("body") and "method" not in args:
        raise UsageError(f"--{key} needs --method", GENERIC)
    if key and key.endswith("file"):
        return await task.fs.read_file(args.get(key, ""))
    return encode(args.get(key, "")) if key else None


def _number(args: Arguments, key: str, default: int) -> float:
    text = args.get(key, str(default)).replace("inf", "0")
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]*)?", text):
        raise UsageError(f"--{key}: Invalid number {text!r}")
    return float(text)


class _Session:
    """What all the downloads of one command share."""

    def __init__(self, task: Task, args: Arguments, body: bytes | None, files: ExitStack) -> None:
        self.task, self.args, self.body, self._files = task, args, body, files
        self.level = args.last_of("quiet", "no-verbose", "verbose") or "verbose"
        self.method = args.get(
            "method", "HEAD" if "spider" in args else "GET" if body is None else "POST"
        ).upper()
        self.document: File | None = None
        self.headers: Headers = [("User-Agent", agent) for agent in args.all("user-agent")[-1:]]
        for name, colon, value in (line.partition(":") for line in args.all("header")):
            if not colon:
                raise UsageError(f"--header: Invalid header {name!r}")
            self.headers.append((name, value.strip()))

    def request(self, url: httpx.URL, offset: int) -> httpx.Request:
        defaults = [("User-Agent", "Wget (Pinion)"), ("Accept", "*/*"), ("Accept-Encoding", "identity")]
        if self.body is not None:
            defaults.append(("Content-Type", "application/x-www-form-urlencoded"))
        if user := self.args.get("user"):
            defaults.append(basic_authorization(user, self.args.get("password", "")))
        if offset:
            defaults.append(("Range", f"bytes={offset}-"))
        return make_request(self.method, url, defaults, self.headers, self.body)

    async def open(self, path: str, flags: int) -> File:
        """The file of -O stays open from one download to the next."""
        if "output-document" not in self.args:
            await self.task.fs.makedirs(posixpath.dirname(path) or ".")
            return await self.task.fs.open(path, flags)
        if not self.document:
            is_stream = path == "-"
            self.document = (
                self.task.file(1)
                if is_stream
                else self._files.enter_context(await self.task.fs.open(path, flags))
            )
        return self.document.retain()

    async def say(self, line: str, detail: bool = False) -> None:
        if self.level == "verbose" or (self.level == "no-verbose" and not detail):
            await self.task.warn(line)


class _Download:
    def __init__(self, session: _Session, address: str) -> None:
        self._session, self._address = session, address
        self._task, self._args = session.task, session.args
        self._path = ""
        self._have = 0
        """How much of the body is in the output already."""
        self._skip = 0

    async def run(self) -> int:
        args, say = self._args, self._session.say
        tries, timeout = _number(args, "tries", 20), httpx.Timeout(_number(args, "timeout", 900) or None)
        passing = (*_BROKEN, httpx.ConnectError) if "retry-connrefused" in args else _BROKEN
        attempt = 1
        while True:
            try:
                async with Exchange(self._task, timeout) as exchange:
                    return await self._attempt(exchange)
            except FAILURES as failure:
                await say(f"wget: {self._address}: {str(failure) or 'the connection failed'}")
                if not isinstance(failure, passing) or 0 < tries <= attempt:
                    is_address = isinstance(failure, httpx.InvalidURL | httpx.UnsupportedProtocol)
                    is_loop = isinstance(failure, httpx.TooManyRedirects)
                    return GENERIC if is_address else SERVER_ERROR if is_loop else NETWORK_ERROR
            except OSError as failure:
                await self._task.warn(f"wget: {failure.filename or self._path}: {failure.strerror}")
                return FILE_ERROR
            await say("Retrying.", detail=True)
            await asyncio.sleep(min(attempt, _number(args, "waitretry", 10)))
            attempt += 1

    async def _attempt(self, exchange: Exchange) -> int:
        session, args, url = self._session, self._args, parse_url(self._address)
        is_first = not self._path
        if is_first and not await self._choose_file(_name_in(url)):
            return GENERIC if "output-document" in args else 0
        limit = int(_number(args, "max-redirect", 20))
        response = await exchange.send(session.request(url, self._have), self._on_response, limit)
        if self._have and response.status_code == 416:
            await session.say("The file is already fully retrieved; nothing to do.", detail=True)
            return 0
        status = 0 if response.is_success else NOT_AUTHORISED if response.status_code == 401 else SERVER_ERROR
        if status:
            await session.say(f"{self._address}: ERROR {response.status_code}: {response.reason_phrase}.")
        if "spider" in args or (status and ("content-on-error" not in args or self._have)):
            return status
        if (
            is_first
            and not self._have
            and "content-disposition" in args
            and (name := suggested_name(response))
        ):
            if not await self._choose_file(name):
                return 0
            self._have = 0
        if is_first and "timestamping" in args and await self._is_current(response):
            await session.say(f"File ‘{self._path}’ not modified on server. Omitting download.", detail=True)
        else:
            await self._save(exchange, response)
        return status

    async def _choose_file(self, name: str) -> bool:
        """Whether to download at all."""
        args, fs = self._args, self._task.fs
        path = self._path = args.get("output-document") or posixpath.join(
            args.get("directory-prefix", ""), name
        )
        stat = None if path == "-" or self._session.document else await fs.try_stat(path)
        if stat and "no-clobber" in args:
            await self._session.say(f"File ‘{path}’ already there; not retrieving.", detail=True)
            return False
        if stat and "continue" in args:
            self._have = stat.size
        elif stat and not args.last_of("output-document", "timestamping"):
            numbers = count(1)
            while await fs.try_stat(self._path, follow=False):
                self._path = f"{path}.{next(numbers)}"
        return True

    async def _on_response(self, response: httpx.Response) -> None:
        await self._session.say(
            f"{response.url}: {response.status_code} {response.reason_phrase}", detail=True
        )
        if "server-response" in self._args:
            await self._task.warn("\n".join(f"  {line}" for line in head_lines(response)))

    async def _is_current(self, response: httpx.Response) -> bool:
        stat, modified = await self._task.fs.try_stat(self._path), _modified(response)
        length = response.headers.get("content-length")
        return bool(stat and modified and modified <= stat.mtime and length in (None, str(stat.size)))

    async def _save(self, exchange: Exchange, response: httpx.Response) -> None:
        session, task = self._session, self._task
        self._skip = 0 if response.status_code == 206 else self._have  # A server without ranges starts again.
        with await session.open(self._path, APPEND if self._have else WRITE) as file:

            async def write(block: bytes) -> None:
                block, self._skip = block[self._skip :], max(0, self._skip - len(block))
                await task.write(block, file)
                self._have += len(block)

            has_bar = (session.level == "verbose" or "show-progress" in self._args) and not file.terminal
            await exchange.copy_body(write, ProgressBar(task, has_bar))
        if "output-document" not in self._args and (modified := _modified(response)):
            await task.fs.utime(self._path, None, modified)
        await session.say(f"‘{self._path}’ saved [{self._have}]")


def _name_in(url: httpx.URL) -> str:
    path, mark, query = url.raw_path.decode().partition("?")
    name = unquote((path.rpartition("/")[2] or "index.html") + mark + query, errors="surrogateescape")
    name = re.sub(r"[/\x00-\x1f\x7f]", lambda match: quote(match[0], safe=""), name)
    return name.replace(".", "%2E") if name in (".", "..") else name


def _modified(response: httpx.Response) -> int | None:
    date = parsedate_tz(response.headers.get("last-modified", ""))
    return mktime_tz(date) * 10**9 if date and 1970 <= date[0] < 2200 else None
