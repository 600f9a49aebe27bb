"""The markup around a conversation: its toolbar, the tabs of others, its status, and the controls of the task box."""

from collections.abc import Sequence
from dataclasses import dataclass

import htpy as h

from app.components import button, count, empty_state, icon, spinner, tool
from app.paths import abbreviated
from panels.agent.cards import task_view
from panels.agent.chat import Chat
from panels.agent.transcript import Task
from system.protocol.agent import TokensUsed


@dataclass(frozen=True)
class Mode:
    label: str
    symbol: str
    detail: str
    read_only: bool = False
    forks: int = 0


MODES = {
    "work": Mode("Work", "pencil", "edits your files; can be undone"),
    "plan": Mode("Plan", "eye", "reads, and changes nothing", read_only=True),
    "fork": Mode("1 fork", "git-fork", "works in a copy", forks=1),
    "forks": Mode("2 forks", "git-fork", "two tries; keep one", forks=2),
    "more forks": Mode("3 forks", "git-fork", "three tries; keep one", forks=3),
}
STATUSES = {"working": "Working", "stopping": "Stopping", "elsewhere": "Running in another tab or a terminal"}


@dataclass(frozen=True)
class Tab:
    id: str
    label: str
    # None if it has not been opened here.
    chat: Chat | None


def usage(tokens: TokensUsed) -> str:
    counts = f"{_rounded(tokens.prompt)} in · {_rounded(tokens.completion)} out"
    if tokens.prompt and not tokens.cost:
        return f"{counts} · no price"
    return f"{counts} · ${tokens.cost:.{4 if 0 < tokens.cost < 0.01 else 2}f}"


def _rounded(number: int) -> str:
    if number >= 999_950:
        return f"{number / 1e6:.2f}M"
    return f"{number / 1e3:.1f}k" if number >= 10_000 else f"{number:,}"


def toolbar(chat: Chat) -> h.Node:
    settled = bool(chat.about.id) and not chat.busy
    return [
        h.span(".clipped.muted", title=chat.about.title)[chat.about.title or "New conversation"],
        h.span(".spacer"),
        tool("Undo the last changes", "undo", "undo-2", disabled=not settled),
        tool("Redo", "redo", "redo-2", disabled=not (settled and chat.transcript.has_undone)),
        tool("Past conversations", "history", "history", aria_haspopup="menu"),
        tool("New conversation", "new", "plus"),
        tool("More", "more", "ellipsis", aria_haspopup="menu"),
    ]


def tabs(others: Sequence[Tab], current: Chat, comparable: bool) -> h.Node:
    def sign(chat: Chat | None) -> h.Node:
        if chat and chat.transcript.open_questions():
            return icon("circle-alert", "asking")
        return spinner() if chat and chat.busy else icon("check")

    buttons = [
        h.button(".chip", data_action="open", value=tab.id, aria_pressed=str(tab.chat is current).lower())[
            sign(tab.chat), h.span(".clipped")[tab.label]
        ]
        for tab in others
    ]
    return [buttons, comparable and [h.span(".spacer"), button("Compare", "compare", "columns-2")]]


def introduction(chat: Chat, has_model: bool) -> h.Node:
    if chat.transcript.entries or chat.busy:
        return None
    if not (has_model or chat.about.program):
        text = "The agent needs one: OpenRouter, Anthropic, or a model on this computer."
        choose = button("Open Settings", "show-panel", kind="primary", value="settings")
        return empty_state("key-round", "Connect a model", text, choose)
    text = (
        f"It edits files and runs commands in {abbreviated(chat.about.cwd)}, and sees nothing outside it."
        " You can undo each turn, and it asks before anything else leaves this tab."
    )
    return empty_state("bot", "Give the agent a task", text, button("Choose a folder", "project", "folder"))


def pending(chat: Chat) -> h.Node:
    """What has been sent but not yet read. Before the first event of a turn, that is the task itself."""
    waiting = "Read at the next step" if chat.transcript.in_turn else ""
    return [task_view(Task(said.text, note=waiting or _images(said.images))) for said in chat.queued]


def _images(images: Sequence[str]) -> str:
    return count(len(images), "image") if images else ""


def status(chat: Chat) -> h.Node:
    if chat.transcript.open_questions():
        return [icon("circle-alert", "asking"), "Waiting for your answer"]
    return chat.busy and [spinner(), STATUSES[chat.state]]


def placeholder(chat: Chat, mode: Mode) -> str:
    if chat.transcript.open_questions():
        return "Or refuse, and say what to do instead."
    if chat.busy:
        return "Type a correction. Esc stops."
    return f"{'What should it plan?' if mode.read_only else 'Describe a task.'} @ names a file."


def composer_bar(chat: Chat, mode: Mode, model: str) -> h.Node:
    agent = chat.about.program or model.rpartition("/")[2] or "No model"
    send = h.button(".button.primary.send", data_action="send", aria_label="Send", title="Send (Enter)")
    return [
        tool("Attach an image", "attach", "image-plus"),
        _chip(
            mode.label,
            "mode",
            mode.symbol,
            "Mode",
            disabled=chat.busy,
            data_unusual=mode is not MODES["work"],
        ),
        _chip(agent, "agent", "bot", "Agent and model"),
        h.span(".spacer"),
        chat.busy and button("Stop", "stop", "square", "danger", id="agent-stop"),
        send[icon("arrow-up")],
    ]


def footer(chat: Chat) -> h.Node:
    tokens, about = chat.transcript.tokens, chat.about
    exact = (
        f"{tokens.prompt:,} tokens in and {tokens.completion:,} out, in this conversation. Press to set caps."
    )
    hidden = f"{len(chat.secrets)} hidden"
    return [
        _chip(abbreviated(about.cwd), "project", "git-fork" if about.forked else "folder", "Project"),
        bool(chat.secrets) and _chip(hidden, "secrets", "lock", "Secret files", disabled=chat.busy),
        h.span(".spacer"),
        h.button(".chip.agent-usage", data_action="caps", title=exact)[usage(tokens)],
    ]


def _chip(text: str, action: str, symbol: str, title: str, **attributes: h.Attribute) -> h.Element:
    named = {"data-action": action, "title": title, "aria-label": f"{title}: {text}"}
    return h.button(".chip", named, **attributes)[icon(symbol), h.span(".clipped")[text]]
