"""Folds the agent's events into the entries of a conversation, and notes which of them changed."""

from dataclasses import dataclass, field

from system.protocol import agent

LIVE_OUTPUT_CHARACTERS = 20_000


@dataclass
class Task:
    text: str


@dataclass
class Reply:
    text: str
    reasoning: bool = False
    # The user's choice, for reasoning.
    expanded: bool | None = None


@dataclass
class ToolCall:
    id: str
    name: str
    subject: str
    output: str = ""
    diff: str = ""
    # "running", "done", "failed", or "interrupted" if its turn ended first.
    status: str = "running"
    # The user's choice. Until there is one, the card opens if it has something worth seeing.
    expanded: bool | None = None


@dataclass
class Remark:
    """How a turn ended, as in `TurnEnded`, or "retrying", or "noted"."""

    outcome: str
    text: str


@dataclass
class Question:
    asked: agent.ApprovalWanted
    # "open", "allowed", "refused", or "lapsed" if the turn went on without an answer.
    status: str = "open"


Entry = Task | Reply | ToolCall | Question | Remark


@dataclass
class Transcript:
    conversation: agent.Conversation | None = None
    entries: list[Entry] = field(default_factory=list)
    tokens: agent.TokensUsed | None = None
    # The indexes of the entries that need drawing.
    changed: set[int] = field(default_factory=set)
    _running: dict[str, int] = field(default_factory=dict)

    def apply(self, event: agent.AgentEvent) -> None:
        match event:
            case agent.Conversation():
                self.conversation = event
            case agent.UserSaid():
                self._append(Task(event.text))
            case agent.ModelSaid():
                self._extend_reply(event)
            case agent.ToolStarted():
                self._running[event.id] = len(self.entries)
                self._append(ToolCall(event.id, event.name, event.subject))
            case agent.ToolPrinted() if call := self._call(event.id):
                call.output = (call.output + event.text)[-LIVE_OUTPUT_CHARACTERS:]
            case agent.ToolFinished() if call := self._call(event.id):
                call.output, call.diff, call.status = (
                    event.output,
                    event.diff,
                    "done" if event.ok else "failed",
                )
                del self._running[event.id]
                self._lapse_questions()
            case agent.ApprovalWanted():
                self._append(Question(event))
            case agent.Remarked():
                self._append(Remark("noted", event.text))
            case agent.TokensUsed():
                self.tokens = event
            case agent.Retrying():
                while self.entries and isinstance(self.entries[-1], Reply):
                    self.entries.pop()
                self._append(Remark("retrying", f"{event.why} Trying again in {event.seconds:.0f} s."))
            case agent.TurnEnded():
                self.interrupt_calls()
                self._append(Remark(event.outcome, event.summary))

    def interrupt_calls(self) -> None:
        for identifier in self._running:
            if call := self._call(identifier):
                call.status = "interrupted"
        self._running.clear()
        self._lapse_questions()

    def _lapse_questions(self) -> None:
        for index, entry in enumerate(self.entries):
            if isinstance(entry, Question) and entry.status == "open" and not self._running:
                entry.status = "lapsed"
                self.changed.add(index)

    def _append(self, entry: Entry) -> None:
        # The entry before it is complete now, and may be drawn differently.
        self.changed.update(range(max(0, len(self.entries) - 1), len(self.entries) + 1))
        self.entries.append(entry)

    def _extend_reply(self, piece: agent.ModelSaid) -> None:
        last = self.entries[-1] if self.entries else None
        if isinstance(last, Reply) and last.reasoning == piece.reasoning:
            last.text += piece.text
            self.changed.add(len(self.entries) - 1)
        else:
            self._append(Reply(piece.text, piece.reasoning))

    def _call(self, identifier: str) -> ToolCall | None:
        """The running call with this id, which is about to change."""
        if (index := self._running.get(identifier)) is None:
            return None
        self.changed.add(index)
        call = self.entries[index]
        assert isinstance(call, ToolCall)
        return call
