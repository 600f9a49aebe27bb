"""A finite automaton that finds longest matches in linear time, and tells when `re` cannot."""

import re
from collections.abc import Iterable
from collections.abc import Sequence as Items
from dataclasses import dataclass, field

from userland.locale import decode_bytewise
from userland.regex.emit import Emitter
from userland.regex.syntax import (
    Anchor,
    Backreference,
    Char,
    Choice,
    Edge,
    Group,
    Node,
    Repeat,
    Sequence,
    Set,
    descendants,
)

_ACCEPT = 0
_MAX_STEPS = 20_000
_MAX_CACHED_STATES = 2_000
_MAX_PROOF_STATES = 150
_SAMPLES = "".join(map(chr, range(128))) + "\x85\xa0éÉ→中\u2003\udc80"

Subject = Items[str] | Items[int]


class Unsupported(Exception):
    """The expression needs more than finite state, or repeats too much to unroll."""


@dataclass(slots=True)
class _Step:
    """Consumes a character that fits `atom`, or passes `edge`, or just forks; earlier targets come first."""

    targets: list[int]
    atom: str | None = None
    edge: Edge | None = None


@dataclass(slots=True)
class _State:
    threads: frozenset[int]
    before: str
    moves: "dict[str | int, tuple[bool, _State | None]]" = field(default_factory=dict)


def _kind(char: str) -> str:
    """A stand-in for the character that every anchor treats alike. Empty means the end of the text."""
    if char in ("", "\n"):
        return char
    return "w" if char.isalnum() or char == "_" else " "


def _holds(edge: Edge, before: str, after: str) -> bool:
    word_before, word_after = before == "w", after == "w"
    return {
        Edge.TEXT_START: not before,
        Edge.TEXT_END: not after,
        Edge.LINE_START: before in ("", "\n"),
        Edge.LINE_END: after in ("", "\n"),
        Edge.WORD: word_before != word_after,
        Edge.NOT_WORD: word_before == word_after,
        Edge.WORD_START: word_after and not word_before,
        Edge.WORD_END: word_before and not word_after,
        Edge.NO_WORD_BEFORE: not word_before,
        Edge.NO_WORD_AFTER: not word_after,
    }[edge]


def _character(unit: str | int) -> str:
    return decode_bytewise(bytes([unit])) if isinstance(unit, int) else unit


class Automaton:
    """Works on text, and on bytes that are ASCII or in the C locale."""

    def __init__(self, tree: Node, emitter: Emitter) -> None:
        self._emitter = emitter
        self._steps = [_Step([])]
        self._samples = set(_SAMPLES)
        self.exact = True
        """False if a back-reference was taken to be its group over again, which accepts too much."""
        self._groups = {node.index: node for node in descendants(tree) if isinstance(node, Group)}
        self._start = self._build(tree, _ACCEPT)
        # A loop in front of the start lets one pass try every starting point.
        self._anywhere = self._add(_Step([self._start]))
        self._steps[self._anywhere].targets.append(self._add(_Step([self._anywhere], atom="(?s:.)")))
        self._atoms = {step.atom: re.compile(step.atom) for step in self._steps if step.atom is not None}
        self._anchored = any(step.edge for step in self._steps)
        self._states: dict[tuple[frozenset[int], str], _State] = {}

    def _add(self, step: _Step) -> int:
        if len(self._steps) > _MAX_STEPS:
            raise Unsupported
        self._steps.append(step)
        return len(self._steps) - 1

    def _build(self, node: Node, following: int) -> int:
        match node:
            case Char() | Set():
                codes = [ord(node.char)] if isinstance(node, Char) else [c for r in node.ranges for c in r]
                self._samples.update(chr(code) for code in codes)
                return self._add(_Step([following], atom=self._emitter.emit(node)))
            case Anchor(edge, False) if edge is not Edge.FINAL_NEWLINE:
                return self._add(_Step([following], edge=edge))
            case Group(body, _):
                return self._build(body, following)
            case Backreference(index, _) if index in self._groups and not any(
                isinstance(inner, Anchor | Backreference) for inner in descendants(self._groups[index])
            ):
                self.exact = False
                return self._build(self._groups[index], following)
            case Sequence(items):
                for item in reversed(items):
                    following = self._build(item, following)
                return following
            case Choice(branches):
                return self._add(_Step([self._build(branch, following) for branch in branches]))
            case Repeat() if node.manner != "+":
                return self._build_repeat(node, following)
        raise Unsupported

    def _build_repeat(self, node: Repeat, following: int) -> int:
        if node.most is None:
            entry = self._add(_Step([]))
            self._steps[entry].targets = [self._build(node.body, entry), following]
        else:
            entry = following
            for _ in range(node.most - node.least):
                entry = self._add(_Step([self._build(node.body, entry), following]))
        for _ in range(node.least):
            entry = self._add(_Step([self._build(node.body, entry)]))
        return entry

    def _closure(self, threads: Iterable[int], before: str, after: str) -> list[int]:
        """The consuming and accepting steps within reach, in the order in which backtracking tries them."""
        reached, seen = [], set()
        pending = list(threads)[::-1]
        while pending:
            index = pending.pop()
            if index in seen:
                continue
            seen.add(index)
            step = self._steps[index]
            if step.atom is not None or index == _ACCEPT:
                reached.append(index)
            elif step.edge is None or _holds(step.edge, before, after):
                pending += step.targets[::-1]
        return reached

    def _advance(self, reached: Iterable[int], char: str) -> list[int]:
        steps = [self._steps[index] for index in reached]
        return [step.targets[0] for step in steps if step.atom and self._atoms[step.atom].match(char)]

    def _state(self, threads: Iterable[int], char: str) -> _State:
        key = frozenset(threads), _kind(char)
        if key not in self._states:
            if len(self._states) > _MAX_CACHED_STATES:
                self._states.clear()
            self._states[key] = _State(*key)
        return self._states[key]

    def _move(self, state: _State, unit: str | int) -> "tuple[bool, _State | None]":
        char = _character(unit)
        reached = self._closure(state.threads, state.before, _kind(char))
        threads = self._advance(reached, char)
        move = state.moves[unit] = _ACCEPT in reached, self._state(threads, char) if threads else None
        return move

    def longest(self, subject: Subject, start: int, stop: int) -> int:
        """Where the longest match that begins at `start` ends, or -1."""
        return self._run(self._start, subject, start, stop)

    def leftmost(self, subject: Subject, start: int, stop: int) -> int:
        """Where the first match at or after `start` begins, or -1."""
        end = self._run(self._anywhere, subject, start, stop)
        return next((at for at in range(start, end + 1) if self.longest(subject, at, stop) >= 0), -1)

    def _run(self, entry: int, subject: Subject, start: int, stop: int) -> int:
        state = self._state((entry,), _character(subject[start - 1]) if start else "")
        end = -1
        for position in range(start, stop):
            unit = subject[position]
            accepts, following = state.moves.get(unit) or self._move(state, unit)
            if accepts:
                if entry == self._anywhere:
                    return position
                end = position
            if following is None:
                return end
            state = following
        return stop if (state.moves.get("") or self._move(state, ""))[0] else end

    def _alphabet(self) -> list[str]:
        """One character for each way in which the expression can see a character."""
        atoms = list(self._atoms.values())
        samples = "".join(self._samples)
        members = [set(atom.findall(samples)) for atom in atoms]
        return list({(_kind(c), *(c in found for found in members)): c for c in samples}.values())

    def first_is_longest(self) -> bool:
        """Proves that on no subject does a path that backtracking gives up lead to a longer match."""
        if not self.exact:
            return False
        alphabet = ["", *self._alphabet()]
        kinds = ("", "\n", "w", " ") if self._anchored else ("",)
        pending: list[tuple[tuple[int, ...], frozenset[int], str]]
        pending = [((self._start,), frozenset(), kind) for kind in kinds]
        seen = set(pending)
        while pending:
            preferred, given_up, before = pending.pop()
            for char in alphabet:
                after = _kind(char) if self._anchored else ""
                live = self._closure(preferred, before, after)
                lost = self._closure(given_up, before, after)
                if _ACCEPT in live:
                    cut = live.index(_ACCEPT)
                    live, lost = live[:cut], lost + live[cut:]
                elif _ACCEPT in lost:
                    return False
                state = tuple(self._advance(live, char)), frozenset(self._advance(lost, char)), after
                if state not in seen:
                    seen.add(state)
                    pending.append(state)
            if len(seen) > _MAX_PROOF_STATES:
                return False
        return True

    def ambiguous(self) -> bool:
        """Whether two paths can consume the same text and arrive at the same step."""
        alphabet = self._alphabet()
        pending: list[tuple[int, ...]] = [(self._start,)]
        seen: set[tuple[int, ...]] = set()
        while pending and len(seen) <= _MAX_PROOF_STATES:
            reached = list(pending.pop())
            for index in reached:
                if self._steps[index].atom is None:
                    reached += self._steps[index].targets
                    if len(reached) > len(self._steps):
                        return True
            if len(set(reached)) < len(reached):
                return True
            following = {tuple(sorted(self._advance(reached, char))) for char in alphabet} - seen
            seen |= following
            pending += following
        return False
