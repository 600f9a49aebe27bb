"""A conversation: one list of records, each flushed to the workspace's journal as it is added."""

import json
from dataclasses import asdict
from typing import Self, get_args

from agent.history import (
    CallBegan,
    CallResult,
    Ending,
    Grant,
    Header,
    Record,
    Reply,
    Reverted,
    Summary,
    ToolCall,
    TurnBegan,
    Usage,
)
from kernel.errors import Refusal
from kernel.store.journal import Journal

_TOPIC = "conversation/"
_TYPES = {kind.__name__: kind for kind in get_args(Record)}


def _parse(data: bytes) -> Record:
    fields = json.loads(data)
    kind = _TYPES[fields.pop("type")]
    if "usage" in fields:
        fields["usage"] = Usage(**fields["usage"])
    if "calls" in fields:
        fields["calls"] = [ToolCall(**call) for call in fields["calls"]]
    record: Record = kind(**fields)
    return record


def overview(journal: Journal) -> list[tuple[Header, bool]]:
    """Every conversation, the most recently used first, and whether it may be in the middle of a turn."""
    ends = [(_parse(first), _parse(last)) for first, last in journal.ends(_TOPIC)]
    return [
        (first, not isinstance(last, Header | Ending)) for first, last in ends if isinstance(first, Header)
    ]


class Conversation:
    def __init__(self, journal: Journal, header: Header) -> None:
        self._journal = journal
        self.header = header
        self.records: list[Record] = []

    @classmethod
    def create(cls, journal: Journal, header: Header) -> Self:
        conversation = cls(journal, header)
        conversation.add(header)
        return conversation

    @classmethod
    def load(cls, journal: Journal, name: str) -> Self:
        records = [_parse(data) for data in journal.read(_TOPIC + name)]
        if not records or not isinstance(records[0], Header):
            raise Refusal(f"There is no conversation {name}.")
        conversation = cls(journal, records[0])
        conversation.records = records
        return conversation

    def add(self, record: Record) -> None:
        data = json.dumps({"type": type(record).__name__, **asdict(record)})
        self._journal.append(_TOPIC + self.header.id, data.encode())
        self.records.append(record)

    def delete(self) -> None:
        self._journal.delete(_TOPIC + self.header.id)

    def usage(self) -> Usage:
        return sum((record.usage for record in self.records if isinstance(record, Reply | Summary)), Usage())

    def granted_secrets(self) -> list[str]:
        return [each.subject for each in self.records if isinstance(each, Grant) and each.kind == "secret"]

    def was_kept(self) -> bool:
        return any(isinstance(each, Reverted) and each.author.startswith("keep ") for each in self.records)

    def unfinished(self) -> TurnBegan | None:
        """The start of a turn that has no ending: it is running, or its tab closed."""
        last = next((each for each in reversed(self.records) if isinstance(each, TurnBegan | Ending)), None)
        return last if isinstance(last, TurnBegan) else None

    def unanswered(self) -> list[tuple[ToolCall, bool]]:
        """The last reply's calls that have no result, each with whether it had begun."""
        began, answered = set(), set()
        for record in reversed(self.records):
            if isinstance(record, CallBegan):
                began.add(record.id)
            elif isinstance(record, CallResult):
                answered.add(record.id)
            elif isinstance(record, Reply):
                return [(call, call.id in began) for call in record.calls if call.id not in answered]
        return []
