"""Anthropic's Messages API."""

from dataclasses import dataclass, field
from typing import Any

from agent.history import CallResult, Delta, Observer, Prompt, Record, Reply, ToolCall, Usage
from agent.providers import ContextFull, ModelError, Question
from agent.providers.listed import ListedProvider
from agent.tools import parse_arguments

Block = dict[str, Any]

DEFAULT_MAX_TOKENS = 8192
MAX_TOKENS = 32_000
_CACHED = {"cache_control": {"type": "ephemeral"}}
_THINKING = ("thinking", "redacted_thinking")
_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}
_DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}
_PROMPT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class Anthropic(ListedProvider):
    listing = "/models?limit=1000"

    async def reply(self, question: Question, show: Observer) -> Reply:
        draft = _Draft()
        async with self.endpoint.stream("/messages", await self._body(question)) as events:
            async for event in events:
                if event["type"] == "error":
                    raise self.endpoint.error(_STATUSES.get(event["error"].get("type"), 500), event["error"])
                if delta := draft.add(event):
                    await show(delta)
        return draft.reply()

    async def _body(self, question: Question) -> dict[str, Any]:
        messages: list[dict[str, Any]] = []
        for record in question.records:
            role = "assistant" if isinstance(record, Reply) else "user"
            if (blocks := _blocks(record)) and messages and messages[-1]["role"] == role:
                messages[-1]["content"] += blocks
            elif blocks:
                messages.append({"role": role, "content": blocks})
        messages[-1]["content"][-1] = messages[-1]["content"][-1] | _CACHED
        return {
            "model": self.model,
            "max_tokens": min((await self.entry()).get("max_tokens") or DEFAULT_MAX_TOKENS, MAX_TOKENS),
            "system": [{"type": "text", "text": question.instructions, **_CACHED}],
            "tools": [
                {"name": t.name, "description": t.description, "input_schema": t.parameters}
                for t in question.tools
            ],
            "messages": messages,
            "stream": True,
        }


def _blocks(record: Record) -> list[Block]:
    if isinstance(record, CallResult):
        return [
            {
                "type": "tool_result",
                "tool_use_id": record.id,
                "content": record.output,
                "is_error": not record.ok,
            }
        ]
    if not isinstance(record, Prompt | Reply):
        return []
    text = [{"type": "text", "text": record.text}] if record.text.strip() else []
    if isinstance(record, Prompt):
        return [*map(_image, record.images), *text]
    calls = [
        {"type": "tool_use", "id": c.id, "name": c.name, "input": parse_arguments(c) or {}}
        for c in record.calls
    ]
    thinking = [block for block in record.signed_reasoning if block.get("type") in _THINKING]
    return [*thinking, *text, *calls] if text or calls else []


def _image(address: str) -> Block:
    media_type, _, data = address.removeprefix("data:").partition(";base64,")
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


@dataclass
class _Draft:
    blocks: dict[int, Block] = field(default_factory=dict)
    counts: dict[str, Any] = field(default_factory=dict)
    stop_reason: str = ""
    ended: bool = False

    def add(self, event: dict[str, Any]) -> Delta | None:
        match event["type"]:
            case "message_start":
                self.counts |= event["message"].get("usage") or {}
            case "content_block_start":
                self.blocks[event["index"]] = event["content_block"]
            case "content_block_delta" if name := _DELTA_FIELDS.get(event["delta"]["type"]):
                block, piece = self.blocks[event["index"]], event["delta"][name]
                block[name] = (block.get(name) or "") + piece
                if piece and name in ("text", "thinking"):
                    return Delta(piece, name == "thinking")
            case "message_delta":
                self.stop_reason = event["delta"].get("stop_reason") or self.stop_reason
                self.counts |= {name: count for name, count in (event.get("usage") or {}).items() if count}
            case "message_stop":
                self.ended = True
        return None

    def reply(self) -> Reply:
        if not self.ended:
            raise ModelError("The model's reply was cut off.", retryable=True)
        if self.stop_reason == "refusal":
            raise ModelError("The model declined to go on with this request.")
        if self.stop_reason == "model_context_window_exceeded":
            raise ContextFull("The conversation no longer fits in the model's context.")
        blocks = list(self.blocks.values())
        return Reply(
            "".join(block["text"] for block in blocks if block["type"] == "text"),
            [
                ToolCall(b["id"], b["name"], b.get("partial_json", ""))
                for b in blocks
                if b["type"] == "tool_use"
            ],
            Usage(
                sum(self.counts.get(name) or 0 for name in _PROMPT_COUNTS),
                self.counts.get("output_tokens") or 0,
            ),
            "".join(block.get("thinking", "") for block in blocks),
            [block for block in blocks if block["type"] in _THINKING],
            self.stop_reason == "max_tokens",
        )
