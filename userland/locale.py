"""The one thing that the locale decides here: whether a character is a UTF-8 sequence or a byte."""

from collections.abc import Mapping


def in_c_locale(env: Mapping[str, str]) -> bool:
    return (env.get("LC_ALL") or env.get("LC_CTYPE") or env.get("LANG")) in ("C", "POSIX")


def decode_bytewise(data: bytes) -> str:
    """One character for each byte. `kernel.text.encode` gives the bytes back."""
    return data.decode("ascii", "surrogateescape")
