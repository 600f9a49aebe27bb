"""Finds what may be a file, or a line of one, in a terminal's text."""

import re
from dataclasses import dataclass

# As compilers and grep -n write it, and as Python's tracebacks do.
PLACE = re.compile(r'(?P<path>[\w~.+@/-]+)(?::(?P<line>\d{1,9})|", line (?P<quoted_line>\d{1,9}))?')


@dataclass(frozen=True)
class Place:
    start: int
    end: int
    path: str
    line: int | None


def find_places(text: str) -> list[Place]:
    places = []
    for match in PLACE.finditer(text):
        line = match["line"] or match["quoted_line"]
        path = match["path"] if line else match["path"].rstrip(".")
        if (line or "." in path or "/" in path) and path.strip("./~") and not path.startswith("//"):
            end = match.end() if line else match.start() + len(path)
            places.append(Place(match.start(), end, path, int(line) if line else None))
    return places
