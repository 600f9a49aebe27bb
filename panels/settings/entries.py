"""Reads the addresses, keys and numbers that are typed into Settings, and says what is wrong with them."""

import re

from app.errors import UserError

# With no password and no query: addresses are stored and shown openly.
_ADDRESS = re.compile(r"https?://[^\s/@?#\\]+(/[^\s?#]*)?", re.IGNORECASE)
SMALLEST_WINDOW = 1000


def address(text: str, what: str, example: str) -> str:
    """It may be empty."""
    text = text.strip()
    if text and not _ADDRESS.fullmatch(text):
        raise UserError(f"{what} must be an address such as {example}, with no password or query.")
    return text


def secret(text: str, what: str) -> str:
    text = text.strip()
    if not (text.isascii() and text.isprintable()) or " " in text:
        raise UserError(f"{what} holds a character that no key has. Paste it again.")
    return text


def context_window(text: str) -> int:
    """0 if it is left to the service."""
    digits = re.sub(r"[\s,_]", "", text)
    if digits and not (re.fullmatch(r"[0-9]{1,9}", digits) and int(digits) >= SMALLEST_WINDOW):
        raise UserError(f"The context window must be a number of tokens, at least {SMALLEST_WINDOW:,}.")
    return int(digits or 0)
