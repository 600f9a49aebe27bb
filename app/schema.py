"""Describes the fields of records, for their checks and their forms, and parses JSON from outside."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from app.shapes import ShapeError

# Deeper JSON would overflow the C stack, which Pyodide does not survive.
MOST_CONTAINERS = 2000
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


@dataclass(frozen=True)
class About:
    label: str
    hint: str = ""
    # The values that are allowed, each with its label.
    choices: Mapping[str, str] | None = None
    lines: bool = False


def described(default: Any, about: About) -> Any:
    return field(default=default, metadata={"about": about})


def parse_object(text: str) -> dict[str, Any]:
    structure = _STRING.sub("", text)
    if structure.count("[") + structure.count("{") > MOST_CONTAINERS:
        raise ShapeError(f"The JSON has more than {MOST_CONTAINERS:,} lists and objects.")
    try:
        value = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise ShapeError(f"Line {error.lineno}, column {error.colno}: {error.msg}.") from None
    except ValueError:
        raise ShapeError("A number is too long.") from None
    if not isinstance(value, dict):
        raise ShapeError("The JSON must be an object.")
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if name := first_repeat([name for name, _ in pairs]):
        raise ShapeError(f"“{name}” is given twice.")
    return dict(pairs)


def first_repeat(names: list[str]) -> str | None:
    seen = set()
    for name in names:
        if name in seen:
            return name
        seen.add(name)
    return None


def check_fields(record: Any) -> None:
    """For `__post_init__`: each field is one of its choices, and its text can be given to a program."""
    for each in fields(record):
        value, about = getattr(record, each.name), each.metadata.get("about")
        if about and about.choices and value not in about.choices:
            raise ShapeError(f"“{each.name}” must be one of: {', '.join(about.choices)}.")
        for text in value.values() if isinstance(value, dict) else [value]:
            if isinstance(text, str) and re.search(r"[\0\ud800-\udfff]", text):
                raise ShapeError(f"“{each.name}” holds a character that text cannot have.")
