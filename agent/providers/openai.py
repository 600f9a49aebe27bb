"""OpenAI's chat-completions format, which OpenRouter, Ollama, LM Studio and llama.cpp also speak."""

import json
import secrets
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from typing import Any

from agent.history import CallResult, Delta, Observer, Prompt, Record, Reply, ToolCall, Usage
from agent.providers import ModelError, Question
from agent.providers.listed import ListedProvider
from agent.tools import parse_arguments


class OpenAI(ListedProvider):
    async def reply(self, question: Question, show: Observer) -> Reply:
        draft = _Draft()
        async with self.endpoint.stream("/chat/completions", self._body(question)) as chunks:
            async for chunk in chunks:
                if chunk is None:
                    draft.finish = draft.finish or "stop"
                elif failure := chunk.get("error"):
                    code = failure.get("code") if isinstance(failure, dict) else None
                    raise self.endpoint.error(code if isinstance(code, int) else 500, failure)
                else:
                    for delta in draft.add(chunk):
                        await show(delta)
        return draft.reply()

    def _body(self, question: Question) -> dict[str, Any]:
        messages = [message for record in question.records if (message := _message(record))]
        body: dict[str, Any] = {
            "model": self.model,
            "messages": [{"role": "system", "content": question.instructions}, *messages],
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if question.tools:
            body["tools"] = [{"type": "function", "function": asdict(tool)} for tool in question.tools]
        return body


class OpenRouter(OpenAI):
    listing = "/models?supported_parameters=tools"

    def _body(self, question: Question) -> dict[str, Any]:
        body = super()._body(question)
        if self.model.startswith("anthropic/"):  # The others cache unasked.
            body["cache_control"] = {"type": "ephemeral"}
        if question.conversation:
            body["session_id"] = question.conversation
        return body


def _message(record: Record) -> dict[str, Any] | None:
    if isinstance(record, Prompt):
        images = [{"type": "image_url", "image_url": {"url": address}} for address in record.images]
        return {
            "role": "user",
            "content": [{"type": "text", "text": record.text}, *images] if images else record.text,
        }
    if isinstance(record, CallResult):
        return {"role": "tool", "tool_call_id": record.id, "content": record.output}
    if not isinstance(record, Reply) or not (record.text or record.calls):
        return None
    message: dict[str, Any] = {"role": "assistant", "content": record.text or None}
    if record.calls:
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": _sendable(call)}}
            for call in record.calls
        ]
    if details := [each for each in record.signed_reasoning if each.get("type", "").startswith("reasoning.")]:
        message["reasoning_details"] = details
    return message


def _sendable(call: ToolCall) -> str:
    """Services refuse a whole conversation if an earlier call's arguments do not parse."""
    return call.arguments if call.arguments.strip() and parse_arguments(call) is not None else "{}"


@dataclass
class _CallDraft:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)


@dataclass
class _Draft:
    """A reply, as its chunks arrive."""

    text: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    details: list[dict[str, Any]] = field(default_factory=list)
    calls: dict[int, _CallDraft] = field(default_factory=lambda: defaultdict(_CallDraft))
    usage: Usage = field(default_factory=Usage)
    finish: str = ""

    def add(self, chunk: dict[str, Any]) -> list[Delta]:
        if usage := chunk.get("usage"):
            counts = (int(usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens"))
            self.usage = Usage(next(counts), next(counts), float(usage.get("cost") or 0))
        if not chunk.get("choices"):
            return []
        choice = chunk["choices"][0]
        self.finish = choice.get("finish_reason") or self.finish
        delta = choice.get("delta") or choice.get("message") or {}
        for position, part in enumerate(delta.get("tool_calls") or ()):
            call, function = self.calls[part.get("index", position)], part.get("function") or {}
            call.id, call.name = call.id or part.get("id") or "", call.name or function.get("name") or ""
            arguments = function.get("arguments") or ""
            call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))
        for detail in delta.get("reasoning_details") or ():
            self._add_detail(detail)
        self.reasoning.append(delta.get("reasoning") or delta.get("reasoning_content") or "")
        self.text.append(delta.get("content") or delta.get("refusal") or "")
        return [each for each in (Delta(self.reasoning[-1], True), Delta(self.text[-1])) if each.text]

    def _add_detail(self, detail: dict[str, Any]) -> None:
        last = self.details[-1] if self.details else {}
        is_fragment = last.get("type") == detail.get("type") == "reasoning.text" and not last.get("signature")
        if is_fragment and last.get("index") == detail.get("index"):
            text = (last.get("text") or "") + (detail.get("text") or "")
            last |= {name: value for name, value in detail.items() if value} | {"text": text}
        else:
            self.details.append(detail)

    def reply(self) -> Reply:
        if self.finish in ("", "error"):
            raise ModelError("The model's reply was cut off.", retryable=True)
        if self.finish == "content_filter":
            raise ModelError("The model service withheld the reply (content filter).")
        calls: dict[str, ToolCall] = {}
        for _, call in sorted(self.calls.items()):
            name = call.id if call.id and call.id not in calls else f"call_{secrets.token_hex(6)}"
            calls[name] = ToolCall(name, call.name, "".join(call.arguments))
        text, reasoning = "".join(self.text), "".join(self.reasoning)
        return Reply(text, list(calls.values()), self.usage, reasoning, self.details, self.finish == "length")
