"""The header blocks of tar archives, in the GNU, ustar and pax forms.

`tarfile` is not used because it can only block, which fails on a pipe in some browsers, and because it takes
several times as long over each member.
"""

import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

from kernel.text import decode, encode
from userland.commands.files.attributes import NANOSECONDS, USER, USER_ID

SIZE = 512
REGULAR, HARD_LINK, SYMLINK, CHARACTER, DEVICE, DIRECTORY, FIFO = (bytes([digit]) for digit in b"0123456")
LONG_NAME, LONG_LINK, SPARSE, PAX, PAX_GLOBAL = b"L", b"K", b"S", b"x", b"g"
_LAYOUT = struct.Struct("100s24s12s12s8s356s")
_TAIL = struct.Struct("c100s8s32s32s8s8s155s12x")
_GNU_MAGIC, _POSIX_MAGIC = b"ustar  \0", b"ustar\x0000"
_NAME_LIMIT, _PREFIX_LIMIT = 100, 155
_BLANK_CHECKSUM = b" " * 8


@dataclass(slots=True)
class Member:
    name: str
    type: bytes = REGULAR
    mode: int = 0o644
    size: int = 0
    """How much is stored after the header."""
    mtime: int = 0
    link: str = ""
    user: str = USER
    group: str = USER
    uid: int = USER_ID
    gid: int = USER_ID
    device: tuple[int, int] = (0, 0)
    full_size: int | None = None
    """The size of a sparse file, of which only the `extents` (offset and length) are stored."""
    extents: list[tuple[int, int]] = field(default_factory=list)
    atime: int | None = None
    """Only the pax form keeps it."""


def padding(size: int) -> bytes:
    return bytes(-size % SIZE)


def _sum(block: bytes) -> int:
    # The low half of Adler-32 is one more than the sum, which for an ASCII block is below its modulus.
    return (zlib.adler32(block) & 0xFFFF) - 1 if block.isascii() else sum(block)


def number(digits: bytes) -> int:
    try:
        return int(digits.rstrip(b"\0 "), 8)
    except ValueError:
        if digits[0] in (0x80, 0xFF):
            return int.from_bytes(digits[1:], signed=digits[0] == 0xFF)
        return int(digits.partition(b"\0")[0].strip() or b"0", 8)


def _digits(value: int, width: int) -> bytes:
    if value >= 0 and value.bit_length() <= 3 * (width - 1):
        return b"%0*o" % (width - 1, value)
    return (b"\xff" if value < 0 else b"\x80") + (value % (1 << 8 * (width - 1))).to_bytes(width - 1)


def _text(stored: bytes) -> str:
    return stored.partition(b"\0")[0].decode("utf-8", "surrogateescape")


def parse(block: bytes) -> Member | None:
    """`None` if the block is not a header."""
    if len(block) != SIZE:
        return None
    name, ids, size, mtime, check, tail = _LAYOUT.unpack(block)
    try:
        if number(check) != _sum(block) - sum(check) + 256:
            return None
        prefix, kind, mode, common = _parse_common(ids, tail)
        member = Member(prefix + _text(name), kind, mode, number(size), number(mtime) * NANOSECONDS, *common)
        if kind == SPARSE:
            member.full_size, member.extents = number(block[483:495]), parse_extents(block[386:482])
    except ValueError:
        return None
    return member if member.size >= 0 else None


@lru_cache(maxsize=16)
def _parse_common(
    ids: bytes, tail: bytes
) -> tuple[str, bytes, int, tuple[str, str, str, int, int, tuple[int, int]]]:
    """The fields that are the same from one member to the next, in most archives."""
    mode, uid, gid = (number(ids[start : start + 8]) for start in (0, 8, 16))
    kind, link, magic, user, group, major, minor, prefix = _TAIL.unpack(tail)
    device = (number(major), number(minor)) if kind in (CHARACTER, DEVICE) else (0, 0)
    directory = _text(prefix) + "/" if prefix[0] and magic == _POSIX_MAGIC else ""
    return directory, kind, mode & 0o7777, (_text(link), _text(user), _text(group), uid, gid, device)


def parse_extents(table: bytes) -> list[tuple[int, int]]:
    return [
        (number(offset), number(size)) for offset, size in struct.iter_unpack("12s12s", table) if offset[0]
    ]


def parse_pax(data: bytes) -> dict[str, str]:
    """Raises `ValueError` if the records are malformed."""
    records, position = {}, 0
    while position < len(data) and data[position]:
        space = data.index(b" ", position, position + 20)
        end = position + int(data[position:space])
        if not space < end <= len(data):
            raise ValueError(end)
        key, _, value = decode(data[space + 1 : end - 1]).partition("=")
        records[key], position = value, end
    return records


def apply_pax(member: Member, records: dict[str, str]) -> None:
    """Raises `ValueError` for a bad number."""
    member.name = records.get("GNU.sparse.name") or records.get("path") or member.name
    member.link = records.get("linkpath", member.link)
    member.user, member.group = records.get("uname", member.user), records.get("gname", member.group)
    member.uid, member.gid = int(records.get("uid", member.uid)), int(records.get("gid", member.gid))
    member.size = int(records.get("size", member.size))
    if member.size < 0 or "GNU.sparse.size" in records:
        raise ValueError(member.name)
    if "GNU.sparse.realsize" in records:
        member.full_size = int(records["GNU.sparse.realsize"])
    if time := records.get("mtime"):
        member.mtime = parse_time(time)


def parse_time(text: str) -> int:
    """A pax time, in nanoseconds. Raises `ValueError`."""
    seconds, _, fraction = text.partition(".")
    return int(seconds + fraction[:9].ljust(9, "0"))


def build(member: Member, format: str) -> bytes:
    """Every block that goes before a member's contents. Raises `ValueError` if `format` cannot hold its names."""
    name, link = encode(member.name), encode(member.link)
    fits = len(name) <= _NAME_LIMIT and len(link) <= _NAME_LIMIT
    if format == "gnu":
        if fits:
            return _block(member, name, link, _GNU_MAGIC)
        long = [
            (kind, text) for kind, text in ((LONG_LINK, link), (LONG_NAME, name)) if len(text) > _NAME_LIMIT
        ]
        before = b"".join(_extension(kind, b"././@LongLink", text + b"\0", _GNU_MAGIC) for kind, text in long)
        return before + _block(member, name, link, _GNU_MAGIC)
    if format == "pax":
        records = [b"path=" + name, b"linkpath=" + link][: 1 + bool(link)] if not fits else []
        records += [b"mtime=" + _pax_time(member.mtime)] if member.mtime % NANOSECONDS else []
        records += [] if member.atime is None else [b"atime=" + _pax_time(member.atime)]
        data = b"".join(map(_pax_record, records))
        return (data and _extension(PAX, b"././@PaxHeader", data, _POSIX_MAGIC)) + _block(
            member, name, link, _POSIX_MAGIC
        )
    cut = -1 if len(name) <= _NAME_LIMIT else name.rfind(b"/", 0, min(_PREFIX_LIMIT + 1, len(name) - 1))
    if len(name) - cut - 1 > _NAME_LIMIT or len(link) > _NAME_LIMIT:
        raise ValueError(member.name)
    return _block(member, name[cut + 1 :], link, _POSIX_MAGIC, name[: max(cut, 0)])


def _pax_time(time: int) -> bytes:
    return (b"%b%d.%09d" % (b"-" * (time < 0), *divmod(abs(time), NANOSECONDS))).rstrip(b"0").rstrip(b".")


def _pax_record(text: bytes) -> bytes:
    length = len(text) + 2
    return b"%d %b\n" % (length + len(str(length + len(str(length)))), text)


def _extension(kind: bytes, name: bytes, data: bytes, magic: bytes) -> bytes:
    holder = Member("", kind, size=len(data), user="root", group="root", uid=0, gid=0)
    return _block(holder, name, b"", magic) + data + padding(len(data))


def _block(member: Member, name: bytes, link: bytes, magic: bytes, prefix: bytes = b"") -> bytes:
    return _assemble(_common_of(member, link, magic, prefix), name[:_NAME_LIMIT], member.size, member.mtime)


def builder_like(member: Member) -> Callable[[bytes, int, int], bytes | None]:
    """For members that differ from this one only in name, size and time: their GNU header, if the name fits."""
    common = _common_of(member, b"", _GNU_MAGIC, b"")
    return lambda name, size, mtime: (
        _assemble(common, name, size, mtime) if len(name) <= _NAME_LIMIT else None
    )


def _assemble(common: tuple[bytes, bytes, int], name: bytes, size: int, mtime: int) -> bytes:
    ids, tail, common_sum = common
    length, time = _digits(size, 12), _time_digits(mtime // NANOSECONDS)
    return _LAYOUT.pack(name, ids, length, time, b"%06o\0 " % (common_sum + _sum(name + length + time)), tail)


@lru_cache(maxsize=16)
def _time_digits(seconds: int) -> bytes:
    return _digits(seconds, 12)


def _common_of(member: Member, link: bytes, magic: bytes, prefix: bytes) -> tuple[bytes, bytes, int]:
    owners = (member.uid, member.gid), (member.user, member.group)
    return _build_common(member.mode, *owners, member.type, link, magic, member.device, prefix)


@lru_cache(maxsize=16)
def _build_common(
    mode: int,
    numbers: tuple[int, int],
    names: tuple[str, str],
    kind: bytes,
    link: bytes,
    magic: bytes,
    device: tuple[int, int],
    prefix: bytes,
) -> tuple[bytes, bytes, int]:
    """The counterpart of `_parse_common`, with those fields' share of the checksum."""
    ids = b"".join(_digits(value, 8).ljust(8, b"\0") for value in (mode, *numbers))
    major, minor = (
        _digits(part, 8) if kind == CHARACTER or magic == _POSIX_MAGIC else b"" for part in device
    )
    tail = _TAIL.pack(kind, link, magic, *map(encode, names), major, minor, prefix)
    return ids, tail, sum(ids + _BLANK_CHECKSUM + tail)
