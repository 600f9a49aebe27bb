"""A scripted model service that streams chat completions as OpenRouter documents them, and Anthropic's messages.

with ModelServer([Say("Looking.", call("read_file", path="a")), Say("", call("task_complete", summary="ok"))]) as m:
    ...  # Use m.base_url and m.key. m.requests gets the body of each request.
"""

import json
from base64 import urlsafe_b64encode
from dataclasses import dataclass, field
from hashlib import sha256
from secrets import token_hex
from urllib.parse import parse_qsl, urlsplit

from tests.servers import Handler, LoopbackServer

OTHER_MODELS = (
    {
        "id": "maker/large",
        "context_length": 1_000_000,
        "pricing": {"prompt": "0.000003", "completion": "0.000015"},
    },
    {"id": "maker/router", "context_length": None, "pricing": {"prompt": "-1", "completion": "-1"}},
)


def call(name, **arguments):
    return name, json.dumps(arguments)


class Say:
    """A reply. With `cut`, the connection drops after that many events; with `stall`, it hangs there."""

    def __init__(self, text="", *calls, reasoning="", finish=None, cut=None, stall=None, tokens=100):
        self.text, self.calls, self.reasoning, self.tokens = text, calls, reasoning, tokens
        self.finish = finish or ("tool_calls" if calls else "stop")
        self.cut, self.stall = cut, stall


@dataclass
class Refuse:
    status: int
    message: str = "No."
    headers: dict = field(default_factory=dict)
    mid_stream: bool = False


def pieces(text, size=7):
    return [text[start : start + size] for start in range(0, len(text), size)]


def _chunk(delta, finish=None, **extra):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return {
        "id": "gen-1",
        "object": "chat.completion.chunk",
        "model": "scripted",
        "choices": [choice],
        **extra,
    }


def _chunks(say, number):
    yield _chunk({"role": "assistant", "content": None})
    for piece in pieces(say.reasoning):
        yield _chunk({"reasoning": piece, "reasoning_details": [{"type": "reasoning.text", "text": piece}]})
    if say.reasoning:
        yield _chunk({"reasoning_details": [{"type": "reasoning.text", "signature": "signed"}]})
    for piece in pieces(say.text):
        yield _chunk({"content": piece})
    for index, (name, arguments) in enumerate(say.calls):
        function = {"name": name, "arguments": ""}
        yield _chunk({"tool_calls": [{"index": index, "id": f"call_{number}_{index}", "function": function}]})
        for piece in pieces(arguments, 7 + len(arguments) // 50):
            yield _chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield _chunk({}, say.finish)
    yield _chunk({}, say.finish, usage={"prompt_tokens": say.tokens, "completion_tokens": 10, "cost": 0.01})


def _message_events(say, number):
    """The same reply in Anthropic's format."""
    yield {
        "type": "message_start",
        "message": {"usage": {"input_tokens": 1, "cache_read_input_tokens": say.tokens - 1}},
    }
    blocks = []
    if say.reasoning:
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(say.reasoning)]
        blocks.append(
            (
                {"type": "thinking", "thinking": ""},
                [*deltas, {"type": "signature_delta", "signature": "signed"}],
            )
        )
    if say.text:
        blocks.append(
            (
                {"type": "text", "text": ""},
                [{"type": "text_delta", "text": piece} for piece in pieces(say.text)],
            )
        )
    for index, (name, arguments) in enumerate(say.calls):
        start = {"type": "tool_use", "id": f"toolu_{number}_{index}", "name": name, "input": {}}
        blocks.append(
            (start, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(arguments)])
        )
    for index, (start, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "ping"}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    reason = {"tool_calls": "tool_use", "stop": "end_turn", "length": "max_tokens"}[say.finish]
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 10}}
    yield {"type": "message_stop"}


def _malformed(messages):
    """What real services refuse: a call with no result, a result with no call, or arguments that do not parse."""
    waiting = []
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                return "a tool result answers no call"
            waiting.remove(message["tool_call_id"])
        elif waiting:
            break
        for each in message.get("tool_calls", ()):
            json.loads(each["function"]["arguments"])
            waiting.append(each["id"])
    return "a tool call has no result" if waiting else None


class _Model(Handler):
    def do_GET(self):
        address, service = urlsplit(self.path), self.service
        if address.path == "/v1/models":
            self.answer(200, {"data": [{"id": "scripted", "context_length": service.context}, *OTHER_MODELS]})
        elif address.path == "/auth":  # The user agrees at once.
            query = dict(parse_qsl(address.query))
            code = token_hex(8)
            service.sign_ins[code] = query["code_challenge_method"], query["code_challenge"]
            self.answer(302, headers={"Location": f"{query['callback_url']}?code={code}"})
        else:
            self.refuse(Refuse(404))

    def give_key(self, body):
        method, challenge = self.service.sign_ins.pop(body["code"], ("S256", None))
        digest = urlsafe_b64encode(sha256(body["code_verifier"].encode()).digest()).decode().rstrip("=")
        if body["code_challenge_method"] != method:
            return self.refuse(Refuse(400, "Invalid code_challenge_method"))
        if digest != challenge:
            return self.refuse(Refuse(403, "Invalid code or code_verifier"))
        return self.answer(200, {"key": self.service.key, "user_id": "user_1"})

    def do_POST(self):
        body, service = json.loads(self.body()), self.service
        if self.path == "/v1/auth/keys":
            return self.give_key(body)
        if self.path == "/v1/messages":
            return self.messages(body)
        offered = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.path != "/v1/chat/completions":
            return self.refuse(Refuse(404))
        if offered != service.key:
            return self.refuse(Refuse(401, f"Incorrect key: {offered}"))
        if problem := _malformed(body["messages"]):
            return self.refuse(Refuse(400, problem))
        service.requests.append(body)
        step = service.next_step(body)
        if isinstance(step, Refuse) and not step.mid_stream:
            return self.refuse(step)
        if isinstance(step, Refuse):
            return self.stream([_chunk({}, "error", error={"code": step.status, "message": step.message})])
        return self.stream([*_chunks(step, len(service.requests)), "[DONE]"], step.cut, step.stall)

    def messages(self, body):
        service, roles = self.service, [message["role"] for message in body["messages"]]
        if self.headers["x-api-key"] != service.key or not self.headers["anthropic-version"]:
            return self.refuse(Refuse(401, "invalid x-api-key"))
        if "max_tokens" not in body or roles != ["user", "assistant"] * (len(roles) // 2) + ["user"]:
            return self.refuse(Refuse(400, "max_tokens is required, and roles must alternate"))
        service.requests.append(body)
        step = service.next_step(body)
        if isinstance(step, Refuse) and not step.mid_stream:
            return self.refuse(step)
        if isinstance(step, Refuse):
            return self.stream(
                [{"type": "error", "error": {"type": "overloaded_error", "message": step.message}}]
            )
        return self.stream(list(_message_events(step, len(service.requests))), step.cut, step.stall)

    def refuse(self, refusal):
        self.answer(
            refusal.status, {"error": {"code": refusal.status, "message": refusal.message}}, refusal.headers
        )

    def stream(self, events, cut=None, stall=None):
        self.close_connection = True
        self.begin(200, {"Content-Type": "text/event-stream", "Connection": "close"})
        for number, event in enumerate(events):
            if number == stall:
                self.service.closing.wait()
            if number in (cut, stall):
                return
            data = event if isinstance(event, str) else json.dumps(event)
            lead = f"event: {event['type']}" if "type" in event else ": OPENROUTER PROCESSING\n"
            self.wfile.write(f"{lead}\ndata: {data}\n\n".encode())


class ModelServer(LoopbackServer):
    """Each request takes the next step of `script`: a `Say`, a `Refuse`, or a function of the request's body."""

    handler = _Model

    def __init__(self, script=(), key="sk-test-0123456789"):
        super().__init__()
        self.cors["Access-Control-Allow-Headers"] = (
            "Authorization, Content-Type, HTTP-Referer, X-OpenRouter-Title, "
            "x-api-key, anthropic-version, anthropic-dangerous-direct-browser-access"
        )
        self.script, self.key, self.context = list(script), key, 200_000
        self.base_url = f"{self.origin}/v1"
        self.requests = []
        self.sign_ins = {}

    def next_step(self, body):
        step = self.script.pop(0) if self.script else Say("OK.")
        return step(body) if callable(step) else step

    def results(self):
        """The tool results in the latest request."""
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]
