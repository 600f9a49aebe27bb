"""OpenAI's chat-completions format, which OpenRouter, Ollama, LM Studio and llama.cpp also speak."""

import json
import secrets
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from typing import Any

from agent.history import CallResult, Delta, Observer, Prompt, Record, Reply, ToolCall, Usage
from agent.providers import ModelError, Question
from agent.providers.endpoint import Endpoint
from agent.tools import parse_arguments


class OpenAI:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._model = endpoint.service.settings["name"]

    async def reply(self, question: Question, show: Observer) -> Reply:
        draft = _Draft()
        async with self._endpoint.stream("/chat/completions", self._body(question)) as chunks:
            async for chunk in chunks:
                if chunk is None:
                    draft.finish = draft.finish or "stop"
                elif failure := chunk.get("error"):
                    code = failure.get("code") if isinstance(failure, dict) else None
                    raise self._endpoint.error(code if isinstance(code, int) else 500, failure)
                else:
                    for delta in draft.add(chunk):
                        await show(delta)
        return draft.reply()

    async def check(self) -> list[str]:
        # Many services list their models without a key, so only a real request proves one.
        if self._model:
            body = {
                "model": self._model,
                "messages": [{"role": "user", "content": "Say OK."}],
                "stream": True,
            }
            async with self._endpoint.stream("/chat/completions", body):
                pass
        try:
            return sorted(str(model["id"]) for model in (await self._endpoint.get("/models"))["data"])
        except (ModelError, TypeError, LookupError) as failure:
            if self._model:
                return []
            raise ModelError(f"No models could be listed. {failure}") from None

    def _body(self, question: Question) -> dict[str, Any]:
        messages = [message for record in question.records if (message := _message(record))]
        body: dict[str, Any] = {
            "model": self._model,
            "messages": [{"role": "system", "content": question.instructions}, *messages],
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if question.tools:
            body["tools"] = [{"type": "function", "function": asdict(tool)} for tool in question.tools]
        return body


def _message(record: Record) -> dict[str, Any] | None:
    if isinstance(record, Prompt):
        return {"role": "user", "content": record.text}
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
    if record.signed_reasoning:
        message["reasoning_details"] = record.signed_reasoning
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
