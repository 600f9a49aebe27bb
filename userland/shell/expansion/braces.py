"""Brace expansion, which works on the source text of a word before any other expansion."""

import re

from userland.shell.errors import AbortError
from userland.shell.limits import MAX_BRACE_WORDS, MAX_STRING_LENGTH, MAX_SYNTAX_DEPTH
from userland.shell.syntax.parser import Parser

_search_structure = re.compile(r"""[{},\\'"$`]|[<>]\(""").search
_match_range = re.compile(
    r"(?:([-+]?[0-9]{1,19})\.\.([-+]?[0-9]{1,19})|([A-Za-z])\.\.([A-Za-z]))(?:\.\.([-+]?[0-9]{1,19}))?"
).fullmatch
_has_leading_zero = re.compile(r"-?0[0-9]").match


def has_braces(word: str) -> bool:
    return "{" in word and ("," in word or ".." in word) and bool(_groups(word))


def expand_braces(word: str, depth: int = 0) -> list[str]:
    if depth > MAX_SYNTAX_DEPTH:
        raise AbortError(f"brace expansion: nested more than {MAX_SYNTAX_DEPTH} levels deep")
    results, position = [""], 0
    for marks in _groups(word) if "{" in word else ():
        if len(marks) == 2:
            choices = _sequence(word[marks[0] + 1 : marks[1]])
        else:
            choices = []
            for index, end in enumerate(marks[1:]):
                choices += expand_braces(word[marks[index] + 1 : end], depth + 1)
                _check_size(len(choices), 0)
        _check_size(len(results) * len(choices), len(word))
        between = word[position : marks[0]]
        starts = [start + between for start in results]
        results = choices if starts == [""] else [start + choice for start in starts for choice in choices]
        position = marks[-1] + 1
    tail = word[position:]
    return [result + tail for result in results] if tail else results


def _groups(word: str) -> list[list[int]]:
    """Finds the outermost groups that expand: for each, the positions of its braces and commas."""
    scanner = Parser(word)
    opened: list[list[int]] = []
    groups: list[list[int]] = []
    position = 0
    while found := _search_structure(word, position):
        char, position = found[0], found.end()
        if char == "{":
            opened.append([found.start()])
        elif len(char) == 2:
            position = scanner.commands_end(position)
        elif char not in ",}":
            position = scanner.construct_end(found.start())
        elif opened:
            opened[-1].append(found.start())
            marks = opened.pop() if char == "}" else []
            if len(marks) > 2 or (marks and _match_range(word, marks[0] + 1, marks[1])):
                while groups and groups[-1][0] > marks[0]:
                    groups.pop()
                groups.append(marks)
    return groups


def _sequence(text: str) -> list[str]:
    first, last, *increment = text.split("..")
    letters = first.isalpha()
    start, stop = (ord(first), ord(last)) if letters else (int(first), int(last))
    step = abs(int(increment[0])) or 1 if increment else 1
    _check_size(abs(stop - start) // step + 1, 0)
    numbers = range(start, stop + 1, step) if start <= stop else range(start, stop - 1, -step)
    if letters:
        return [
            char if char.isalpha() else "''" if char == "\\" else "\\" + char for char in map(chr, numbers)
        ]
    if _has_leading_zero(first) or _has_leading_zero(last):
        width = max(len(first), len(last))
        return [str(number).zfill(width) for number in numbers]
    return list(map(str, numbers))


def _check_size(words: int, length: int) -> None:
    if words > MAX_BRACE_WORDS or words * length > MAX_STRING_LENGTH * 4:
        raise AbortError(f"brace expansion: too large (the limit is {MAX_BRACE_WORDS} words)")
