"""Option values that are one of a few words, which may be abbreviated."""

from collections.abc import Mapping
from typing import TypeVar

from userland.options import UsageError
from userland.printf.quoting import locale_quote

T = TypeVar("T")


def choose(option: str, text: str, meanings: Mapping[str, T]) -> T:
    """The meaning of the word that `text` is, or abbreviates. Words with one meaning are synonyms."""
    if text in meanings:
        return meanings[text]
    matches = [meaning for word, meaning in meanings.items() if word.startswith(text)]
    if matches and matches.count(matches[0]) == len(matches):
        return matches[0]
    valid = "".join(f"\n  - ‘{word}’" for word in meanings)
    fault = "ambiguous" if matches else "invalid"
    raise UsageError(f"{fault} argument {locale_quote(text)} for ‘{option}’\nValid arguments are:{valid}", 1)
