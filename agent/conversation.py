"""A conversation: one list of records, each flushed to the workspace's journal as it is added."""

import json
import secrets
from dataclasses import asdict
from typing import Self, get_args

from agent.history import CallBegan, CallResult, Header, Record, Reply, ToolCall, Usage
from kernel.store.journal import Journal

_TOPIC = "conversation/"
_TYPES = {kind.__name__: kind for kind in get_args(Record)}


class UnknownConversation(Exception):
    def __init__(self, name: str) -> None:
        super().__init__(f"There is no conversation {name}.")


def _parse(data: bytes) -> Record:
    fields = json.loads(data)
    kind = _TYPES[fields.pop("type")]
    if kind is Reply:
        fields |= {"calls": [ToolCall(**call) for call in fields["calls"]], "usage": Usage(**fields["usage"])}
    record: Record = kind(**fields)
    return record


def headers(journal: Journal) -> list[Header]:
    """Of every conversation, the most recently used first."""
    return [record for record in map(_parse, journal.first_records(_TOPIC)) if isinstance(record, Header)]


class Conversation:
    def __init__(self, journal: Journal, header: Header) -> None:
        self._journal = journal
        self.header = header
        self.records: list[Record] = []

    @classmethod
    def create(cls, journal: Journal, first_prompt: str, cwd: str, now: int) -> Self:
        header = Header(secrets.token_hex(4), " ".join(first_prompt[:400].split())[:80], cwd, now // 10**6)
        conversation = cls(journal, header)
        conversation.add(header)
        return conversation

    @classmethod
    def load(cls, journal: Journal, name: str) -> Self:
        records = [_parse(data) for data in journal.read(_TOPIC + name)]
        if not records or not isinstance(records[0], Header):
            raise UnknownConversation(name)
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
        return sum((record.usage for record in self.records if isinstance(record, Reply)), Usage())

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
