"""The agent's events, as the protocol's."""

from collections.abc import Sequence

from agent import history
from system.protocol import agent as wire


class Translator:
    def __init__(self, used: history.Usage | None = None) -> None:
        self._used = used or history.Usage()

    def translate(self, event: history.Event) -> list[wire.AgentEvent]:
        match event:
            case history.Header():
                return [describe(event)]
            case history.TurnBegan():
                return [wire.TurnStarted(event.checkpoint is not None, event.read_only)]
            case history.Prompt():
                return [wire.UserSaid(event.text, event.images)]
            case history.Delta():
                return [wire.ModelSaid(event.text, event.reasoning)]
            case history.Reply():
                return [self._count(event.usage)]
            case history.Summary():
                return [
                    wire.Remarked("Earlier messages were summarised to make room."),
                    self._count(event.usage),
                ]
            case history.Notice():
                return [wire.Remarked(event.text)]
            case history.Grant():
                return [wire.Remarked(f"You allowed {event.subject}.")]
            case history.Reverted():
                return [wire.FilesReverted(event.author.partition(" ")[0])]
            case history.Asking():
                return [wire.ApprovalWanted(event.id, event.kind, event.subject, event.detail)]
            case history.CallBegan():
                return [wire.ToolStarted(event.id, event.name, event.subject)]
            case history.CallOutput():
                return [wire.ToolPrinted(event.id, event.text)]
            case history.CallResult():
                cut_short = not event.ok and event.output == history.INTERRUPTED
                return [wire.ToolFinished(event.id, event.ok, event.output, event.diff, cut_short)]
            case history.Retry():
                return [wire.Retrying(event.why, event.seconds)]
            case history.Ending():
                return [wire.TurnEnded(event.outcome, event.summary)]

    def _count(self, usage: history.Usage) -> wire.TokensUsed:
        self._used += usage
        return wire.TokensUsed(self._used.prompt, self._used.completion, self._used.cost)


def describe(header: history.Header) -> wire.Conversation:
    return wire.Conversation(
        header.id, header.title, header.cwd, header.started_ms, bool(header.fork), program=header.program
    )


def replay(records: Sequence[history.Record]) -> list[wire.AgentEvent]:
    translator = Translator()
    events: list[wire.AgentEvent] = []
    for record in records:
        if isinstance(record, history.Reply):
            said = wire.ModelSaid(record.reasoning, True), wire.ModelSaid(record.text)
            events += [each for each in said if each.text]
        events += translator.translate(record)
    return events
