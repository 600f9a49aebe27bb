"""Finds every match of an expression like `[0-9]+:...` by going from one `:` to the next.

Only then does the search go back over the digits. `re` would otherwise make an attempt at every one.
For `[0-9]+$`, it goes from one end of a line to the next.
"""

import re

from kernel.text import encode
from userland.regex.analysis import flatten, refers_back
from userland.regex.compiled import Regex
from userland.regex.emit import Emitter
from userland.regex.rewrite import ungrouped
from userland.regex.syntax import Anchor, Char, Edge, Node, Repeat, Set, Special


def leaping(regex: Regex) -> re.Pattern[bytes] | None:
    """A pattern whose one group is a match, or empty."""
    if regex.keeps or not regex.direct or refers_back(regex.tree):
        return None
    tree = ungrouped(regex.tree)
    match flatten(tree):
        case [Repeat(Set() as run, _, most, ""), following, *_] if char := _first_character(following):
            member, stop = Emitter(True, True, regex.flags).emit(run), re.escape(char)
            if not re.match(encode(member), encode(char)):
                surplus = "" if most is None else f"{member}*?"
                before = f"(?>[^{stop}]*(?<!{member})|){surplus}("
                return regex.build(tree, encode(f")|[^{stop}]*+{stop}?"), True, before)
    return None


def _first_character(node: Node) -> str:
    match node:
        case Char(char, False) if " " <= char <= "~":
            return char
        case Anchor(Edge.LINE_END):
            return "\n"
        case Special(body, "=") if parts := flatten(body):
            return _first_character(parts[0])
    return ""
