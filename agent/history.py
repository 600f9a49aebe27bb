"""The records that make up a conversation, and the passing events that are shown but not kept."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Literal

INTERRUPTED = "Interrupted. It may have run in part: check before repeating it."
Outcome = Literal["done", "stopped", "paused", "failed"]


@dataclass(frozen=True, slots=True)
class Header:
    id: str
    title: str
    cwd: str
    started_ms: int
    fork: str = ""
    """The fork of the workspace in which this agent works, if it has one."""
    program: str = ""
    """The name of the ACP agent that takes its turns, if Pinion's own does not."""


@dataclass(frozen=True, slots=True)
class TurnBegan:
    author: str
    """The name under which the store records this turn's changes."""
    checkpoint: int | None
    """`None` if the turn cannot be undone, because its project is not in the store."""
    read_only: bool = False


@dataclass(frozen=True, slots=True)
class Prompt:
    text: str
    images: list[str] = field(default_factory=list)
    """`data:` addresses."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """JSON text, as the model sent it, which may be malformed."""


@dataclass(frozen=True, slots=True)
class Usage:
    prompt: int = 0
    completion: int = 0
    cost: float = 0.0
    """In US dollars, where the service says."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.prompt + other.prompt, self.completion + other.completion, self.cost + other.cost)


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    calls: list[ToolCall] = field(default_factory=list)
    usage: Usage = Usage()
    reasoning: str = ""
    signed_reasoning: list[dict[str, Any]] = field(default_factory=list)
    """The provider's own blocks, which go back to it unaltered."""
    truncated: bool = False
    """The model ran into its output limit."""


@dataclass(frozen=True, slots=True)
class CallBegan:
    """Saved before a tool runs, so that after a crash the call is known to have perhaps had its effect."""

    id: str
    name: str
    subject: str


@dataclass(frozen=True, slots=True)
class CallResult:
    id: str
    ok: bool
    output: str
    diff: str = ""


@dataclass(frozen=True, slots=True)
class Summary:
    """From here on, the model is shown this text in place of the records before number `kept_from`."""

    text: str
    kept_from: int
    usage: Usage = Usage()


@dataclass(frozen=True, slots=True)
class Grant:
    """The user has allowed something for the rest of the conversation: a `Crossing`'s kind, or a `secret` file."""

    kind: str
    subject: str


@dataclass(frozen=True, slots=True)
class Reverted:
    """The changes of the author `undone` were reversed, under the name `author`. Reversing that is a redo."""

    undone: str
    author: str
    note: str
    """What the model is told."""


@dataclass(frozen=True, slots=True)
class Ending:
    outcome: Outcome
    summary: str = ""


Record = Header | TurnBegan | Prompt | Reply | CallBegan | CallResult | Summary | Grant | Reverted | Ending


@dataclass(frozen=True, slots=True)
class Delta:
    text: str
    reasoning: bool = False


@dataclass(frozen=True, slots=True)
class CallOutput:
    id: str
    text: str


@dataclass(frozen=True, slots=True)
class Retry:
    why: str
    seconds: float


@dataclass(frozen=True, slots=True)
class Asking:
    """The turn waits for the user to allow or refuse a crossing."""

    id: int
    kind: str
    subject: str
    detail: str


@dataclass(frozen=True, slots=True)
class Notice:
    """Something went wrong that does not end the turn."""

    text: str


Event = Record | Notice | Delta | CallOutput | Retry | Asking
Observer = Callable[[Event], Awaitable[None]]
