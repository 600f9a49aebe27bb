"""Finds TeX between dollar signs in Markdown. It comes out as text in `.math` elements, to be typeset later."""

import re
from collections.abc import Sequence

import htpy as h
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# No space just inside the signs and no word just after, so prices and shell variables stay text.
INLINE = re.compile(
    r"(`?)(?:\$\$(?P<shown>(?:\\.|[^\\$`])+)\$\$|\$(?!\s)(?P<inline>(?:\\.|[^\\$`])+)(?<!\s)\$(?!\w))\1",
    re.DOTALL,
)
# Set this in the environment of a reveal.js deck, where backticks may be put around `$$`.
QUOTED = "quoted-maths"
LONGEST_BLOCK_LINES = 100


def maths(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("backticks", "math", _inline)
    parser.block.ruler.before("fence", "math", _block, {"alt": ["paragraph"]})
    parser.add_render_rule("math", _render)


def _inline(state: StateInline, silent: bool) -> bool:
    found = INLINE.match(state.src, state.pos, state.posMax)
    if not found or (found[1] and not (found["shown"] and state.env.get(QUOTED))):
        return False
    if not silent:
        token = state.push("math", "", 0)
        token.content, token.block = found["shown"] or found["inline"], bool(found["shown"])
    state.pos = found.end()
    return True


def _block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A formula's lines may look like lists and headings, so it is taken whole."""
    if state.is_code_block(first) or not state.src.startswith(
        "$$", state.bMarks[first] + state.tShift[first]
    ):
        return False
    text = ""
    for line in range(first, min(end, first + LONGEST_BLOCK_LINES)):
        text += state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]] + "\n"
        formula, closed, rest = text[2:].partition("$$")
        if state.isEmpty(line) or rest.strip():
            break
        if closed:
            if not silent:
                token = state.push("math", "", 0)
                token.content, token.map, state.line = formula, [first, line + 1], line + 1
            return True
    return False


def _render(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    return str(h.span(class_=["math", {"math-block": tokens[index].block}])[tokens[index].content])
