"""When a turn pauses for the user's say-so. There is no limit on time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from agent.history import CallResult, Record, Reply, Summary, Usage

MAX_REPEATS = 4
RECENT_CALLS = 10


@dataclass(frozen=True, slots=True)
class Limits:
    """For one turn."""

    steps: int = 100
    dollars: float = 5.0
    tokens: int = 10_000_000
    """Stands in for `dollars` with a service that does not say what it charges."""

    def reached(self, turn: Sequence[Record]) -> str | None:
        """Why a turn with these records should pause, if it should."""
        replies = [record for record in turn if isinstance(record, Reply)]
        used = sum((record.usage for record in turn if isinstance(record, Reply | Summary)), Usage())
        if used.cost >= self.dollars:
            return f"This turn has cost ${used.cost:.2f}, and its cap is ${self.dollars:.2f}."
        if not used.cost and used.prompt + used.completion >= self.tokens:
            return f"This turn has used its {self.tokens:,} tokens."
        if len(replies) >= self.steps:
            return f"This turn has taken its {self.steps} steps."
        outputs = {record.id: record.output for record in turn if isinstance(record, CallResult)}
        calls = [
            (call.name, call.arguments, outputs.get(call.id)) for reply in replies for call in reply.calls
        ]
        for (name, _, _), times in Counter(calls[-RECENT_CALLS:]).most_common(1):
            if times >= MAX_REPEATS:
                return f"The model has made the same {name} call {times} times, with the same result."
        return None
