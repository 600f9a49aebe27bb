"""Fetches one address for curl, with its retries, and writes what comes."""

from __future__ import annotations

import asyncio
import posixpath
from time import monotonic

import httpx

from kernel.files import APPEND, O_CREAT, O_EXCL, O_WRONLY, WRITE, File
from kernel.guard import Forbidden
from kernel.task import Task
from kernel.text import decode, encode
from userland.commands.network.curl.options import number
from userland.commands.network.curl.request import Template
from userland.commands.network.curl.write_out import Value
from userland.commands.network.exchange import FAILURES, Exchange, head_lines, parse_url, suggested_name
from userland.options import Arguments
from userland.progress import ProgressBar

UNSUPPORTED, MALFORMED, NO_CONNECTION, HTTP_ERROR, WRITE_ERROR, TIMED_OUT, NO_RANGES = 1, 3, 7, 22, 23, 28, 33
_CODES: tuple[tuple[type[Exception], int], ...] = (
    (httpx.UnsupportedProtocol, UNSUPPORTED),
    (httpx.InvalidURL, MALFORMED),
    (httpx.TimeoutException, TIMED_OUT),
    (httpx.ConnectError, NO_CONNECTION),
    (Forbidden, NO_CONNECTION),
    (httpx.LocalProtocolError, 43),
    (httpx.TooManyRedirects, 47),
    (httpx.DecodingError, 61),
)
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


class Failed(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


async def warn(task: Task, args: Arguments, text: str) -> None:
    if "silent" not in args:
        await task.warn(f"Warning: {text}")


class Transfer:
    def __init__(
        self,
        task: Task,
        args: Arguments,
        template: Template,
        address: str,
        output: str | None,
        dump: File | None,
    ) -> None:
        """`output` is a file's name, `-` for standard output, or `None` for the remote name."""
        self._task, self._args, self._template = task, args, template
        self._address, self._output, self._dump = address, output, dump
        self._path = ""
        self._flags = WRITE
        self._file: File | None = None
        self._heads = b""
        self._started = self._answered = monotonic()
        self._timeout = httpx.Timeout(None, connect=number(args, "connect-timeout") or None)
        self.exchange = Exchange(task, self._timeout)

    async def run(self) -> Failed | None:
        args, retries = self._args, int(number(self._args, "retry"))
        deadline = monotonic() + (number(args, "retry-max-time") or float("inf"))
        for attempt in range(retries + 1):
            failure = await self._attempt()
            if failure and ("silent" not in args or "show-error" in args):
                await self._task.warn(f"curl: ({failure.code}) {failure}")
            if attempt == retries or monotonic() > deadline or not self._is_worth_retrying(failure):
                break
            asked = self.exchange.response.headers.get("retry-after", "") if self.exchange.response else ""
            delay = (
                int(asked[:6]) if asked.isdecimal() else number(args, "retry-delay") or min(2**attempt, 600)
            )
            await warn(
                self._task, args, f"Will retry in {delay:g} seconds. {retries - attempt} retries left."
            )
            await asyncio.sleep(delay)
        if failure and self._file and self._path and "remove-on-error" in args:
            await self._task.fs.unlink(self._path)
        return failure

    def _is_worth_retrying(self, failure: Failed | None) -> bool:
        response, code = self.exchange.response, failure.code if failure else 0
        return (
            code == TIMED_OUT
            or (
                code in (0, HTTP_ERROR) and response is not None and response.status_code in _PASSING_STATUSES
            )
            or (code == NO_CONNECTION and "retry-connrefused" in self._args)
            or (code != 0 and "retry-all-errors" in self._args)
        )

    async def _attempt(self) -> Failed | None:
        self.exchange = Exchange(self._task, self._timeout)
        self._file, self._heads, self._started = None, b"", monotonic()
        limit = number(self._args, "max-time")
        try:
            async with self.exchange:
                await (self._task.within(limit, self._fetch()) if limit else self._fetch())
        except Failed as failure:
            return failure
        except TimeoutError:
            spent = f"{(monotonic() - self._started) * 1000:.0f} milliseconds"
            return Failed(
                TIMED_OUT, f"Operation timed out after {spent} with {self.exchange.received} bytes received"
            )
        except FAILURES as failure:
            unfinished = 18 if self.exchange.response else 52
            code = next((code for kind, code in _CODES if isinstance(failure, kind)), unfinished)
            return Failed(code, str(failure) or "the connection failed")
        except OSError as failure:
            return Failed(WRITE_ERROR, f"Failed to write {self._path or 'the output'}: {failure.strerror}")
        finally:
            if self._file:
                self._file.release()
        return None

    async def _fetch(self) -> None:
        args, url = self._args, parse_url(self._address)
        self._check_protocol(url)
        name = url.raw_path.decode().partition("?")[0].rpartition("/")[2]
        if self._output is None and not name and "remote-header-name" not in args:
            raise Failed(WRITE_ERROR, "Remote file name has no length")
        self._name_output(name if self._output is None else self._output)
        offset = await self._offset()
        self._flags = APPEND if offset else WRITE
        limit = int(number(args, "max-redirs", 50))
        response = await self.exchange.send(
            self._template.request(url, offset),
            self._on_response,
            None if "location" not in args else limit if limit >= 0 else 1 << 30,
            keep_method="request" in args,
        )
        if self.exchange.redirects and "location" not in args:
            await warn(self._task, args, f"the browser followed a redirect, to {self.exchange.final_url}")
        if offset and response.status_code == 416:  # There is nothing more to get.
            return
        refusal = Failed(HTTP_ERROR, f"The requested URL returned error: {response.status_code}")
        failing = args.last_of("fail", "fail-with-body") if response.status_code >= 400 else None
        if failing == "fail":
            if self._heads and not self._path:
                await self._write(self._heads)
            raise refusal
        if offset and response.status_code != 206:
            raise Failed(NO_RANGES, "HTTP server doesn't seem to support byte ranges. Cannot resume.")
        if self._output is None and "remote-header-name" in args and (suggested := suggested_name(response)):
            self._name_output(suggested)
            self._flags = O_WRONLY | O_CREAT | O_EXCL  # A server may not choose which file to overwrite.
        await self._save()
        if failing:
            raise refusal

    def _check_protocol(self, url: httpx.URL) -> None:
        allowed = True
        for word in self._args.get("proto", "all").split(","):
            named = word.lstrip("+-=").lower() in ("all", url.scheme)
            allowed = named if word.startswith("=") else not word.startswith("-") if named else allowed
        if not allowed:
            raise Failed(UNSUPPORTED, f'Protocol "{url.scheme}" not supported or disabled')

    def _name_output(self, name: str) -> None:
        is_stream = name == self._output == "-"
        self._path = (
            "" if is_stream else posixpath.join(self._args.get("output-dir", ""), name or "curl_response")
        )

    async def _offset(self) -> int:
        if self._args.get("continue-at") != "-":
            return int(number(self._args, "continue-at"))
        stat = await self._task.fs.try_stat(self._path) if self._path else None
        return stat.size if stat else 0

    async def _on_response(self, response: httpx.Response) -> None:
        self._answered, lines = monotonic(), [*head_lines(response), ""]
        if "verbose" in self._args:
            request = response.request
            sent = [f"{decode(name)}: {decode(value)}" for name, value in request.headers.raw]
            sent = [f"{request.method} {request.url.raw_path.decode()} HTTP/1.1", *sent, ""]
            await self._task.warn(
                "\n".join([*(f"> {line}" for line in sent), *(f"< {line}" for line in lines)])
            )
        head = encode("".join(f"{line}\r\n" for line in lines))
        if self._dump:
            await self._task.write(head, self._dump)
        if self._args.last_of("include", "head"):
            self._heads += head
        self._check_protocol(httpx.URL(self.exchange.final_url))
        if response.next_request and "location" in self._args:
            self._check_protocol(response.next_request.url)

    async def _save(self) -> None:
        file = await self._open()
        await self._write(self._heads)
        has_bar = not (self._args.last_of("silent", "no-progress-meter") or file.terminal)
        await self.exchange.copy_body(
            self._write, ProgressBar(self._task, has_bar), "compressed" in self._args
        )

    async def _open(self) -> File:
        if self._file is None:
            if self._path and "create-dirs" in self._args:
                await self._task.fs.makedirs(posixpath.dirname(self._path) or ".")
            opening = self._task.fs.open(self._path, self._flags) if self._path else None
            self._file = await opening if opening else self._task.file(1).retain()
        return self._file

    async def _write(self, data: bytes) -> None:
        file = await self._open()
        if file.terminal and b"\0" in data and not self._args.last_of("output"):
            raise Failed(
                WRITE_ERROR, 'Binary output can mess up your terminal. Use "--output -" or "--output FILE".'
            )
        await self._task.write(data, file)

    def values(self, failure: Failed | None) -> dict[str, Value]:
        """The variables of --write-out."""
        exchange, spent = self.exchange, monotonic() - self._started
        response = exchange.response
        return {
            "content_type": response.headers.get("content-type") if response else None,
            "errormsg": str(failure) if failure else None,
            "exitcode": failure.code if failure else 0,
            "filename_effective": self._path or None,
            "http_code": response.status_code if response else 0,
            "method": response.request.method if response else self._template.method,
            "num_redirects": exchange.redirects,
            "redirect_url": str(response.next_request.url) if response and response.next_request else None,
            "response_code": response.status_code if response else 0,
            "size_download": response.num_bytes_downloaded if response else 0,
            "size_upload": len(self._template.body or b""),
            "speed_download": int(exchange.received / max(spent, 0.001)),
            "time_starttransfer": max(self._answered - self._started, 0.0),
            "time_total": spent,
            "url": self._address,
            "url_effective": exchange.final_url or self._address,
        }
