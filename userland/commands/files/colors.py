"""The colours of file names on a terminal, as `LS_COLORS` sets them."""

from collections.abc import Mapping
from stat import S_IFCHR, S_IFDIR, S_IFIFO, S_IFLNK

_ARCHIVES = "7z bz2 deb gz jar rar rpm tar tbz2 tgz txz tzst whl xz zip zst"
_PICTURES = "avi bmp gif jpeg jpg mkv mov mp4 png svg tif tiff webm webp"
_SOUNDS = "aac flac m4a mp3 ogg opus wav"
_KINDS = {
    "di": "01;34", "ln": "01;36", "pi": "33", "cd": "01;33", "ex": "01;32",
    "su": "37;41", "sg": "30;43", "st": "37;44", "ow": "34;42", "tw": "30;42",
}  # fmt: skip
_BY_KIND = {S_IFDIR: "di", S_IFLNK: "ln", S_IFIFO: "pi", S_IFCHR: "cd"}
_SPECIAL_DIRECTORIES = (("tw", 0o1002), ("ow", 0o002), ("st", 0o1000))
_SPECIAL_FILES = (("su", 0o4000), ("sg", 0o2000))
RESET = "\x1b[0m"


class Palette:
    def __init__(self, env: Mapping[str, str]) -> None:
        given = dict(item.partition("=")[::2] for item in env.get("LS_COLORS", "").split(":") if item)
        self._suffixes = {key[1:].lower(): code for key, code in reversed(given.items()) if key[:1] == "*"}
        if not given:
            given["or"] = "01;31"
            for code, extensions in (("01;31", _ARCHIVES), ("01;35", _PICTURES), ("00;36", _SOUNDS)):
                self._suffixes |= {f".{extension}": code for extension in extensions.split()}
        self._codes = {key: code for key, code in (_KINDS | given).items() if code.strip("0")}
        self._endings = tuple(self._suffixes)

    def code(self, name: str, mode: int, dangling: bool = False) -> str | None:
        """A `mode` of 0 stands for the missing target of a link."""
        codes, kind = self._codes, mode & 0o170000
        if dangling or not mode:
            return (
                (None if mode else codes.get("mi")) or codes.get("or") or (codes.get("ln") if mode else None)
            )
        special = _SPECIAL_DIRECTORIES if kind == S_IFDIR else () if kind in _BY_KIND else _SPECIAL_FILES
        for key, bits in special:
            if mode & bits == bits and key in codes:
                return codes[key]
        if kind in _BY_KIND:
            return codes.get(_BY_KIND[kind])
        if mode & 0o111 and "ex" in codes:
            return codes["ex"]
        name = name.lower()
        if name.endswith(self._endings):
            return next(code for ending, code in self._suffixes.items() if name.endswith(ending))
        return codes.get("fi")


def paint(text: str, code: str | None) -> str:
    return f"\x1b[{code}m{text}{RESET}" if code else text
