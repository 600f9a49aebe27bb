"""A scripted model service that streams chat completions as OpenRouter documents them.

with ModelServer([Say("Looking.", call("read_file", path="a")), Say("", call("task_complete", summary="ok"))]) as m:
    ...  # Use m.base_url and m.key. m.requests gets the body of each request.
"""

import json
from dataclasses import dataclass, field

from tests.servers import Handler, LoopbackServer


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
        if self.path.partition("?")[0] == "/v1/models":
            self.answer(200, {"data": [{"id": "scripted", "context_length": self.service.context}]})
        else:
            self.refuse(Refuse(404))

    def do_POST(self):
        body, service = json.loads(self.body()), self.service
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
            self.wfile.write(f": OPENROUTER PROCESSING\n\ndata: {data}\n\n".encode())


class ModelServer(LoopbackServer):
    """Each request takes the next step of `script`: a `Say`, a `Refuse`, or a function of the request's body."""

    handler = _Model

    def __init__(self, script=(), key="sk-test-0123456789"):
        super().__init__()
        self.cors["Access-Control-Allow-Headers"] = (
            "Authorization, Content-Type, HTTP-Referer, X-OpenRouter-Title"
        )
        self.script, self.key, self.context = list(script), key, 200_000
        self.base_url = f"{self.origin}/v1"
        self.requests = []

    def next_step(self, body):
        step = self.script.pop(0) if self.script else Say("OK.")
        return step(body) if callable(step) else step

    def results(self):
        """The tool results in the latest request."""
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]
