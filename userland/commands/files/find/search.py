"""What the parts of a find expression share: the state of the search, and the ways of joining them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from userland.options import CommandError
from userland.regex import Syntax
from userland.report import Report
from userland.trees.walk import Entry, Follow


class Quit(Exception):
    """`-quit` was reached."""


@dataclass(frozen=True, slots=True)
class Node:
    """A compiled expression. The result of `run` is true or false, once awaited if it `waits`."""

    run: Callable[[Entry], Any]
    waits: bool = False


TRUE = Node(lambda entry: True)


@dataclass(slots=True)
class Search:
    report: Report
    words: list[str]
    """What is left of the command line, last word first."""
    follow: Follow = "never"
    now: int = 0
    syntax: Syntax = Syntax.EMACS
    min_depth: int = 0
    max_depth: int = 1 << 30
    depth_first: bool = False
    one_device: bool = False
    starts_from: str | None = None
    needs_stats: bool = False
    root: str = ""
    pruned: bool = False
    outputs: dict[str, Report] = field(default_factory=dict)
    finishers: list[Callable[[], Awaitable[object]]] = field(default_factory=list)

    def argument(self, of: str) -> str:
        if not self.words:
            raise CommandError(f"missing argument to `{of}'")
        return self.words.pop()


def negated(node: Node) -> Node:
    run = node.run

    async def opposite(entry: Entry) -> bool:
        return not await run(entry)

    return Node(opposite, True) if node.waits else Node(lambda entry: not run(entry))


def joined(nodes: list[Node], stop_at: bool | None) -> Node:
    """Run `nodes` in order until one gives `stop_at`: false for `-a`, true for `-o`, never for a comma."""
    if len(nodes) == 1:
        return nodes[0]
    parts = [(node.run, node.waits) for node in nodes]

    async def in_turn_waiting(entry: Entry) -> bool:
        for run, waits in parts:
            if (result := bool(await run(entry) if waits else run(entry))) is stop_at:
                break
        return result

    def in_turn(entry: Entry) -> bool:
        for run, _ in parts:
            if (result := bool(run(entry))) is stop_at:
                break
        return result

    if any(node.waits for node in nodes):
        return Node(in_turn_waiting, True)
    if len(nodes) > 8 or stop_at is None:
        return Node(in_turn)
    first, rest = nodes[0].run, joined(nodes[1:], stop_at).run
    if stop_at:
        return Node(lambda entry: first(entry) or rest(entry))
    return Node(lambda entry: first(entry) and rest(entry))
