"""What the model is shown of a conversation, and how that is kept within its context window."""

from collections.abc import Sequence

from agent.history import CallResult, Prompt, Record, Reply, Reverted, Summary
from agent.providers import Question

CHARACTERS_PER_TOKEN = 3
"""On the low side, so that estimates err towards compacting early."""
IMAGE_TOKENS = 1600
FULL = 0.75
KEPT = 0.2

SUMMARISE = (
    "You are given the start of a conversation between a user and a coding agent, which is too long to keep. "
    "Write the notes that the agent needs in order to carry on: every request of the user, word for word where it "
    "matters, what has been learned, which files were changed and how, what was tried and failed, and what remains."
)


def visible(records: Sequence[Record]) -> list[Record]:
    summary = next((record for record in reversed(records) if isinstance(record, Summary)), None)
    start = [Prompt(f"[Notes on the conversation so far]\n{summary.text}")] if summary else []
    kept = records[summary.kept_from if summary else 0 :]
    return [*start, *(Prompt(f"[{each.note}]") if isinstance(each, Reverted) else each for each in kept)]


def _text(record: Record) -> str:
    if isinstance(record, Prompt):
        return f"USER: {record.text}\n"
    if isinstance(record, Reply):
        return f"AGENT: {record.text}\n" + "".join(
            f"CALL {call.name} {call.arguments}\n" for call in record.calls
        )
    return f"RESULT: {record.output}\n" if isinstance(record, CallResult) else ""


def _tokens(record: Record) -> int:
    images = len(record.images) if isinstance(record, Prompt) else 0
    return len(_text(record)) // CHARACTERS_PER_TOKEN + images * IMAGE_TOKENS


def is_full(records: Sequence[Record], window: int) -> bool:
    """Counts from the service's own figure for the last reply, unless a summary has outdated that."""
    tokens = 0
    for record in reversed(records):
        if isinstance(record, Summary):
            break
        if isinstance(record, Reply) and record.usage.prompt:
            return tokens + record.usage.prompt + record.usage.completion > window * FULL
        tokens += _tokens(record)
    return sum(map(_tokens, visible(records))) > window * FULL


def plan_summary(records: Sequence[Record], window: int) -> tuple[Question, int] | None:
    """The request for a summary, and the first record to keep after it. `None` if there is nothing to drop."""
    earlier = max((record.kept_from for record in records if isinstance(record, Summary)), default=0)
    kept_from, tokens = len(records), 0
    for index in range(len(records) - 1, earlier, -1):
        tokens += _tokens(records[index])
        if tokens > window * KEPT:
            break
        if isinstance(records[index], Reply | Prompt):  # A result must stay with its call.
            kept_from = index
    if not any(isinstance(record, Reply) for record in records[earlier:kept_from]):
        return None
    shown = visible(records)
    dropped = shown[: len(shown) - (len(records) - kept_from)]
    return Question(SUMMARISE, [Prompt(as_text(dropped, window * CHARACTERS_PER_TOKEN // 2))], []), kept_from


def as_text(records: Sequence[Record], room: int) -> str:
    """The records as text, with the longest cut in the middle until all fit."""
    texts = [text for text in map(_text, records) if text]
    longest = max(map(len, texts), default=0)
    while longest > 40 and sum(min(len(text), longest) for text in texts) > room:
        longest = longest * 3 // 4
    half = longest // 2
    return "".join(text if len(text) <= longest else f"{text[:half]}[…]{text[-half:]}" for text in texts)
