"""Facts about an expression tree that let a search take a cheaper route."""

from userland.regex.classes import within_ascii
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
    Special,
    descendants,
)

_FEW_TURNS = 4
_LINE_EDGES = (Edge.TEXT_START, Edge.TEXT_END, Edge.FINAL_NEWLINE, Edge.LINE_START, Edge.LINE_END)


def refers_back(tree: Node) -> bool:
    return any(isinstance(node, Backreference) for node in descendants(tree))


def flatten(node: Node) -> list[Node]:
    """The parts that match one after another, seen through groups."""
    if type(node) is not Sequence:
        return flatten(node.body) if type(node) is Group else [node]
    parts: list[Node] = []
    for item in node.items:
        if type(item) is Char:
            parts.append(item)
        else:
            parts += flatten(item)
    return parts


def width(node: Node) -> tuple[int, int | None]:
    """The fewest and the most characters that the node can match."""
    if type(node) is Char or type(node) is Set:
        return 1, 1
    match node:
        case Group(body, _) | Special(body, ">"):
            return width(body)
        case Backreference():
            return 0, None
        case Repeat(body, least, most, _):
            low, high = width(body)
            return low * least, None if high is None or most is None else high * most
        case Sequence(parts) | Choice(parts):
            widths = [width(part) for part in parts]
            lows = [low for low, _ in widths]
            highs = [high for _, high in widths if high is not None]
            bounded = len(highs) == len(widths)
            if isinstance(node, Choice):
                return min(lows), max(highs) if bounded else None
            return sum(lows), sum(highs) if bounded else None
    return 0, 0


def literal(node: Node) -> str | None:
    """The text, if the node is a run of plain characters. Case folding is the caller's concern."""
    parts = flatten(node)
    chars = [part.char for part in parts if isinstance(part, Char)]
    return "".join(chars) if len(chars) == len(parts) else None


def bytewise(tree: Node) -> bool:
    """Whether matching UTF-8 byte by byte finds what matching by characters finds, on any subject."""
    return width(tree)[0] > 0 and on_bytes(tree)


def on_bytes(tree: Node) -> bool:
    """As `bytewise`, for a match that starts where a character does."""
    for node in descendants(tree):
        match node:
            case Char(char, _) if "\udc80" <= char <= "\udcff":
                return False
            case Set() if not within_ascii(node):
                return False
            case Anchor(edge, False) if edge not in _LINE_EDGES:
                return False
            case Special() | Backreference(_, True):
                return False
    return True


def plainly_longest(tree: Node) -> bool:
    """Whether the shape alone shows that the first match of a backtracking search is the longest.

    It is so when only single characters repeat: a longer match would have to overtake the first one inside
    some repeat, where the greedy one could have gone just as far.
    """
    parts = flatten(tree)
    if parts and parts[-1] == Anchor(Edge.TEXT_END):
        return True
    for part in parts:
        low, high = width(part)
        if low != high and not (isinstance(part, Repeat) and width(part.body) == (1, 1)):
            return False
    return True


def nested_loops(tree: Node) -> list[Repeat]:
    """The loops whose body can match in more than one way, where backtracking may take exponential time."""
    return [
        node
        for node in descendants(tree)
        if isinstance(node, Repeat)
        and (node.most is None or node.most > _FEW_TURNS)
        and any(isinstance(inner, Repeat | Choice) for inner in descendants(node.body))
    ]
