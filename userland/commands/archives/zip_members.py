"""What zip and unzip share: the names, times and modes of members, as each system writes them."""

import lzma
import struct
import zipfile
import zlib
from stat import S_IFDIR, S_IFREG

from kernel.text import decode
from userland.dates.zones import Zone

UNIX = 3
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, struct.error, ValueError, OverflowError)
"""What `zipfile` raises on bad data."""
_UTF8_FLAG = 0x800
_UNICODE_PATH, _UNIX_TIME = 0x7075, 0x5455


def _extra_fields(info: zipfile.ZipInfo) -> dict[int, bytes]:
    fields, rest = {}, info.extra
    while len(rest) >= 4:
        key, size = struct.unpack_from("<HH", rest)
        fields[key], rest = rest[4 : 4 + size], rest[4 + size :]
    return fields


def member_name(info: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without saying so; Windows writes its old code page, and sometimes backslashes."""
    name = info.orig_filename
    if not info.flag_bits & _UTF8_FLAG:
        stored = name.encode("cp437")
        unicode_path = _extra_fields(info).get(_UNICODE_PATH, b"")
        if unicode_path[1:5] == struct.pack("<I", zlib.crc32(stored)) and unicode_path[5:]:
            name = decode(unicode_path[5:])
        elif info.create_system == UNIX or stored.decode("utf-8", "ignore").encode() == stored:
            name = decode(stored)
    name = name.partition("\0")[0]
    return name if info.create_system == UNIX else name.replace("\\", "/")


def member_mode(info: zipfile.ZipInfo, name: str, umask: int) -> int:
    """With the kind of file, as in `Stat.mode`."""
    mode = info.external_attr >> 16 if info.create_system == UNIX else 0
    if name.endswith("/"):
        return S_IFDIR | (mode & 0o777 or 0o777 & ~umask)
    return (mode & 0o170000 or S_IFREG) | (mode & 0o777 or 0o666 & ~umask)


def member_seconds(info: zipfile.ZipInfo, zone: Zone) -> int:
    exact = _extra_fields(info).get(_UNIX_TIME, b"")
    if len(exact) >= 5 and exact[0] & 1:
        return int.from_bytes(exact[1:5], "little")
    return zone.timestamp(*info.date_time)


def new_member(name: str, mode: int, seconds: int, zone: Zone) -> zipfile.ZipInfo:
    moment = zone.local(
        min(max(seconds, 315_619_200), 4_354_000_000)
    )  # A zip's own times run from 1980 to 2107.
    info = zipfile.ZipInfo(
        name, (moment.year, moment.month, moment.day, moment.hour, moment.minute, moment.second)
    )
    info.create_system, info.external_attr = UNIX, mode << 16 | (0x10 if name.endswith("/") else 0)
    if 0 <= seconds < 1 << 32:
        info.extra = struct.pack("<HHBI", _UNIX_TIME, 5, 1, seconds)
    return info


def saving(info: zipfile.ZipInfo) -> int:
    return percent_saved(info.compress_size, info.file_size)


def percent_saved(packed: int, plain: int) -> int:
    return int(100 * (plain - packed) / plain + 0.5) if plain else 0


def spread(words: list[str], options: tuple[str, ...]) -> list[str]:
    """Repeat each of `options`, which take lists, before every word of its list."""
    repeated, current = [], ""
    for word in words:
        if word.startswith("-") or word == "@":
            current = word if word in options else ""
            repeated += [] if current or word == "@" else [word]
        else:
            repeated += [current, word] if current else [word]
    return repeated
