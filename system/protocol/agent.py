"""Messages for the agent. Everything in its events came from a model or a file: show it as text."""

from dataclasses import dataclass, field
from typing import Literal

from system.protocol.frames import Message, Request
from system.protocol.session import ModelSettings, Program


@dataclass
class Conversation(Message):
    id: str
    title: str
    cwd: str
    started_ms: int
    forked: bool = False
    interrupted: bool = False
    """Its tab closed during a turn. `RunAgent.resume` goes on from there."""
    program: str = ""
    """The `Program.name` of the ACP agent that it is with, if any."""
    running: bool = False
    """A turn was under way when this was sent, perhaps for another tab or a terminal."""
    kept: bool = False
    """The work of its fork has been brought into the user's files."""


@dataclass
class TurnStarted(Message):
    undoable: bool
    read_only: bool


@dataclass
class UserSaid(Message):
    text: str
    images: list[str] = field(default_factory=list)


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
    interrupted: bool = False


@dataclass
class TokensUsed(Message):
    """Totals for the conversation so far."""

    prompt: int
    completion: int
    cost: float = 0.0
    """In US dollars; 0 if the service does not say."""


@dataclass
class ApprovalWanted(Message):
    """The turn waits for `AnswerAgent`. The question lapses when its tool call or the turn ends."""

    id: int
    kind: str
    """`network`, `push`, `disk` or `tool`."""
    subject: str
    detail: str
    """For a push, a summary and then a unified diff."""


@dataclass
class Remarked(Message):
    """Worth a line: earlier messages were summarised, something was allowed, a server is down."""

    text: str


@dataclass
class FilesReverted(Message):
    action: str
    """As in `ChangeFiles`."""


@dataclass
class Retrying(Message):
    """The reply under way failed, so drop what `ModelSaid` of it."""

    why: str
    seconds: float


@dataclass
class TurnEnded(Message):
    outcome: str
    """`done`, `stopped`, `paused` (at a limit) or `failed`."""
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
    | TurnStarted
    | ApprovalWanted
    | Remarked
    | FilesReverted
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
    images: list[str] = field(default_factory=list)
    """`data:` addresses."""
    read_only: bool = False
    fork: bool = False
    """A new conversation works in a fork, until `ChangeFiles` keeps its work."""
    max_steps: int | None = None
    max_dollars: float | None = None
    program: Program | None = None
    """An Agent Client Protocol agent to take the turn. Give it again for each turn: it is never stored."""
    resume: bool = False
    """Go on with an interrupted turn. Fails with `EALREADY` if another client was first, so only one does."""


@dataclass
class SteerAgent(Request[None, None]):
    """A correction, which the running turn reads at its next step. Fails with `ESRCH` if the turn has ended."""

    conversation: str
    text: str
    images: list[str] = field(default_factory=list)


@dataclass
class AnswerAgent(Request[None, None]):
    conversation: str
    id: int
    allow: bool


@dataclass
class FileStep(Message):
    action: str
    """`create`, `change`, `merge`, `delete`, or `keep` for a file that stays because of someone's later edit."""
    path: str
    diff: str


@dataclass
class ChangeFiles(Request[list[FileStep], None]):
    """Undo the latest turn that changed files, redo it, or keep a fork's work. Without `apply`, only say how."""

    conversation: str
    action: Literal["undo", "redo", "keep"]
    apply: bool = False


@dataclass
class ListSecrets(Request[list[str], None]):
    """The files that are masked from a conversation."""

    conversation: str


@dataclass
class GrantSecret(Request[None, None]):
    conversation: str
    path: str


@dataclass
class ExportConversation(Request[str, None]):
    """As Markdown."""

    id: str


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


@dataclass
class ListedModel(Message):
    name: str
    window: int
    """In tokens; 0 if the service does not say."""
    prices: list[float]
    """US dollars for a million tokens in and a million out; empty if the service does not say."""


@dataclass
class ListModels(Request[list[ListedModel], None]):
    """What the service lists, by name."""

    model: ModelSettings


@dataclass
class FinishSignIn(Request[str, None]):
    """Exchange the code of OpenRouter's sign-in for a key."""

    base_url: str
    code: str
    verifier: str = field(repr=False)
