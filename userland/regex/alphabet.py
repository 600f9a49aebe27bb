"""Gives literals to an expression that has only sets, such as `[0-9]{3}`.

Bytes that the expression cannot tell apart are translated to one of them. In that text, this one is `000`.
"""

import re

from kernel.text import encode
from userland.regex.compiled import Regex
from userland.regex.emit import Emitter
from userland.regex.syntax import Anchor, Char, Choice, Edge, Group, Node, Repeat, Sequence, Set, descendants

BEYOND_ASCII = "\udc80"
_BYTES = bytes(range(256))
_MAX_SETS = 6
_MAX_TURNS = 150


def narrowed(regex: Regex, every_byte: bool) -> tuple[Node, bytes] | None:
    """A tree that finds the same lines in text that has been through the table.

    Without `every_byte`, it does so among ASCII lines, and all other bytes become `BEYOND_ASCII`.
    """
    nodes, emit = descendants(regex.test_tree), Emitter(True, True, regex.flags).emit
    sources = {emit(node) for node in nodes if isinstance(node, Set | Char)}
    if any(isinstance(node, Anchor) and "WORD" in node.edge.name for node in nodes):
        sources.add(r"\w")
    if len(sources) > _MAX_SETS or not all(map(_suits, nodes)):
        return None
    known = _BYTES if every_byte else _BYTES[:128]
    members = {source: b"".join(re.findall(encode(source), known)) for source in sources}
    kinds = [(byte == 10, byte in known, *[byte in each for each in members.values()]) for byte in _BYTES]
    table = bytes(map(kinds.index, kinds))

    def rewritten(node: Node) -> Node:
        match node:
            case Set() | Char():
                left = set(members[emit(node)].translate(table))
                return Char(chr(min(left))) if len(left) == 1 and min(left) < 128 else node
            case Repeat(body, least, most, "") if least <= _MAX_TURNS and isinstance(body, Set | Char):
                one = rewritten(body)
                rest = [] if most == least else [Repeat(one, 0, most and most - least)]
                return Sequence([*[one] * least, *rest])
            case Repeat(body, least, most, manner):
                return Repeat(rewritten(body), least, most, manner)
            case Group(body, _):
                return rewritten(body)
            case Sequence(items):
                return Sequence([*map(rewritten, items)])
            case Choice(branches):
                return Choice([*map(rewritten, branches)])
        return node

    return rewritten(regex.test_tree), table


def _suits(node: Node) -> bool:
    if isinstance(node, Char):
        return node.char.isascii() and not node.fold
    if isinstance(node, Anchor):
        return node.edge not in (Edge.TEXT_START, Edge.TEXT_END, Edge.FINAL_NEWLINE)
    return isinstance(node, Set | Repeat | Group | Sequence | Choice)
