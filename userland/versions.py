"""GNU's version order, of `sort -V` and `ls -v`: `a2` before `a10`, and `1.0~rc1` before `1.0`."""

import re
from string import ascii_letters

_Parts = list[tuple[str, int, str]]

_RUNS = re.compile(r"([^0-9]*)0*([0-9]*)")
_REVERSED_SUFFIX = re.compile(r"(?:[A-Za-z0-9~]*[A-Za-z~]\.)*")
_SPECIAL = {"": 0, ".": 1, "..": 2}
# A tilde comes first, then the end of a run, then letters, then everything else.
_END = "\1"
_ORDER = {code: code + 256 for code in range(256) if chr(code) not in ascii_letters} | {ord("~"): 0}


def version_key(name: str) -> tuple[int, _Parts, _Parts]:
    """Names are compared without their suffixes (`.tar.gz`), then whole. `1` and `01` tie."""
    suffix = _REVERSED_SUFFIX.match(name[::-1])
    whole = _parts(name)
    stem = _parts(name[: -suffix.end()]) if suffix and suffix.end() else whole
    return _SPECIAL.get(name, 3 if name.startswith(".") else 4), stem, whole


def _parts(name: str) -> _Parts:
    return [(text.translate(_ORDER) + _END, len(digits), digits) for text, digits in _RUNS.findall(name)]
