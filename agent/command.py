"""agent: the coding agent, from the shell."""

from dataclasses import replace

from agent.agents import Agents, Order
from agent.console import Console, is_yes, plain
from agent.export import markdown
from agent.history import Prompt
from agent.limits import Limits
from agent.plan import Step
from kernel.binding import require_device
from kernel.errors import Refusal
from kernel.namespace import within
from kernel.signals import SIGKILL
from kernel.task import Task
from kernel.text import encode
from userland.command import Command, CommandProgram
from userland.options import Arguments, CommandError, Option, UsageError
from userland.streams import Reader

DECLARATION = Command(
    "agent",
    "Have the coding agent work in the current directory.",
    usage="[OPTION]... [-p TASK]\nlist\nundo|redo|diff|keep|export|delete [CONVERSATION]\ngrant FILE [CONVERSATION]",
    options=[
        Option("-p, --prompt=TASK", "do this and exit; - reads it from standard input"),
        Option("-c, --continue", "go on with the latest conversation about this directory"),
        Option("-r, --resume=CONVERSATION", "go on with this one"),
        Option("--plan", "let the agent read and run, but not change the project"),
        Option("--fork", "work in a fork of the project; see diff and keep"),
        Option("--max-steps=N", f"pause a turn after N steps (default {Limits().steps})"),
        Option("--max-cost=DOLLARS", f"pause a turn that has cost this much (default {Limits().dollars:g})"),
        Option("-y, --yes", "undo, redo or keep without asking"),
    ],
    notes="""
The model's words go to standard output, and its steps to standard error. On a terminal, type
a line during a turn to correct the agent, and Ctrl-C to stop it. Without a terminal, whatever
needs approval is refused. The status is 0 when done, 1 on failure and 3 when paused.""",
)
_STATUSES = {"done": 0, "failed": 1, "paused": 3, "stopped": 130}
_VERBS = {
    "list": (0,),
    "grant": (1, 2),
    **dict.fromkeys(("undo", "redo", "diff", "keep", "export", "delete"), (0, 1)),
}


def program(agents: Agents) -> CommandProgram:
    async def main(task: Task, args: Arguments) -> int:
        require_device(task, "checkpoint")
        try:
            return await (_manage if args.operands else _converse)(task, args, agents)
        except Refusal as failure:
            raise CommandError(str(failure)) from None

    return DECLARATION(main)


def _latest(task: Task, agents: Agents) -> str:
    for header, _ in agents.conversations():
        if within(task.cwd, header.cwd.rstrip("/")):
            return header.id
    raise CommandError("there is no conversation about this directory; see `agent list`")


def _limits(args: Arguments) -> Limits:
    try:
        limits = Limits(
            int(args.get("max-steps") or Limits().steps), float(args.get("max-cost") or Limits().dollars)
        )
    except ValueError:
        limits = Limits(0)
    if not (limits.steps > 0 and limits.dollars > 0):
        raise UsageError("--max-steps and --max-cost take positive numbers")
    return limits


async def _read_line(task: Task, prompt: str) -> str:
    await task.write(encode(prompt), task.file(2))
    return (await task.file(0).read_until(b"\n")).decode(errors="replace")


async def _converse(task: Task, args: Arguments, agents: Agents) -> int:
    attended = bool(task.file(0).terminal and task.file(2).terminal)
    name = args.get("resume") or (_latest(task, agents) if "continue" in args else None)
    order, console = (
        Order(None, name, "plan" in args, "fork" in args, attended, _limits(args)),
        Console(task, agents),
    )

    async def run(text: str | None) -> int:
        listener = task.spawn(console.listen, ["agent"]) if attended else None
        try:
            this = replace(
                order,
                prompt=None if text is None else Prompt(text),
                conversation=console.conversation or name,
            )
            return _STATUSES[(await agents.turn(task, this, console.show)).outcome]
        finally:
            if listener:
                listener.signal(SIGKILL)

    text = args.get("prompt")
    if text == "-" or (text is None and not attended and not name):
        text = (await Reader(task, task.file(0)).read_all()).decode("utf-8-sig", "replace")
    if text is not None or not attended:
        return await run(text)
    if name and agents.load(name).unfinished():
        await run(None)
    while line := await _read_line(task, "agent> "):
        if line.strip():
            await run(line.strip())
    await task.warn("")
    return 0


async def _manage(task: Task, args: Arguments, agents: Agents) -> int:
    verb, *operands = args.operands
    if verb not in _VERBS or len(operands) not in _VERBS[verb] or any(key != "yes" for key, _ in args.given):
        raise UsageError(
            "give a task as one argument after -p" if verb not in _VERBS else f"wrong arguments for {verb}"
        )
    if verb == "list":
        rows = (f"{h.id}\t{h.cwd}{' (fork)' * bool(h.fork)}\t{h.title}\n" for h, _ in agents.conversations())
        await task.write(encode(plain("".join(rows))))
        return 0
    path = await task.fs.realpath(operands.pop(0)) if verb == "grant" else ""
    name = operands[0] if operands else _latest(task, agents)
    if verb == "grant":
        agents.grant_secret(name, path)
    elif verb == "delete":
        agents.delete(name)
    elif verb in ("export", "diff"):
        steps = agents.history(task, name).fork_preview() if verb == "diff" else []
        text = markdown(agents.load(name)) if verb == "export" else "".join(s.diff or _line(s) for s in steps)
        await task.write(encode(plain(text) if task.file(1).terminal else text))
    else:
        return await _change_files(task, agents, name, verb, "yes" in args)
    return 0


def _line(step: Step) -> str:
    why = " (it has been changed since, in the same place)" if step.action == "keep" else ""
    return plain(f"{step.action:7}{step.path}{why}") + "\n"


async def _change_files(task: Task, agents: Agents, name: str, verb: str, confirmed: bool) -> int:
    history = agents.history(task, name)
    steps = history.fork_preview() if verb == "keep" else history.preview(verb == "redo")
    await task.write(encode("".join(map(_line, steps))))
    if not confirmed and not is_yes(await _read_line(task, f"{verb.capitalize()} these changes? [y/N] ")):
        raise CommandError("nothing was changed")
    history = agents.history(task, name)  # A turn may have begun while the question stood.
    await (history.keep_fork() if verb == "keep" else history.revert(verb == "redo"))
    return 0
