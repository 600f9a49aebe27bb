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
                return [wire.Conversation(event.id, event.title, event.cwd, event.started_ms)]
            case history.Prompt():
                return [wire.UserSaid(event.text)]
            case history.Delta():
                return [wire.ModelSaid(event.text, event.reasoning)]
            case history.Reply():
                self._used += event.usage
                return [wire.TokensUsed(self._used.prompt, self._used.completion)]
            case history.CallBegan():
                return [wire.ToolStarted(event.id, event.name, event.subject)]
            case history.CallOutput():
                return [wire.ToolPrinted(event.id, event.text)]
            case history.CallResult():
                return [wire.ToolFinished(event.id, event.ok, event.output, event.diff)]
            case history.Retry():
                return [wire.Retrying(event.why, event.seconds)]
            case history.Ending():
                return [wire.TurnEnded(event.outcome, event.summary)]


def replay(records: Sequence[history.Record]) -> list[wire.AgentEvent]:
    translator = Translator()
    events: list[wire.AgentEvent] = []
    for record in records:
        if isinstance(record, history.Reply):
            said = wire.ModelSaid(record.reasoning, True), wire.ModelSaid(record.text)
            events += [each for each in said if each.text]
        events += translator.translate(record)
    return events
