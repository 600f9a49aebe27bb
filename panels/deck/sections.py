"""Finds where a deck's slides and their notes begin, as reveal-md and Marp write them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from markdown_it.token import Token

DASHES = re.compile(r"-{2,}")
OPAQUE_HTML = ("<!--", "<pre", "<style", "<script", "<textarea")
# Reveal-md's separators are patterns. In practice they are one line of text, with its ends spelled out.
_LINE_ENDS = re.compile(r"\A(?:\^|\\[rn]\??)+|(?:\$|\\[rn]\??)+\Z")


@dataclass
class Section:
    is_below: bool = False
    content: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def split_sections(lines: list[str], tokens: list[Token], settings: Mapping[str, str]) -> list[Section]:
    is_marp = settings.get("marp") == "true"
    literal = _literal_lines(tokens)
    breaks = _marp_breaks(lines, tokens, literal) if is_marp else _breaks(lines, literal, settings)
    headings = _dividing_headings(tokens, settings.get("headingDivider", ""))
    marker = re.escape(_LINE_ENDS.sub("", settings.get("notesSeparator", ""))) or "notes?:"
    notes = re.compile(marker + r"[ \t]*", re.IGNORECASE)

    sections = [Section()]
    for number, line in enumerate(lines):
        if number in breaks or (number in headings and _shows_something(sections[-1])):
            sections.append(Section(breaks.get(number, False)))
        section = sections[-1]
        if number in breaks:
            continue
        if not (is_marp or number in literal or section.notes) and (found := notes.match(line)):
            section.notes.append(line[found.end() :])
        else:
            (section.notes or section.content).append(line)
    return sections


def _shows_something(section: Section) -> bool:
    return any(line.strip() and not line.startswith("<!--") for line in section.content)


def _breaks(lines: list[str], literal: set[int], settings: Mapping[str, str]) -> dict[int, bool]:
    """For each line that separates slides, whether the next goes below the last."""
    across, down = (_LINE_ENDS.sub("", settings.get(name, "")) for name in ("separator", "verticalSeparator"))
    found = {
        number: text
        for number, line in enumerate(lines)
        if (text := line.rstrip())
        and number not in literal
        and (text in (across, down) or DASHES.fullmatch(text))
    }
    if across and across in found.values():  # Then other dashes are rules and underlines.
        found = {number: text for number, text in found.items() if text in (across, down or "----")}
    across = across or "---"
    below = {down} if down else {"--", "----"} if across in found.values() else set()
    return {number: text in below and text != across for number, text in found.items()}


def _marp_breaks(lines: list[str], tokens: list[Token], literal: set[int]) -> dict[int, bool]:
    """Any rule, but no underline of a heading."""
    rules = {token.map[0] for token in tokens if token.type == "hr" and token.level == 0 and token.map}
    underlines = {token.map[1] - 1 for token in tokens if token.type == "heading_open" and token.map}
    dashes = {number for number, line in enumerate(lines) if DASHES.fullmatch(line.rstrip())}
    after_text = {number for number in underlines if not lines[number - 1].rstrip().endswith(">")}
    return dict.fromkeys((rules | dashes - after_text) - literal, False)


def _dividing_headings(tokens: list[Token], divider: str) -> set[int]:
    given = re.findall("[1-6]", divider)
    levels = given if "[" in divider or not given else list("123456"[: int(given[0])])
    headings = (token for token in tokens if token.type == "heading_open" and token.level == 0)
    return {token.map[0] for token in headings if token.map and token.tag[1] in levels}


def _literal_lines(tokens: list[Token]) -> set[int]:
    """The numbers of the lines in code, formulas and comments, where a row of dashes is only text."""
    literal: set[int] = set()
    for token in tokens:
        is_opaque = token.type == "html_block" and token.content.lstrip().lower().startswith(OPAQUE_HTML)
        # A comment of one line may itself be the separator.
        if token.map and (
            token.type in ("fence", "code_block", "math") or (is_opaque and "\n" in token.content[:-1])
        ):
            literal.update(range(*token.map))
    return literal
