"""A conversation as Markdown."""

import re

from agent.conversation import Conversation
from agent.history import CallBegan, CallResult, Ending, Header, Prompt, Record, Reply, Reverted


def markdown(conversation: Conversation) -> str:
    return "\n\n".join(filter(None, map(_section, conversation.records))) + "\n"


def _section(record: Record) -> str:
    match record:
        case Header():
            return f"# {record.title}\n\nProject: {record.cwd}"
        case Prompt():
            return f"## You\n\n{record.text}"
        case Reply() if record.text:
            return f"## Agent\n\n{record.text}"
        case CallBegan() if record.name != "task_complete":
            return _fenced(f"{record.name} {record.subject}")
        case CallResult():
            return _fenced(record.diff, "diff") if record.diff else _fenced(record.output)
        case Reverted():
            return f"*{record.note}*"
        case Ending() if record.outcome != "done":
            return f"*{record.outcome.capitalize()}.* {record.summary}".rstrip()
    return ""


def _fenced(text: str, language: str = "") -> str:
    fence = max(["``", *re.findall("`+", text)], key=len) + "`"
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
