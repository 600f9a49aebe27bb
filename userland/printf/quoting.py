"""Quoting of text so that a shell reads it back, in the styles of Bash and of GNU's messages."""

import re
import unicodedata
from itertools import groupby

_NAMED = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v"}
_BACKSLASHED = re.compile(r"""[ \t\n!"$&'()*,;<>?\[\\\]^`{|}]|^[#~]|(?<=[:=])~""")
_BASH_SPECIAL = re.compile(r"""[ \t\n!"$&'()*;<>?\[\\\]^`{|}]|^[#~]|[:=]~""")
_DOUBLE_QUOTED_SPECIAL = re.compile(r'["$\\`]')
_GNU_SPECIAL = re.compile(r"""[ !"$&'()*;<=>?\[\\^`|]|^[#~]|^[{}]\Z""")
_GNU_UNFIT_FOR_DOUBLE_QUOTES = re.compile(r"""[!"$&()*;<=>?\[\\^`|{}]|.[#~]""")


def is_printable(text: str) -> bool:
    """C's iswprint for every character; unlike `str.isprintable`, it accepts odd spaces and joiners."""
    return text.isprintable() or not any(
        unicodedata.category(character) in ("Cc", "Cs", "Cn", "Zl", "Zp") for character in text
    )


def c_escape(text: str, also: str = "") -> str:
    """Write unprintable characters as C escapes, and put a backslash before `\\` and those in `also`."""
    if text.isprintable() and not any(character in text for character in "\\" + also):
        return text
    return "".join(_escaped(character, also) for character in text)


def _escaped(character: str, also: str) -> str:
    if character == "\\" or character in also:
        return "\\" + character
    if is_printable(character):
        return character
    if character in _NAMED:
        return "\\" + _NAMED[character]
    return "".join(f"\\{octet:03o}" for octet in character.encode("utf-8", "surrogateescape"))


def ansi_c_quote(text: str) -> str:
    """Bash's `$'...'` form."""
    return "$'" + "\\E".join(c_escape(part, "'") for part in text.split("\x1b")) + "'"


def single_quote(text: str) -> str:
    """Always in single quotes, as `alias` and `trap` print."""
    return "\\'" if text == "'" else "'" + text.replace("'", "'\\''") + "'"


def backslash_quote(text: str) -> str:
    """Bash's `printf %q`."""
    if not is_printable(text):
        return ansi_c_quote(text)
    return _BACKSLASHED.sub(r"\\\g<0>", text) or "''"


def reusable_quote(text: str) -> str:
    """Bash's `${name@Q}`."""
    return single_quote(text) if is_printable(text) else ansi_c_quote(text)


def double_quote(text: str) -> str:
    """A value as `declare -p` prints it."""
    if not is_printable(text):
        return ansi_c_quote(text)
    return '"' + _DOUBLE_QUOTED_SPECIAL.sub(r"\\\g<0>", text) + '"'


def trace_quote(text: str) -> str:
    """A word as `set -x` prints it: quoted only where it has to be."""
    if not text or _BASH_SPECIAL.search(text):
        return single_quote(text)
    return text if is_printable(text) else ansi_c_quote(text)


def gnu_quote(text: str, *, always: bool = False) -> str:
    """GNU's shell-escape style, of `ls` on a terminal; with `always`, of file names in most messages."""
    if is_printable(text):
        if text and not always and not _GNU_SPECIAL.search(text):
            return text
        if "'" in text and not _GNU_UNFIT_FOR_DOUBLE_QUOTES.search(text):
            return f'"{text}"'
    quoted, in_escapes = "'", False
    for printable, characters in groupby(text, is_printable):
        run = "".join(characters)
        if printable:
            reopen = "''" if in_escapes and not run.startswith("'") else ""
            quoted += reopen + run.replace("'", "'\\''")
        else:
            quoted += "'$'" + c_escape(run)
        in_escapes = not printable
    return quoted + "'"


def locale_quote(text: str) -> str:
    """GNU's curly quotes, for arguments other than file names."""
    return "‘" + c_escape(text, "’") + "’"
