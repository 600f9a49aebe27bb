"""How many terminal columns text takes, counted a character at a time as C's `wcwidth` does."""

from functools import lru_cache


@lru_cache(maxsize=8192)
def character_width(character: str) -> int:
    """0, 1 or 2. Control characters and undecodable bytes take no room."""
    if character < "\xa0":
        return int(" " <= character <= "~")
    if "\ud800" <= character <= "\udfff":
        return 0
    from wcwidth import wcwidth  # Its tables are slow to load, and most text is ASCII.

    return max(wcwidth(character), 0)


def display_width(text: str) -> int:
    if text.isascii() and text.isprintable():
        return len(text)
    return sum(map(character_width, text))
