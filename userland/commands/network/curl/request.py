"""Turns curl's options into the parts of a request."""

from __future__ import annotations

import mimetypes
import re
from dataclasses import dataclass
from os import urandom
from urllib.parse import quote, quote_plus

import httpx

from kernel.driver import read_to_end
from kernel.task import Task
from kernel.text import decode, encode
from userland.commands.network.exchange import Headers, basic_authorization, make_request
from userland.options import Arguments, CommandError, UsageError
from userland.streams import open_input
from userland.trees.paths import base_name

_DATA = ("data", "data-binary", "data-raw", "data-urlencode", "json")
_SIMPLE_HEADERS = {"user-agent": "User-Agent", "referer": "Referer", "cookie": "Cookie"}
_PART_SETTING = re.compile(r';\s*(type|filename)=("[^"]*"|[^;]*)')
READ_ERROR = 26


@dataclass(frozen=True, slots=True)
class Template:
    """What is the same for every address."""

    method: str
    defaults: Headers
    own: Headers
    body: bytes | None
    query: bytes
    upload: str | None

    def request(self, url: httpx.URL, offset: int) -> httpx.Request:
        if self.upload not in (None, "-") and url.path.endswith("/"):
            url = url.copy_with(path=url.path + quote(encode(base_name(self.upload or ""))))
        if self.query:
            escaped = quote(self.query, safe="!$%&'()*+,/:;=?@[]").encode()
            url = url.copy_with(query=b"&".join(filter(None, [url.query, escaped])))
        resuming = [("Range", f"bytes={offset}-")] if offset else []
        return make_request(self.method, url, self.defaults, [*self.own, *resuming], self.body)


async def contents(task: Task, name: str) -> bytes:
    try:
        with await open_input(task, name) as file:
            return await read_to_end(task, file)
    except OSError as failure:
        raise CommandError(f"({READ_ERROR}) Failed to read {name}: {failure.strerror}", READ_ERROR) from None


async def template_from(task: Task, args: Arguments) -> Template:
    has_data, has_form = args.last_of(*_DATA), args.last_of("form", "form-string")
    upload, in_query = args.get("upload-file"), "get" in args
    if sum(map(bool, (has_data and not in_query, has_form, upload, "head" in args))) > 1:
        raise CommandError("You can only select one HTTP request method")
    defaults = [("User-Agent", "curl (Pinion)"), ("Accept", "application/json" if "json" in args else "*/*")]
    method, body = "HEAD" if "head" in args else "GET", None
    query = [await _escaped(task, text) for text in args.all("url-query")]
    if has_data and in_query:
        query.insert(0, await _data(task, args))
    elif has_data:
        method, body = "POST", await _data(task, args)
        defaults.append(
            ("Content-Type", "application/" + ("json" if "json" in args else "x-www-form-urlencoded"))
        )
    elif has_form:
        boundary = "-" * 24 + urandom(8).hex()
        method, body = "POST", await _form(task, args, boundary)
        defaults.append(("Content-Type", f"multipart/form-data; boundary={boundary}"))
    elif upload:
        method, body = "PUT", await contents(task, upload)
    own, removed = await _headers(task, args)
    if has_form:  # The user's own Content-Type would lack the boundary.
        own = [(n, f"{v}; boundary={boundary}" if n.lower() == "content-type" else v) for n, v in own]
    defaults = [header for header in [*defaults, *_implied_headers(args)] if header[0].lower() not in removed]
    return Template(args.get("request", method), defaults, own, body, b"&".join(query), upload)


def _implied_headers(args: Arguments) -> Headers:
    headers = []
    if token := args.get("oauth2-bearer"):
        headers.append(("Authorization", f"Bearer {token}"))
    elif (login := args.get("user")) is not None:
        if ":" not in login:
            raise UsageError("option --user: give the password too, as USER:PASSWORD")
        headers.append(basic_authorization(*login.split(":", 1)))
    if "range" in args:
        headers.append(("Range", f"bytes={args.get('range')}"))
    if "compressed" in args:
        headers.append(("Accept-Encoding", "deflate, gzip"))
    return headers


async def _headers(task: Task, args: Arguments) -> tuple[Headers, set[str]]:
    """Those to add, and the names of those to leave out."""
    if not all("=" in cookie for cookie in args.all("cookie")):
        raise UsageError("option --cookie: cookie files are not supported")
    lines = [f"{name}: {args.get(key)}" for key, name in _SIMPLE_HEADERS.items() if key in args]
    for text in args.all("header"):
        lines += decode(await contents(task, text[1:])).splitlines() if text.startswith("@") else [text]
    own, removed = [], set()
    for name, colon, value in (line.partition(":") for line in lines):
        if value.strip():
            own.append((name, value.strip()))
        elif colon:
            removed.add(name.lower())
        elif name.endswith(";"):
            own.append((name[:-1], ""))
    return own, removed


async def _data(task: Task, args: Arguments) -> bytes:
    whole = b""
    for key, text in ((key, text or "") for key, text in args.given if key in _DATA):
        if key == "data-urlencode":
            piece = await _escaped(task, text)
        elif key != "data-raw" and text.startswith("@"):
            piece = await contents(task, text[1:])
            piece = piece.translate(None, b"\r\n\0") if key == "data" else piece
        else:
            piece = encode(text)
        whole += b"&" + piece if whole and key != "json" else piece
    return whole


async def _escaped(task: Task, text: str) -> bytes:
    name, mark, value = text.partition("=" if "=" in text else "@")
    data = await contents(task, value) if mark == "@" else encode(value if mark else name)
    return encode(f"{name}=" if mark and name else "") + quote_plus(data).encode()


async def _form(task: Task, args: Arguments, boundary: str) -> bytes:
    parts = []
    for key, text in ((key, text or "") for key, text in args.given if key in ("form", "form-string")):
        name, equals, value = text.partition("=")
        if not equals:
            raise UsageError(f"option --{key}: is badly used here")
        settings, data = {}, encode(value)
        if key == "form":
            settings = {setting: given.strip('"') for setting, given in _PART_SETTING.findall(value)}
            value = _PART_SETTING.sub("", value)
            path = _unquoted(value[1:])
            data = await contents(task, path) if value.startswith(("@", "<")) else encode(_unquoted(value))
            if value.startswith("@"):
                settings.setdefault("filename", base_name(path))
                kinds = (mimetypes.guess_type(each)[0] for each in (settings["filename"], path))
                settings.setdefault("type", next(filter(None, kinds), "application/octet-stream"))
        head = f"--{boundary}\r\nContent-Disposition: form-data; name={_field(name)}"
        head += f"; filename={_field(settings['filename'])}" if "filename" in settings else ""
        head += f"\r\nContent-Type: {settings['type']}" if "type" in settings else ""
        parts += [encode(head + "\r\n\r\n"), data, b"\r\n"]
    return b"".join([*parts, f"--{boundary}--\r\n".encode()])


def _unquoted(text: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", text[1:-1]) if re.fullmatch(r'(?s)"(?:[^"\\]|\\.)*"', text) else text


def _field(text: str) -> str:
    return '"' + re.sub(r'["\r\n]', lambda match: quote(match[0]), text) + '"'
