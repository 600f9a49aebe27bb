"""MCP's HTTP transport, in both generations: one POST for each message, answered in JSON or as an event stream."""

import asyncio
from base64 import b64encode
from collections.abc import Mapping
from itertools import count

import httpx
from httpx_sse import EventSource

from agent.protocols.rpc import Message, RpcError, result_of
from kernel import safe_json
from kernel.errors import Refusal
from kernel.network import Gate, Policy

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"


class Unreachable(Refusal):
    """No answer came. In a browser, that is also how a refused preflight looks."""


def header_value(text: str) -> str:
    plain = (
        text.isascii() and text.isprintable() and text == text.strip() and not text.startswith("=?base64?")
    )
    return text if plain else f"=?base64?{b64encode(text.encode()).decode()}?="


class HttpServer:
    def __init__(self, gate: Gate, policy: Policy, purpose: str) -> None:
        self._gate, self._policy, self._purpose = gate, policy, purpose
        self._numbers = count(1)
        self._session: dict[str, str] = {}
        self.alive = True

    async def request(
        self, method: str, params: Message, headers: Mapping[str, str] | None = None
    ) -> Message:
        message = {"id": next(self._numbers), "method": method, "params": params}
        result = result_of(await asyncio.ensure_future(self._post(message, dict(headers or {}))))
        if method == "initialize":
            self._session["MCP-Protocol-Version"] = str(result.get("protocolVersion"))
        return result

    async def notify(self, method: str, params: Message) -> None:
        await asyncio.ensure_future(self._post({"method": method, "params": params}, {}))

    def close(self) -> None:
        self.alive = False

    async def _post(self, message: Message, headers: dict[str, str]) -> Message:
        params, url = message["params"], self._policy.services[self._purpose].url
        headers |= {"Accept": "application/json, text/event-stream", **self._session}
        if version := params.get("_meta", {}).get(VERSION_KEY):
            headers |= {"MCP-Protocol-Version": version, "Mcp-Method": message["method"]}
            headers |= {"Mcp-Name": header_value(params["name"])} if "name" in params else {}
        try:
            client = self._gate.client(self._policy, self._purpose)
            async with (
                client,
                client.stream("POST", url, json={"jsonrpc": "2.0", **message}, headers=headers) as response,
            ):
                if session := response.headers.get("Mcp-Session-Id"):
                    self._session["Mcp-Session-Id"] = session
                return await self._answer(response, message.get("id"))
        except httpx.HTTPError as failure:
            raise Unreachable(str(failure) or type(failure).__name__) from None
        except (ValueError, AttributeError):
            raise Refusal("its answer is not MCP") from None

    async def _answer(self, response: httpx.Response, number: int | None) -> Message:
        if response.status_code in (401, 403):
            raise Refusal(f"it refused the token, or this page's origin ({response.status_code})")
        if response.status_code == 404 and self._session:
            self.alive = False  # The session has expired, and the next call starts another.
        if "text/event-stream" in response.headers.get("content-type", ""):
            async for event in EventSource(response).aiter_sse():
                message: Message = safe_json.loads(event.data or "{}")
                if message.get("id") == number and "method" not in message:
                    return message
            raise Unreachable("its answer was cut off")
        await response.aread()
        if "json" in response.headers.get("content-type", "") and response.text:
            body: Message = safe_json.loads(response.text)
            if response.is_success or isinstance(body.get("error"), dict):
                return body
        if not response.is_success:
            raise RpcError(f"it answered {response.status_code}")
        return {}
