"""Folds the agent's events into the entries of a conversation, and notes which of them changed."""

from dataclasses import dataclass, field

from system.protocol import agent

LIVE_OUTPUT_CHARACTERS = 20_000
REVERSALS = {
    "undo": "You undid a turn.",
    "redo": "You redid a turn.",
    "keep": "You kept the work of this fork.",
}


@dataclass
class Task:
    text: str
    images: list[str] = field(default_factory=list)
    # What is unusual about its turn.
    note: str = ""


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

    def finish(self, result: agent.ToolFinished) -> None:
        if result.interrupted:  # Its result is only a note for the model, so what it printed stays.
            self.status = "interrupted"
        else:
            self.output, self.diff, self.status = (
                result.output,
                result.diff,
                "done" if result.ok else "failed",
            )


@dataclass
class Remark:
    """How a turn ended, as in `TurnEnded`, or "retrying", or "noted"."""

    outcome: str
    text: str
    # Whether it ends a turn that only planned.
    planned: bool = False


@dataclass
class Question:
    asked: agent.ApprovalWanted
    # "open", "allowed", "refused", or "lapsed" if the turn went on without an answer.
    status: str = "open"


Entry = Task | Reply | ToolCall | Question | Remark


@dataclass
class Transcript:
    conversation: agent.Conversation
    entries: list[Entry] = field(default_factory=list)
    tokens: agent.TokensUsed = field(default_factory=lambda: agent.TokensUsed(0, 0))
    # Of the latest turn.
    read_only: bool = False
    in_turn: bool = False
    has_undone: bool = False
    # The indexes of the entries that need drawing.
    changed: set[int] = field(default_factory=set)
    _running: dict[str, int] = field(default_factory=dict)
    _open: list[int] = field(default_factory=list)
    _note: str = ""

    def apply(self, event: agent.AgentEvent) -> None:
        match event:
            case agent.Conversation():
                self.conversation = event
            case agent.UserSaid():
                self._append(Task(event.text, event.images, self._note))
                self._note = ""
            case agent.TurnStarted():
                self._begin_turn(event)
            case agent.ModelSaid():
                self._extend_reply(event)
            case agent.ToolStarted():
                self._running[event.id] = len(self.entries)
                self._append(ToolCall(event.id, event.name, event.subject))
            case agent.ToolPrinted() if call := self._call(event.id):
                call.output = (call.output + event.text)[-LIVE_OUTPUT_CHARACTERS:]
            case agent.ToolFinished() if call := self._call(event.id):
                call.finish(event)
                del self._running[event.id]
                self._lapse_questions()
            case agent.ToolFinished():
                self._finish_interrupted(event)
            case agent.ApprovalWanted():
                self._open.append(len(self.entries))
                self._append(Question(event))
            case agent.Remarked():
                self._append(Remark("noted", event.text))
            case agent.FilesReverted():
                self.has_undone |= event.action == "undo"
                self._append(Remark("noted", REVERSALS[event.action]))
            case agent.TokensUsed():
                self.tokens = event
            case agent.Retrying():
                while self.entries and isinstance(self.entries[-1], Reply):
                    self.entries.pop()
                self._append(Remark("retrying", f"{event.why} Trying again in {event.seconds:.0f} s."))
            case agent.TurnEnded():
                self._interrupt_calls()
                self.in_turn = False
                self._append(Remark(event.outcome, event.summary, self.read_only))

    def open_questions(self) -> list[Question]:
        return [entry for index in self._open if isinstance(entry := self.entries[index], Question)]

    def settle(self, question: Question, status: str) -> None:
        index = next(index for index in self._open if self.entries[index] is question)
        question.status = status
        self._open.remove(index)
        self.changed.add(index)

    def last_words(self) -> str:
        """How the agent summed up its work."""
        for entry in reversed(self.entries):
            if (
                isinstance(entry, Remark | Reply)
                and entry.text.strip()
                and not getattr(entry, "reasoning", False)
            ):
                return entry.text
        return ""

    def _begin_turn(self, turn: agent.TurnStarted) -> None:
        self.read_only, self.in_turn = turn.read_only, True
        if turn.read_only:
            self._note = "Planning: nothing can change"
        else:
            self._note = (
                "" if turn.undoable or self.conversation.forked else "Cannot be undone in this folder"
            )
        if self.entries and isinstance(last := self.entries[-1], Remark) and last.outcome == "interrupted":
            self.entries[-1] = Remark("noted", "Resumed after an interruption.")
            self.changed.add(len(self.entries) - 1)

    def _interrupt_calls(self) -> None:
        for identifier in self._running:
            if call := self._call(identifier):
                call.status = "interrupted"
        self._running.clear()
        self._lapse_questions()

    def _lapse_questions(self) -> None:
        if not self._running:
            for question in self.open_questions():
                self.settle(question, "lapsed")

    def _finish_interrupted(self, result: agent.ToolFinished) -> None:
        """A resumed turn begins by giving the call that was cut short its result."""
        for index, entry in reversed(list(enumerate(self.entries))):
            if isinstance(entry, ToolCall) and entry.id == result.id:
                entry.finish(result)
                self.changed.add(index)
                return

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
