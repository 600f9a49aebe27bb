"""The words and numbers of a date in GNU's free format.

Each token has a one-letter kind, so that the grammar can be patterns over a string of kinds:
`n` number, `s` signed number, `f` number with a fraction, `g` signed with a fraction, `M` month,
`W` weekday, `U` unit, `S` seconds, `O` ordinal, `H` a day such as tomorrow, `A` ago, `P` am or pm, `Z` zone,
`Y` summer zone, `L` a name of the local zone, `D` DST, `T` the letter T. Punctuation is its own kind.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from userland.dates.strftime import MONTHS, WEEKDAYS
from userland.dates.zones import NANOSECONDS


@dataclass(frozen=True, slots=True)
class Token:
    kind: str
    value: int = 0
    digits: int = 0
    negative: bool = False
    nanoseconds: int = 0
    unit: str = ""


_UNITS = {
    "YEAR": Token("U", 12, unit="months"),
    "MONTH": Token("U", 1, unit="months"),
    "FORTNIGHT": Token("U", 14, unit="days"),
    "WEEK": Token("U", 7, unit="days"),
    "DAY": Token("U", 1, unit="days"),
    "HOUR": Token("U", 3600 * NANOSECONDS, unit="nanoseconds"),
    **dict.fromkeys(("MINUTE", "MIN"), Token("U", 60 * NANOSECONDS, unit="nanoseconds")),
    **dict.fromkeys(("SECOND", "SEC"), Token("S", NANOSECONDS, unit="nanoseconds")),
}
_ORDINALS = "LAST THIS FIRST - THIRD FOURTH FIFTH SIXTH SEVENTH EIGHTH NINTH TENTH ELEVENTH TWELFTH"
_ZONE_HOURS = (
    "GMT 0 UT 0 UTC 0 WET 0 ART -3 BRT -3 NST -3.5 AST -4 CLT -4 EST -5 CST -6 MST -7 PST -8 AKST -9 HST -10 "
    "HAST -10 SST -12 WAT 1 CET 1 MET 1 MEZ 1 EET 2 CAT 2 SAST 2 EAT 3 MSK 3 IST 5.5 SGT 8 KST 9 JST 9 "
    "GST 10 NZST 12 Z 0"
)
_SUMMER_ZONE_HOURS = (
    "WEST 1 BST 1 BRST -2 NDT -2.5 ADT -3 CLST -3 EDT -4 CDT -5 MDT -6 PDT -7 AKDT -8 HADT -9 CEST 2 MEST 2 "
    "MESZ 2 EEST 3 MSD 4 NZDT 13"
)


def _zones(kind: str, table: str) -> dict[str, Token]:
    return {name: Token(kind, int(float(hours) * 3600)) for name, hours in re.findall(r"(\S+) (\S+)", table)}


_WORDS = {
    **_zones("Z", _ZONE_HOURS),
    **_zones("Y", _SUMMER_ZONE_HOURS),
    **{letter: Token("Z", hours * 3600) for hours, letter in enumerate("ABCDEFGHIKLM", 1)},
    **{letter: Token("Z", hours * -3600) for hours, letter in enumerate("NOPQRSTUVWXY", 1)},
    **{name[:end].upper(): Token("M", number) for number, name in enumerate(MONTHS, 1) for end in (3, 9)},
    **{name[:end].upper(): Token("W", number) for number, name in enumerate(WEEKDAYS) for end in (3, 9)},
    **{name: Token("O", number) for number, name in enumerate(_ORDINALS.split(), -1)},
    **{name + plural: token for name, token in _UNITS.items() for plural in ("", "S")},
    "SEPT": Token("M", 9),
    "TUES": Token("W", 2),
    "WEDNES": Token("W", 3),
    "THUR": Token("W", 4),
    "THURS": Token("W", 4),
    "NEXT": Token("O", 1),
    "TOMORROW": Token("H", 1),
    "YESTERDAY": Token("H", -1),
    "TODAY": Token("H"),
    "NOW": Token("H"),
    "AGO": Token("A", -1),
    "HENCE": Token("A", 1),
    "AM": Token("P", 0),
    "PM": Token("P", 12),
    "DST": Token("D"),
    "T": Token("T", -7 * 3600),
}
_TOKEN = re.compile(
    r"(?P<sign>[-+]\s*)?(?P<whole>[0-9]+)(?:[.,](?P<fraction>[0-9]+))?|(?P<word>[A-Za-z][A-Za-z.]*)|[^-+\s]"
)


def tokenize(text: str, local_names: Mapping[str, int]) -> list[Token]:
    """`local_names` has the offsets of the local zone's own abbreviations, which beat the built-in ones."""
    tokens = []
    depth = 0
    for match in _TOKEN.finditer(text):
        if match[0] == "(" or depth:
            depth += (match[0] == "(") - (match[0] == ")")
        elif match["whole"]:
            tokens.append(_number(match["sign"] or "", match["whole"], match["fraction"]))
        elif match["word"]:
            word = match["word"].upper().replace(".", "")
            if word in local_names and word not in ("UTC", "GMT"):
                tokens.append(Token("L", local_names[word]))
            else:
                tokens.append(_WORDS.get(word, Token("?")))
        else:
            tokens.append(Token(match[0]))
    return tokens


def _number(sign: str, whole: str, fraction: str | None) -> Token:
    if int(whole) >= 1 << 63:
        raise ValueError("number too large")
    negative = sign.startswith("-")
    scale = -1 if negative else 1
    if fraction is None:
        return Token("s" if sign else "n", scale * int(whole), len(whole), negative)
    nanoseconds = int(fraction[:9].ljust(9, "0"))
    return Token("g" if sign else "f", scale * int(whole), len(whole), negative, scale * nanoseconds)
