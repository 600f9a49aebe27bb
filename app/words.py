"""Command lines as they are typed into a field: quoted as in a shell, with nothing expanded."""

import re
import shlex

from app.errors import UserError

_PLAIN = re.compile(r"[^\s'\"\\]+")


def split_words(text: str, what: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as problem:
        raise UserError(f"{what} cannot be read: {str(problem).lower()}.") from None


def join_words(words: list[str]) -> str:
    """Quotes only what `split_words` needs quoted, which leaves `{{placeholders}}` easy to read."""
    return " ".join(word if _PLAIN.fullmatch(word) else shlex.quote(word) for word in words)
