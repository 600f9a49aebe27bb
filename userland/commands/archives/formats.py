"""The compression formats, each behind the same two small interfaces. Libraries are imported on first use."""

import struct
import sys
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from kernel.text import decode, encode

MAX_WINDOW = 256 << 20
"""The most memory that compressed data may ask for."""
_LARGEST_XZ_DICTIONARY = 8 << 20
_GZIP_HAS_EXTRA, _GZIP_HAS_NAME = 4, 8


class Compressor(Protocol):
    def compress(self, data: bytes, /) -> bytes: ...
    def flush(self) -> bytes: ...


class Decompressor(Protocol):
    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...


@dataclass(frozen=True, slots=True)
class Origin:
    """What gzip records of the file that it compressed."""

    name: str = ""
    seconds: int = 0


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    magic: tuple[bytes, ...]
    suffixes: Mapping[str, str]
    """The usual one first, each with what replaces it after decompression."""
    usual_level: int
    compressor: Callable[[int, Origin], Compressor]
    decompressor: Callable[[], tuple[Decompressor, type[Exception]]]
    """Also gives the exception that means bad data."""


class _Gzip:
    def __init__(self, level: int, origin: Origin) -> None:
        self._deflate = zlib.compressobj(level, wbits=-zlib.MAX_WBITS, memLevel=9)
        seconds, effort = origin.seconds if 0 <= origin.seconds < 1 << 32 else 0, {9: 2, 1: 4}.get(level, 0)
        self._header = struct.pack(
            "<3sBIBB", b"\x1f\x8b\x08", _GZIP_HAS_NAME if origin.name else 0, seconds, effort, 3
        )
        self._header += encode(origin.name + "\0") if origin.name else b""
        self._crc = self._size = 0

    def compress(self, data: bytes) -> bytes:
        header, self._header = self._header, b""
        self._crc = zlib.crc32(data, self._crc)
        self._size += len(data)
        return header + self._deflate.compress(data)

    def flush(self) -> bytes:
        return self._header + self._deflate.flush() + struct.pack("<II", self._crc, self._size & 0xFFFFFFFF)


class _Gunzip:
    """zlib's decompressor, keeping its own unread input as the others do."""

    def __init__(self) -> None:
        self._inflate = zlib.decompressobj(16 + zlib.MAX_WBITS)
        self.eof, self.needs_input, self.unused_data = False, True, b""

    def decompress(self, data: bytes, max_length: int) -> bytes:
        inflate = self._inflate
        plain = inflate.decompress(inflate.unconsumed_tail + data, max_length)
        self.eof, self.unused_data = inflate.eof, inflate.unused_data
        self.needs_input = len(plain) < max_length and not inflate.unconsumed_tail
        return plain


def gzip_origin(head: bytes) -> Origin:
    if len(head) < 12 or not head.startswith(GZIP.magic):
        return Origin()
    flags, seconds, extra = struct.unpack_from("<BI2xH", head, 3)
    start = 12 + extra if flags & _GZIP_HAS_EXTRA else 10
    return Origin(decode(head[start:].partition(b"\0")[0]) if flags & _GZIP_HAS_NAME else "", seconds)


def _bzip2(level: int, origin: Origin) -> Compressor:
    import bz2

    return bz2.BZ2Compressor(level)


def _bunzip2() -> tuple[Decompressor, type[Exception]]:
    import bz2

    return bz2.BZ2Decompressor(), OSError


def _xz(level: int, origin: Origin) -> Compressor:
    import lzma

    # The highest presets differ only in their dictionaries, which would take most of a tab's memory.
    limit = {"dict_size": _LARGEST_XZ_DICTIONARY} if level > XZ.usual_level else {}
    return lzma.LZMACompressor(filters=[{"id": lzma.FILTER_LZMA2, "preset": level, **limit}])


def _unxz() -> tuple[Decompressor, type[Exception]]:
    import lzma

    return lzma.LZMADecompressor(memlimit=MAX_WINDOW), lzma.LZMAError


def _zstd_library() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


def _zstd(level: int, origin: Origin) -> Compressor:
    zstd = _zstd_library()
    options = {zstd.CompressionParameter.compression_level: level, zstd.CompressionParameter.checksum_flag: 1}
    compressor: Compressor = zstd.ZstdCompressor(options=options)
    return compressor


def _unzstd() -> tuple[Decompressor, type[Exception]]:
    zstd = _zstd_library()
    return zstd.ZstdDecompressor(), zstd.ZstdError


_SKIPPABLE_FRAMES = tuple(bytes([first]) + b"\x2a\x4d\x18" for first in range(0x50, 0x60))

GZIP = Format(
    "gzip", (b"\x1f\x8b",), {".gz": "", ".tgz": ".tar", ".taz": ".tar", ".z": "", "-gz": ""},
    6, _Gzip, lambda: (_Gunzip(), zlib.error),
)  # fmt: skip
BZIP2 = Format(
    "bzip2", (b"BZh",), {".bz2": "", ".bz": "", ".tbz2": ".tar", ".tbz": ".tar"}, 9, _bzip2, _bunzip2
)
XZ = Format("xz", (b"\xfd7zXZ\0", b"\x5d\0\0"), {".xz": "", ".txz": ".tar", ".lzma": ""}, 6, _xz, _unxz)
ZSTD = Format(
    "zstd", (b"\x28\xb5\x2f\xfd", *_SKIPPABLE_FRAMES), {".zst": "", ".tzst": ".tar"}, 3, _zstd, _unzstd
)
FORMATS = {format.name: format for format in (GZIP, BZIP2, XZ, ZSTD)}
