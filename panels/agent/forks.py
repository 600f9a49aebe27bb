"""Shows the forks of a project side by side, so that the user can keep the work of one."""

from collections.abc import Sequence
from dataclasses import dataclass

import htpy as h

from app.components import button, count, spinner, tool
from app.dom import Js
from app.markdown import render_message
from app.workbench import Workbench
from panels.agent.diffs import steps_view
from panels.agent.transcript import Transcript
from panels.agent.views import usage
from system.protocol import agent


@dataclass(frozen=True)
class Fork:
    label: str
    transcript: Transcript
    # None while it is at work.
    steps: list[agent.FileStep] | None


def rivals(conversations: Sequence[agent.Conversation], project: str) -> list[agent.Conversation]:
    """The forks of a project that have not been kept, the oldest first."""
    forks = [each for each in conversations if each.forked and not each.kept and each.cwd == project]
    return sorted(forks, key=lambda each: (each.started_ms, each.id))


async def compare(workbench: Workbench, project: str) -> tuple[str, list[str]] | None:
    """Gives the id of the conversation that was kept, and of those that were discarded."""
    kernel = workbench.kernel
    listed = rivals(await kernel.call(agent.ListConversations()), project)
    forks = [await _read(workbench, f"Fork {number}", each) for number, each in enumerate(listed, 1)]
    if not forks:
        workbench.notices.toast("This project has no forks to compare.")
        return None
    title = f"Compare {count(len(forks), 'fork')}"
    content = h.form[
        h.div(".row")[h.h2[title], h.span(".spacer"), tool("Close", "answer", "x", autofocus=True)],
        h.div(".forks")[[_column(fork, project) for fork in forks]],
        h.label(".choice")[
            h.input(type="checkbox", name="discard", checked=True),
            "Then discard the other finished forks of the same task",
        ],
    ]
    with workbench.dialogs.modal(h.dialog(".dialog.widest", aria_label=title)[content]) as modal:
        chosen = await modal.answer
        discard: Js = modal.element.querySelector("[name=discard]")
    if not chosen:
        return None
    steps = await kernel.call(agent.ChangeFiles(chosen, "keep", apply=True))
    clashes = sum(step.action == "keep" for step in steps)
    if clashes:
        message = f"Kept, but for {count(clashes, 'file')} that you had changed. No fork was discarded."
        workbench.notices.toast(message, "warning")
    task = next(each.title for each in listed if each.id == chosen)
    others = [each.id for each in listed if each.title == task and each.id != chosen and not each.running]
    discarded = others if discard.checked and not clashes else []
    for identifier in discarded:
        await kernel.call(agent.DeleteConversation(identifier))
    return chosen, discarded


async def _read(workbench: Workbench, label: str, about: agent.Conversation) -> Fork:
    transcript = Transcript(about)
    for event in await workbench.kernel.call(agent.LoadConversation(about.id)):
        transcript.apply(event)
    running = transcript.conversation.running
    return Fork(
        label,
        transcript,
        None if running else await workbench.kernel.call(agent.ChangeFiles(about.id, "keep")),
    )


def _column(fork: Fork, project: str) -> h.Element:
    about = fork.transcript.conversation
    keep = button("Keep this one", "answer", "check", "primary", value=about.id, disabled=not fork.steps)
    if fork.steps is None:
        work: h.Node = h.p(".row.muted")[spinner(), "Still at work"]
    else:
        work = steps_view(fork.steps, project) if fork.steps else h.p(".muted")["It changed nothing."]
    return h.section(".fork", aria_label=fork.label)[
        h.header[
            h.h3[fork.label], h.span(".clipped.muted")[usage(fork.transcript.tokens)], h.span(".spacer"), keep
        ],
        h.div(".agent-review")[
            h.p(".clipped.muted", title=about.title)[about.title],
            h.div(".prose")[render_message(fork.transcript.last_words())],
            work,
        ],
    ]
