"""Sends tasks to the agent in the kernel, and draws its conversation as it streams in."""

import asyncio
from datetime import datetime
from functools import partial
from typing import Any

import htpy as h

from app import documents
from app.components import Command, button, empty_state, icon, spinner, tool
from app.dialogs import Choice
from app.dom import Js, chord, create, fill
from app.highlighting import highlight_blocks
from app.panel import Panel
from app.paths import HOME, abbreviated
from app.scope import Batched
from panels.agent.cards import entry_view, is_expanded
from panels.agent.transcript import Question, Reply, ToolCall, Transcript
from system.protocol import agent
from system.protocol.client import CallError

SHORTEST_REDRAW = 0.04
# The log follows new text while it is scrolled to within this many pixels of its end.
FOLLOW_MARGIN = 60


class Agent(Panel):
    async def start(self) -> None:
        scope = self.scope
        self._transcript = Transcript()
        self._turn: asyncio.Task[None] | None = None
        self._stopping = False
        self._drawing = Batched(scope, SHORTEST_REDRAW, self._draw)
        fill(self.root, _skeleton())
        self._box, self._log, self._entries = map(self.find, ("textarea", ".agent-log", ".agent-entries"))
        self._box.value = self.slot.state.get("task", "")
        scope.actions(
            self.root,
            {
                "send": lambda _: self._submit(),
                "continue": lambda _: self._continue(),
                "stop": lambda _: self._stop(),
                "new": lambda _: self._show(Transcript()),
                "history": self._offer_history,
                "delete": lambda _: self._delete(),
                "project": lambda _: self._ask_project(),
                "toggle": self._toggle,
                "allow": partial(self._answer, True),
                "refuse": partial(self._answer, False),
            },
        )
        scope.listen(self._box, "keydown", self._on_key)
        scope.listen(self._box, "input", lambda _: self.slot.remember(task=self._box.value))
        scope.listen(
            self._log, "click", lambda event: documents.follow_link(event, self.workbench, self._project)
        )
        scope.follow(self.workbench.settings.changed, self._draw)
        self._draw()
        if identifier := self.slot.state.get("conversation"):
            self.slot.remember(conversation=None)
            await self.scope.spawn(self._load(identifier))

    def focus(self) -> None:
        self._box.focus()

    def receive(self, request: str, value: Any = None) -> None:
        if request == "work-in" and self._turn:
            self.workbench.notices.toast(
                "The agent is busy. Stop it before you give it another folder.", "warning"
            )
        elif request == "work-in":
            self.slot.remember(project=value)
            self._show(Transcript())

    def commands(self) -> list[Command]:
        if self._turn:
            return [Command("Stop", self._stop, "square", "Escape")]
        return [
            Command("New Conversation", lambda: self._show(Transcript()), "plus"),
            Command(
                "Past Conversations…",
                partial(self._offer_history, self.find("[data-action=history]")),
                "history",
            ),
        ]

    async def may_close(self) -> bool:
        explanation = "Closing this panel stops it. The conversation is kept."
        stop = Choice("Stop and close", "danger")
        return not self._turn or bool(
            await self.workbench.dialogs.choose("The agent is working", explanation, stop)
        )

    @property
    def _project(self) -> str:
        conversation = self._transcript.conversation
        return conversation.cwd if conversation else str(self.slot.state.get("project", HOME))

    def _on_key(self, event: Js) -> object:
        pressed = chord(event)
        if pressed in ("Enter", "Ctrl+Enter", "Meta+Enter") and not event.isComposing:
            event.preventDefault()
            return self._submit()
        return self._stop() if pressed == "Escape" else None

    async def _submit(self) -> None:
        task = self._box.value.strip()
        if self._turn or not task:
            return
        if self.workbench.settings.model() is None:
            self.workbench.notices.toast("Choose a model first. Your task is kept.")
            await self.workbench.grid.show("settings")
            return
        self._set_task("")
        self._begin_turn(task)

    def _continue(self) -> None:
        conversation = self._transcript.conversation
        self._begin_turn("" if conversation and conversation.interrupted else "Continue.")

    def _set_task(self, text: str) -> None:
        self._box.value = text
        self.slot.remember(task=text)

    def _begin_turn(self, task: str) -> None:
        if self._turn is None:
            self._turn = self.scope.spawn(self._run_turn(task))
            self._log.scrollTop = self._log.scrollHeight
            self._draw()
            self.focus()

    async def _run_turn(self, task: str) -> None:
        transcript = self._transcript
        before = len(transcript.entries)
        identifier = transcript.conversation.id if transcript.conversation else None
        try:
            await self.workbench.kernel.call(agent.RunAgent(task, identifier, self._project), self._on_event)
        except CallError as error:
            if len(transcript.entries) > before:
                transcript.apply(agent.TurnEnded("failed", str(error)))
            else:
                self.workbench.notices.report(error)
        finally:
            self._turn, self._stopping = None, False
            if len(transcript.entries) == before and not self._box.value:
                self._set_task(task)
            self._draw()

    def _on_event(self, event: agent.AgentEvent) -> None:
        self._transcript.apply(event)
        if isinstance(event, agent.Conversation):
            self.slot.remember(conversation=event.id)
        self._drawing.request()

    async def _stop(self) -> None:
        conversation = self._transcript.conversation
        if self._turn and conversation and not self._stopping:
            self._stopping = True
            self._draw()
            await self.workbench.kernel.call(agent.StopAgent(conversation.id))
        elif self._turn:
            self._transcript.apply(agent.TurnEnded("stopped", ""))
            self._turn.cancel()

    async def _answer(self, allow: bool, chosen: Js) -> None:
        conversation, index = self._transcript.conversation, int(chosen.value)
        question = self._transcript.entries[index]
        assert conversation is not None and isinstance(question, Question)
        question.status = "allowed" if allow else "refused"
        self._draw_entry(index)
        self.focus()
        await self.workbench.kernel.call(agent.AnswerAgent(conversation.id, question.asked.id, allow))

    async def _offer_history(self, anchor: Js) -> None:
        commands = [
            Command(each.title, partial(self._load, each.id), "history", detail=_when(each.started_ms))
            for each in await self.workbench.kernel.call(agent.ListConversations())
        ]
        if commands:
            await self.workbench.dialogs.menu_below(anchor, commands)
        else:
            self.workbench.notices.toast("There are no past conversations yet.")

    async def _load(self, identifier: str) -> None:
        transcript = Transcript()
        for event in await self.workbench.kernel.call(agent.LoadConversation(identifier)):
            transcript.apply(event)
        if transcript.conversation and transcript.conversation.interrupted:
            transcript.apply(agent.TurnEnded("interrupted", "The page closed before this turn ended."))
        transcript.interrupt_calls()
        self._show(transcript)

    async def _delete(self) -> None:
        conversation = self._transcript.conversation
        explanation = "The changes that the agent made to files stay."
        if conversation and await self.workbench.dialogs.choose(
            "Delete this conversation?", explanation, Choice("Delete", "danger")
        ):
            await self.workbench.kernel.call(agent.DeleteConversation(conversation.id))
            self._show(Transcript())

    async def _ask_project(self) -> None:
        if folder := await self.workbench.ask_for_folder("Start a conversation in", "Choose", self._project):
            self.receive("work-in", folder)
        self.focus()

    def _show(self, transcript: Transcript) -> None:
        if self._turn is None:
            self._transcript = transcript
            self.slot.remember(conversation=transcript.conversation.id if transcript.conversation else None)
            self._entries.replaceChildren()
            self._draw()
            self._log.scrollTop = self._log.scrollHeight

    def _toggle(self, heading: Js) -> None:
        entry = self._transcript.entries[index := int(heading.value)]
        if isinstance(entry, Reply | ToolCall):
            entry.expanded = not is_expanded(entry)
            self._draw_entry(index)

    def _draw(self) -> None:
        log, transcript = self._log, self._transcript
        following = log.scrollHeight - log.scrollTop - log.clientHeight < FOLLOW_MARGIN
        while self._entries.childElementCount > len(transcript.entries):
            self._entries.lastChild.remove()
        self._entries.append(*(create(h.div) for _ in transcript.entries[self._entries.childElementCount :]))
        for index in sorted(transcript.changed):
            if index < len(transcript.entries):
                self._draw_entry(index)
        transcript.changed.clear()
        morph = self.workbench.morph
        morph(self.find(".toolbar"), self._toolbar())
        morph(self.find(".agent-intro"), None if transcript.entries or self._turn else self._introduction())
        morph(
            self.find(".agent-status"),
            self._turn and [spinner(), "Stopping" if self._stopping else "Working"],
        )
        morph(self.find(".composer-bar"), self._composer_bar())
        if following:
            log.scrollTop = log.scrollHeight

    def _draw_entry(self, index: int) -> None:
        entries, element = self._transcript.entries, self._entries.children.item(index)
        is_last = index == len(entries) - 1
        self.workbench.morph(element, entry_view(entries[index], index, is_last))
        if not (is_last and isinstance(entries[index], Reply)):
            self.scope.spawn(highlight_blocks(element))

    def _toolbar(self) -> h.Node:
        conversation, tokens, busy = self._transcript.conversation, self._transcript.tokens, bool(self._turn)
        usage = f"{tokens.prompt:,} in · {tokens.completion:,} out" if tokens else ""
        if tokens and tokens.cost:
            usage += f" · ${tokens.cost:.2f}"
        return [
            h.span(".clipped.muted")[conversation.title if conversation else "New conversation"],
            h.span(".spacer"),
            usage and h.span(".agent-usage", title="Tokens used in this conversation")[usage],
            conversation is not None and tool("Delete this conversation", "delete", "trash-2", disabled=busy),
            tool("Past conversations", "history", "history", disabled=busy, aria_haspopup="menu"),
            tool("New conversation", "new", "plus", disabled=busy),
        ]

    def _introduction(self) -> h.Node:
        if self.workbench.settings.model() is None:
            text = "The agent needs an OpenAI-compatible endpoint: a hosted service, or a model on this computer."
            choose = button("Open Settings", "show-panel", kind="primary", value="settings")
            return empty_state("key-round", "Connect a model", text, choose)
        text = f"It reads and edits files and runs commands in {abbreviated(self._project)}, and shows each step."
        return empty_state("bot", "Give the agent a task", text)

    def _composer_bar(self) -> h.Node:
        model = self.workbench.settings.current.model_name or "No model"
        return [
            h.button(".chip", data_action="project", title="The project’s folder", disabled=bool(self._turn))[
                icon("folder"), h.span(".clipped")[abbreviated(self._project)]
            ],
            h.button(".chip", data_action="show-panel", value="settings", title="The model")[
                icon("bot"), h.span(".clipped")[model]
            ],
            h.span(".spacer"),
            button("Stop", "stop", "square", "danger")
            if self._turn
            else button("Send", "send", "arrow-up", "primary"),
        ]


def _when(milliseconds: int) -> str:
    return datetime.fromtimestamp(milliseconds / 1000).strftime("%d %b %H:%M")


def _skeleton() -> h.Node:
    log = h.div(".agent-log.scroller", tabindex="0", role="group", aria_label="Conversation")[
        h.div(".agent-intro"), h.div(".agent-entries.boxed"), h.p(".agent-status", role="status")
    ]
    box = h.textarea(aria_label="Task", placeholder="Describe a task. Shift+Enter adds a line.", rows=2)
    return [h.div(".toolbar"), log, h.div(".composer")[box, h.div(".composer-bar")]]
