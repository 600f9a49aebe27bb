"""Messages for the agent. Everything in its events came from a model or a file: show it as text."""

from dataclasses import dataclass

from system.protocol.frames import Message, Request
from system.protocol.session import ModelSettings


@dataclass
class Conversation(Message):
    id: str
    title: str
    cwd: str
    started_ms: int


@dataclass
class UserSaid(Message):
    text: str


@dataclass
class ModelSaid(Message):
    """The next piece of the model's reply."""

    text: str
    reasoning: bool = False


@dataclass
class ToolStarted(Message):
    id: str
    name: str
    subject: str
    """The path or the command, for a card's heading."""


@dataclass
class ToolPrinted(Message):
    """Live output. `ToolFinished.output` replaces it."""

    id: str
    text: str


@dataclass
class ToolFinished(Message):
    id: str
    ok: bool
    output: str
    diff: str = ""
    """A unified diff, if the tool changed a file."""


@dataclass
class TokensUsed(Message):
    """Totals for the conversation so far."""

    prompt: int
    completion: int


@dataclass
class Retrying(Message):
    """The reply under way failed, so drop what `ModelSaid` of it."""

    why: str
    seconds: float


@dataclass
class TurnEnded(Message):
    outcome: str
    """`done`, `stopped`, `paused` (at the step limit) or `failed`."""
    summary: str
    """The summary given to `task_complete`, or what went wrong. Empty after a plain reply."""


AgentEvent = (
    Conversation
    | UserSaid
    | ModelSaid
    | ToolStarted
    | ToolPrinted
    | ToolFinished
    | TokensUsed
    | Retrying
    | TurnEnded
)


@dataclass
class RunAgent(Request[None, AgentEvent]):
    """One turn, in a new conversation or the one given. Events go from `Conversation` to `TurnEnded`.

    To stop it and still hear how it ended, send `StopAgent`. A cancel stops it too.
    """

    prompt: str
    conversation: str | None = None
    cwd: str | None = None
    """The project of a new conversation."""


@dataclass
class StopAgent(Request[None, None]):
    conversation: str


@dataclass
class ListConversations(Request[list[Conversation], None]):
    """The most recently used first."""


@dataclass
class LoadConversation(Request[list[AgentEvent], None]):
    """The events that draw it as it stands."""

    id: str


@dataclass
class DeleteConversation(Request[None, None]):
    id: str


@dataclass
class CheckModel(Request[list[str], None]):
    """Try these settings, and fail with what is wrong. Gives the names of the models that the service lists."""

    model: ModelSettings
