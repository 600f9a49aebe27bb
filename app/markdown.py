"""Turns Markdown from an untrusted source into markup that runs no script and loads nothing."""

import re
from collections.abc import Sequence
from functools import lru_cache

import htpy as h
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup

from app.maths import maths

WEB_SCHEMES = ("https://", "http://", "mailto:")
# Lines of YAML between two rows of dashes. The first must be a setting, or this is a rule and a slide.
FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n((?:#.*\n)*[\w-]+:(?:[ \t].*)?\n(?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)
SETTING = re.compile(r"^([\w-]+):[ \t]*(.*)", re.MULTILINE)


def new_parser(*, html: bool) -> MarkdownIt:
    """GitHub's dialect. With `html` it has maths too, and the output is unsafe until `app.documents` has cleaned it."""
    parser = MarkdownIt("commonmark", {"html": html}).enable(["table", "strikethrough"])
    return parser.use(maths) if html else parser


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The top-level settings of a document's front matter, and the rest, with plain line endings."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not (found := FRONT_MATTER.match(text)):
        return {}, text
    return {name: value.strip().strip("\"'") for name, value in SETTING.findall(found[1])}, text[
        found.end() :
    ]


def render_message(text: str) -> Markup:
    """Render what a model wrote. HTML in it stays text, and an image becomes its description."""
    # A block that scrolls must be able to take the focus. Text cannot hold the tag: it is escaped.
    return Markup(_message_parser().render(text).replace("<pre>", '<pre tabindex="0">'))


@lru_cache(maxsize=1)
def _message_parser() -> MarkdownIt:
    parser = new_parser(html=False)
    parser.add_render_rule("image", _image_as_text)
    parser.add_render_rule("link_open", _link)
    return parser


def _image_as_text(
    _: RendererHTML, tokens: Sequence[Token], index: int, __: OptionsDict, ___: EnvType
) -> str:
    image = tokens[index]
    return str(h.span(".muted", title=str(image.attrs["src"]))[f"[image: {image.content}]"])


def _link(
    renderer: RendererHTML, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType
) -> str:
    link = tokens[index]
    address = str(link.attrs["href"])
    if address.lower().startswith(WEB_SCHEMES):
        link.attrs = {"href": address, "title": address, "target": "_blank", "rel": "noopener noreferrer"}
    else:
        link.attrs = {"href": "#", "data-file": address}
    return renderer.renderToken(tokens, index, options, env)
