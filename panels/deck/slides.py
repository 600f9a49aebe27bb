"""Splits a Markdown document into slides, as reveal-md and Marp write them."""

import re
from dataclasses import dataclass, field

from markdown_it.token import Token

from app.markdown import new_parser, split_front_matter

SEPARATOR = re.compile(r"-{2,}[ \t]*")
NOTES = re.compile(r"notes?:[ \t]*", re.IGNORECASE)
COMMENT = re.compile(r"<!--(.*?)(?:-->|\Z)", re.DOTALL)
# A comment that instructs Marp or reveal.js, rather than the speaker.
DIRECTIVE = re.compile(r"\s*(?:\.(?:slide|element)\b|fit\s*$|_?[a-z][A-Za-z]*:\s)")
OPAQUE_HTML = ("<!--", "<pre", "<style", "<script", "<textarea")
# Marp puts sizes and filters in an image's description.
IMAGE_SIZE = re.compile(r"\b(w|h)(?:idth|eight)?:(\d+)(?:px)?")


@dataclass
class Slide:
    # Neither is safe to show before `app.documents.clean`.
    html: str
    notes: str


@dataclass
class Deck:
    title: str = ""
    slides: list[Slide] = field(default_factory=list)


def parse_deck(text: str) -> Deck:
    settings, body = split_front_matter(text)
    parser = new_parser(html=True)
    lines = body.split("\n")
    # Reference links may be defined on any slide, so all slides share this environment.
    environment: dict[str, object] = {}
    # To a parser that knows HTML, a fence straight after a tag is part of that tag's block.
    literal = _literal_lines(parser.parse(body, environment) + new_parser(html=False).parse(body))
    marks_notes = settings.get("marp") != "true"

    sections: list[tuple[list[str], list[str]]] = [([], [])]
    for number, line in enumerate(lines):
        content, notes = sections[-1]
        if number not in literal and SEPARATOR.fullmatch(line):
            sections.append(([], []))
        elif marks_notes and number not in literal and not notes and (marker := NOTES.match(line)):
            notes.append(line[marker.end() :])
        else:
            (notes or content).append(line)

    deck = Deck(settings.get("title", ""))
    for content, notes in sections:
        tokens = parser.parse("\n".join(content), environment)
        if tokens or notes:
            _size_images(tokens)
            html = parser.renderer.render(tokens, parser.options, environment)
            spoken = "\n\n".join([*_comments(tokens), "\n".join(notes)])
            deck.slides.append(Slide(html, parser.render(spoken, environment)))
    return deck


def _literal_lines(tokens: list[Token]) -> set[int]:
    """The numbers of the lines in code and comments, where a row of dashes is only text."""
    literal: set[int] = set()
    for token in tokens:
        is_opaque = token.type == "html_block" and token.content.lstrip().lower().startswith(OPAQUE_HTML)
        if token.map and (token.type in ("fence", "code_block") or is_opaque):
            literal.update(range(*token.map))
    return literal


def _comments(tokens: list[Token]) -> list[str]:
    blocks = (token.content for token in tokens if token.type == "html_block")
    return [text.strip() for block in blocks for text in COMMENT.findall(block) if not DIRECTIVE.match(text)]


def _size_images(tokens: list[Token]) -> None:
    for image in (child for token in tokens for child in token.children or () if child.type == "image"):
        for dimension, pixels in IMAGE_SIZE.findall(image.content):
            image.attrSet("width" if dimension == "w" else "height", pixels)
