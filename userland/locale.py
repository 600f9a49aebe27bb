"""What the locale decides here: whether a character is a UTF-8 sequence or a byte, and its other case."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import repeat


def in_c_locale(env: Mapping[str, str]) -> bool:
    return (env.get("LC_ALL") or env.get("LC_CTYPE") or env.get("LANG")) in ("C", "POSIX")


def decode_bytewise(data: bytes) -> str:
    """One character for each byte. `kernel.text.encode` gives the bytes back."""
    return data.decode("ascii", "surrogateescape")


def recase(text: str, change: Callable[[str], str]) -> str:
    """Changes case one character for one, as the C library does. `change` is a method of `str`."""
    changed = change(text)
    if len(changed) == len(text) and "Σ" not in text:  # Python has another small sigma for the end of a word.
        return changed
    return "".join(map(_recased, text, repeat(change)))


@lru_cache(maxsize=4096)
def _recased(character: str, change: Callable[[str], str]) -> str:
    changed = change(character)
    return changed if len(changed) == 1 else "i" if character == "İ" else character
