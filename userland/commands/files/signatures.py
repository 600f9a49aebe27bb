"""Binary formats that `file` knows by their first bytes."""

import re
import struct
import time
from collections.abc import Callable
from dataclasses import dataclass

from kernel.text import decode

_PNG_COLORS = {0: " grayscale", 2: "/color RGB", 3: " colormap", 4: " gray+alpha", 6: "/color RGBA"}
_OFFICE = "application/vnd.openxmlformats-officedocument."
_ZIP_USES = (
    (b"word/", "Microsoft Word 2007+", _OFFICE + "wordprocessingml.document"),
    (b"xl/", "Microsoft Excel 2007+", _OFFICE + "spreadsheetml.sheet"),
    (b"ppt/", "Microsoft PowerPoint 2007+", _OFFICE + "presentationml.presentation"),
)


@dataclass(frozen=True, slots=True)
class Kind:
    description: str
    mime: str
    encoding: str = "binary"


def _png(head: bytes) -> str:
    width, height, depth, color, interlaced = struct.unpack_from(">IIBBxxB", head, 16)
    layout = "interlaced" if interlaced else "non-interlaced"
    return f"PNG image data, {width} x {height}, {depth}-bit{_PNG_COLORS.get(color, '')}, {layout}"


def _gif(head: bytes) -> str:
    width, height = struct.unpack_from("<HH", head, 6)
    return f"GIF image data, version {head[3:6].decode()}, {width} x {height}"


def _jpeg(head: bytes) -> str:
    position = 2
    while position + 10 < len(head) and head[position] == 0xFF:
        marker, length, precision, height, width, components = struct.unpack_from(">xBHBHHB", head, position)
        if marker in (0xC0, 0xC2):
            coding = "baseline" if marker == 0xC0 else "progressive"
            return (
                f"JPEG image data, {coding}, precision {precision}, {width}x{height}, components {components}"
            )
        position += 2 + length
    return "JPEG image data"


def _gzip(head: bytes) -> str:
    flags, modified, effort, system = struct.unpack_from("<BIBB", head, 3)
    parts = ["gzip compressed data"]
    if flags & 0b1100 == 0b1000:
        parts.append('was "' + decode(head[10:266].partition(b"\0")[0]) + '"')
    if modified:
        parts.append("last modified: " + time.asctime(time.gmtime(modified)))
    parts += {2: ["max compression"], 4: ["max speed"]}.get(effort, [])
    return ", ".join(parts + (["from Unix"] if system == 3 else []))


def _zip(head: bytes) -> str:
    version, method = struct.unpack_from("<B3xH", head, 4)
    name = {0: "store", 8: "deflate", 12: "bzip2", 14: "lzma"}.get(method, "unknown")
    return f"Zip archive data, at least v{version / 10} to extract, compression method={name}"


def _elf(head: bytes) -> str:
    (use,) = struct.unpack_from("<H" if head[5] == 1 else ">H", head, 16)
    what = {1: " relocatable", 2: " executable", 3: " shared object", 4: " core file"}.get(use, "")
    return f"ELF {32 * head[4]}-bit {'LSB' if head[5] == 1 else 'MSB'}{what}"


def _xz(head: bytes) -> str:
    return "XZ compressed data, checksum " + {1: "CRC32", 4: "CRC64", 10: "SHA-256"}.get(head[7], "NONE")


_SIGNATURES: tuple[tuple[bytes, str | Callable[[bytes], str], str], ...] = (
    (rb"\x89PNG\r\n\x1a\n.{21}", _png, "image/png"),
    (rb"GIF8[79]a.{4}", _gif, "image/gif"),
    (rb"\xff\xd8\xff", _jpeg, "image/jpeg"),
    (rb"RIFF....WEBP", "RIFF (little-endian) data, Web/P image", "image/webp"),
    (rb"BM....\0\0\0\0", "PC bitmap", "image/bmp"),
    (rb"II\*\0|MM\0\*", "TIFF image data", "image/tiff"),
    (rb"\0\0\x01\0[^\0]\0", "MS Windows icon resource", "image/vnd.microsoft.icon"),
    (rb"%PDF-\d\.\d", lambda head: f"PDF document, version {head[5:8].decode()}", "application/pdf"),
    (rb"\x1f\x8b\x08.{7}", _gzip, "application/gzip"),
    (rb"BZh[1-9]", lambda head: f"bzip2 compressed data, block size = {head[3]:c}00k", "application/x-bzip2"),
    (rb"\xfd7zXZ\0..", _xz, "application/x-xz"),
    (rb"\x28\xb5\x2f\xfd", "Zstandard compressed data (v0.8+), Dictionary ID: None", "application/zstd"),
    (rb"PK\x03\x04.{26}", _zip, "application/zip"),
    (rb"PK\x05\x06", "Zip archive data (empty)", "application/zip"),
    (rb"7z\xbc\xaf\x27\x1c", "7-zip archive data", "application/x-7z-compressed"),
    (rb"Rar!\x1a\x07", "RAR archive data", "application/x-rar"),
    (rb".{257}ustar  \0", "POSIX tar archive (GNU)", "application/x-tar"),
    (rb".{257}ustar\0", "POSIX tar archive", "application/x-tar"),
    (rb"\x7fELF[\x01\x02]{2}.{12}", _elf, "application/x-executable"),
    (rb"\0asm\x01\0\0\0", "WebAssembly (wasm) binary module version 0x1 (MVP)", "application/wasm"),
    (rb"MZ.{58}..\0\0", "MS-DOS or Windows executable", "application/x-dosexec"),
    (rb"SQLite format 3\0", "SQLite 3.x database", "application/vnd.sqlite3"),
    (rb"PAR1\x15", "Apache Parquet", "application/vnd.apache.parquet"),
    (rb"PACK\0\0\0", "Git pack", "application/x-git"),
    (rb"DIRC\0\0\0", "Git index", "application/octet-stream"),
    (rb"RIFF....WAVE", "RIFF (little-endian) data, WAVE audio", "audio/x-wav"),
    (rb"ID3[\x02-\x04]", "Audio file with ID3 version 2", "audio/mpeg"),
    (rb"OggS\0", "Ogg data", "audio/ogg"),
    (rb"fLaC[\0\x80]", "FLAC audio bitstream data", "audio/flac"),
    (rb"\0...ftyp", "ISO Media", "video/mp4"),
    (rb"\x1a\x45\xdf\xa3.{0,40}webm", "WebM", "video/webm"),
    (rb"wOFF[\0O]", "Web Open Font Format", "font/woff"),
    (rb"wOF2[\0O]", "Web Open Font Format (Version 2)", "font/woff2"),
    (rb"\0\x01\0\0\0[\x04-\x20]", "TrueType Font data", "font/sfnt"),
)


def by_signature(head: bytes) -> Kind | None:
    if head.startswith(b"PK\x03\x04") and b"[Content_Types].xml" in head:
        for folder, name, mime in _ZIP_USES:
            if re.search(rb"PK\x03\x04.{26}" + folder, head, re.DOTALL):
                return Kind(name, mime)
    for pattern, description, mime in _SIGNATURES:
        if re.match(pattern, head, re.DOTALL):
            return Kind(description if isinstance(description, str) else description(head), mime)
    return None
