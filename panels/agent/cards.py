"""The markup of a conversation's entries."""

import re

import htpy as h

from app.components import button, diff_view, icon, notice, spinner
from app.markdown import render_message
from panels.agent.transcript import Entry, Question, Remark, Reply, Task, ToolCall

TOOLS = {
    "read_file": ("file-text", "Read"),
    "write_file": ("file-plus", "Write"),
    "edit_file": ("pencil", "Edit"),
    "list_dir": ("folder", "List"),
    "run_command": ("square-terminal", "Run"),
    "task_complete": ("circle-check", "Finish"),
}
STATUSES = {"done": ("check", "success"), "failed": ("x", "error"), "interrupted": ("square", "warning")}
REQUESTS = {"network": "reach", "push": "push to", "disk": "write on your disk, to", "tool": "use the tool"}
ANSWERS = {"allowed": "You allowed it.", "refused": "You refused.", "lapsed": "It got no answer."}
COLOUR_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def is_expanded(entry: Reply | ToolCall) -> bool:
    if entry.expanded is not None:
        return entry.expanded
    return isinstance(entry, ToolCall) and (
        entry.name == "run_command" or entry.status == "failed" or bool(entry.diff)
    )


def entry_view(entry: Entry, index: int, is_last: bool) -> h.Node:
    match entry:
        case Task():
            return h.div(".agent-task")[entry.text]
        case Reply(reasoning=True):
            heading: h.Node = [icon("ellipsis"), h.strong["Reasoning"], h.span(".spacer")]
            return _card(index, heading, is_expanded(entry), _output(entry.text, is_last))
        case Reply():
            return h.div(".prose")[render_message(entry.text)] if entry.text.strip() else None
        case ToolCall():
            return _tool_card(entry, index)
        case Question():
            return _question(entry, index)
        case Remark():
            return _remark(entry, is_last)


def _card(index: int, heading: h.Node, expanded: bool, body: h.Node) -> h.Element:
    toggle = h.button(data_action="toggle", value=str(index), aria_expanded=str(expanded).lower())
    chevron = icon("chevron-down" if expanded else "chevron-right")
    return h.div(".card")[toggle[heading, chevron], expanded and body]


def _output(text: str, live: bool) -> h.Node:
    shown = COLOUR_CODES.sub("", text).rstrip("\n")
    return shown and h.pre(class_=["card-output", {"live": live}], tabindex="0")[h.code[shown]]


def _tool_card(call: ToolCall, index: int) -> h.Node:
    if call.name == "task_complete" and call.status != "failed":
        return None  # The end of the turn shows its summary.
    symbol, verb = TOOLS.get(call.name, ("wrench", call.name))
    running, expanded = call.status == "running", is_expanded(call)
    heading: h.Node = [
        icon(symbol),
        h.strong[verb],
        h.code(".clipped", title=call.subject)[call.subject.replace("\n", " ↵ ")],
        spinner() if running else icon(*STATUSES[call.status]),
        h.span(".unseen")[call.status],
    ]
    body = expanded and (
        diff_view(call.diff.rstrip("\n").split("\n")) if call.diff else _output(call.output, running)
    )
    return _card(index, heading, expanded, body)


def _question(question: Question, index: int) -> h.Node:
    asked = question.asked
    text = [f"The agent asks to {REQUESTS.get(asked.kind, asked.kind)} ", h.code[asked.subject], "."]
    if question.status != "open":
        return notice("info", [text, f" {ANSWERS[question.status]}"])
    answers = button("Refuse", "refuse", value=str(index)), button("Allow", "allow", value=str(index))
    return [notice("warning", text, answers), _output(asked.detail, live=False)]


def _remark(remark: Remark, is_last: bool) -> h.Node:
    resume = is_last and button("Continue", "continue")
    match remark.outcome:
        case "done" if remark.text:
            return h.div(".agent-summary")[icon("circle-check"), h.div(".prose")[render_message(remark.text)]]
        case "done":
            return None
        case "noted":
            return notice("info", remark.text)
        case "retrying":
            return notice("warning", remark.text)
        case "failed":
            return notice("error", remark.text, resume)
        case _:
            return notice("info", remark.text or f"{remark.outcome.capitalize()}.", resume)
