"""An httpx transport on the browser's `fetch`, which streams the response and aborts when it is dropped."""

from collections.abc import AsyncIterator, Awaitable
from typing import Any

import httpx
import js
from pyodide.ffi import JsException, to_js

# The browser sets these itself. Firefox would send a User-Agent, and so ask for a CORS preflight.
BROWSER_HEADERS = {
    "host",
    "connection",
    "accept-encoding",
    "content-length",
    "transfer-encoding",
    "user-agent",
}


class FetchTransport(httpx.AsyncBaseTransport):
    """Sends no cookies and no referrer, and never answers from the browser's cache.

    A browser hides where a redirect leads, so the caller cannot vet it first. A redirect is therefore an
    error unless the request's extension `redirect` is "follow". The response's extension `url` says
    where it ended.
    """

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if request.url.scheme not in ("http", "https"):
            raise httpx.UnsupportedProtocol(f"a browser cannot fetch {request.url.scheme}: addresses")
        exchange = _Exchange(request)
        outgoing = await exchange.outgoing()
        try:
            answer = await exchange.wait(js.fetch(outgoing))
        except JsException as error:
            raise httpx.ConnectError(_explain_failure(request.url)) from error
        if answer.type == "opaqueredirect":
            raise httpx.TransportError(
                f"{request.url.host} answered with a redirect, whose target a browser cannot check: "
                "use the final address"
            )
        headers = httpx.Headers([(name, value) for name, value in answer.headers], encoding="latin-1")
        if headers.pop("content-encoding", None):  # The browser has already decoded the body.
            headers.pop("content-length", None)
        extensions = {"url": answer.url, "reason_phrase": answer.statusText.encode("latin-1", "replace")}
        return httpx.Response(
            answer.status, headers=headers, stream=_Body(exchange, answer.body), extensions=extensions
        )


def _explain_failure(url: httpx.URL) -> str:
    """Browsers give scripts one error for every cause, so name the causes that are possible."""
    origin = f"{url.scheme}://{url.netloc.decode()}"
    if not js.navigator.onLine:
        return f"cannot reach {origin}: the browser is offline"
    causes = f"it is unreachable, or it does not allow requests from {js.location.origin} (CORS)"
    if url.scheme == "http" and js.location.protocol == "https:":
        causes += ", or the browser bars plain HTTP from an HTTPS page"
    return f"cannot reach {origin}: {causes}"


class _Exchange:
    """One request, with the means to abort it."""

    def __init__(self, request: httpx.Request) -> None:
        self._request = request
        self._controller = js.AbortController.new()
        self.abort = self._controller.abort.bind(self._controller)

    async def outgoing(self) -> Any:
        request = self._request
        options = {
            "method": request.method,
            "headers": [
                [name.decode("latin-1"), value.decode("latin-1")]
                for name, value in request.headers.raw
                if name.decode("latin-1").lower() not in BROWSER_HEADERS
            ],
            "body": await request.aread() or None,
            "redirect": "follow" if request.extensions.get("redirect") == "follow" else "manual",
            "credentials": "omit",
            "referrerPolicy": "no-referrer",
            "cache": "no-store",
            "signal": self._controller.signal,
        }
        try:
            return js.Request.new(str(request.url.copy_with(userinfo=b"")), to_js(options))
        except JsException as error:
            raise httpx.LocalProtocolError(f"the browser refuses this request: {error.message}") from error

    async def wait(self, promise: Awaitable[Any]) -> Any:
        """Wait for the server, for no longer than the read timeout. Giving up aborts the request."""
        seconds = self._request.extensions.get("timeout", {}).get("read")
        timer = None if seconds is None else js.setTimeout(self.abort, min(seconds * 1000, 2**31 - 1))
        try:
            return await promise
        except BaseException as error:
            timed_out = self._controller.signal.aborted and isinstance(error, JsException)
            self.abort()
            if timed_out:
                raise httpx.ReadTimeout(f"{self._request.url.host} sent nothing for {seconds:g} s") from None
            raise
        finally:
            js.clearTimeout(timer)


class _Body(httpx.AsyncByteStream):
    def __init__(self, exchange: _Exchange, stream: Any) -> None:
        self._exchange = exchange
        self._reader = stream.getReader() if stream else None

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            while self._reader and not (part := await self._exchange.wait(self._reader.read())).done:
                yield part.value.to_bytes()
        except JsException as error:
            raise httpx.ReadError("the connection broke before the response ended") from error

    async def aclose(self) -> None:
        self._exchange.abort()
