"""Reads a wheel, and lays out the files that installing it makes."""

from __future__ import annotations

import configparser
import csv
import io
import lzma
import posixpath
import re
import zipfile
import zlib
from base64 import urlsafe_b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256

from kernel.files import MAX_IN_MEMORY
from kernel.text import decode, encode
from userland.packages.environment import SHORT_VERSION, Environment
from userland.packages.errors import PackageError
from userland.packages.metadata import Metadata

MAX_UNPACKED = MAX_IN_MEMORY
MAX_METADATA = 16 << 20
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError)
_ENTRY_POINT = re.compile(r"(?P<module>[\w.]+)\s*:\s*(?P<function>(?P<first>\w+)[\w.]*)\s*(\[.*\])?")
_LAUNCHER = """\
import sys

from {module} import {first}

if __name__ == "__main__":
    sys.exit({function}())
"""


@dataclass(frozen=True, slots=True)
class Member:
    path: str
    """Relative to the environment's prefix, and always below it."""
    data: bytes
    executable: bool = False


class _Archive:
    """A zip file whose names have been checked."""

    def __init__(self, filename: str, data: bytes) -> None:
        self._filename = filename
        with self._reading():
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        self.entries = {
            entry.filename: entry for entry in self._zip.infolist() if not entry.filename.endswith("/")
        }
        for name in self.entries:
            if (
                name.startswith("/")
                or "\\" in name
                or ".." in name.split("/")
                or posixpath.normpath(name) == "."
            ):
                raise PackageError(f"{filename} has a file, {name!r}, that would land outside its directory")
        if sum(entry.file_size for entry in self.entries.values()) > MAX_UNPACKED:
            raise PackageError(f"{filename} unpacks to more than {MAX_UNPACKED >> 20} MiB")

    def read(self, name: str, limit: int = MAX_UNPACKED) -> bytes:
        entry = self.entries.get(name)
        if entry is None or entry.file_size > limit:
            raise PackageError(f"{self._filename} is not a valid wheel: {name} is missing or too large")
        with self._reading(), self._zip.open(entry) as file:
            return file.read(entry.file_size + 1)  # With no size, a member that lies is unpacked in full.

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as damage:
            raise PackageError(f"{self._filename} is damaged: {damage}") from None


class Wheel:
    def __init__(self, filename: str, data: bytes, libraries: Mapping[str, bytes] | None = None) -> None:
        """`libraries` are zip files, by name, of shared libraries to install with it."""
        self.filename = filename
        self.data = data
        self._archive = _Archive(filename, data)
        self._libraries = [_Archive(name, zipped) for name, zipped in (libraries or {}).items()]
        tops = {name.partition("/")[0] for name in self._archive.entries}
        infos = [top for top in tops if top.endswith(".dist-info")]
        if len(infos) != 1:
            raise PackageError(f"{filename} is not a valid wheel: it has {len(infos)} .dist-info directories")
        self._info = infos[0]
        if not re.search(
            rb"(?im)^Wheel-Version: *1\.", self._archive.read(f"{self._info}/WHEEL", MAX_METADATA)
        ):
            raise PackageError(f"{filename} is in a version of the wheel format other than 1")
        self.metadata = Metadata(self._archive.read(f"{self._info}/METADATA", MAX_METADATA), filename)

    def members(self, environment: Environment, notes: Mapping[str, bytes]) -> Iterator[Member]:
        """Every file to write, ending with the RECORD of them. `notes` are added to its .dist-info."""
        info = posixpath.normpath(f"{environment.library}/{self._info}")
        added = [Member(f"{info}/{name}", data) for name, data in notes.items()]
        rows: dict[str, tuple[str, int | str]] = {}
        for source in (self._contents(environment), self._launchers(environment), added):
            for member in source:
                digest = urlsafe_b64encode(sha256(member.data).digest()).decode().rstrip("=")
                rows[member.path] = f"sha256={digest}", len(member.data)
                yield member
        rows[f"{info}/RECORD"] = "", ""
        record, library = io.StringIO(), posixpath.normpath(f"/{environment.library}")
        csv.writer(record).writerows(sorted((posixpath.relpath("/" + p, library), *rows[p]) for p in rows))
        yield Member(f"{info}/RECORD", encode(record.getvalue()))

    def _contents(self, environment: Environment) -> Iterator[Member]:
        library = environment.library
        schemes = {"purelib": library, "platlib": library, "scripts": "bin", "data": "."}
        schemes["headers"] = f"include/python{SHORT_VERSION}/{self.metadata.name}"
        for name, entry in self._archive.entries.items():
            top, _, rest = name.partition("/")
            scheme, _, inner = (
                rest.partition("/") if top.endswith(".data") and rest else ("purelib", "", name)
            )
            if scheme not in schemes or posixpath.normpath(inner) == ".":
                raise PackageError(f"{self.filename} has a file, {name!r}, with no place to go")
            data = self._archive.read(name)
            if scheme == "scripts" and data.startswith(b"#!python"):
                data = environment.shebang() + data.partition(b"\n")[2]
            executable = scheme == "scripts" or bool(entry.external_attr >> 16 & 0o111)
            yield Member(posixpath.normpath(f"{schemes[scheme]}/{inner}"), data, executable)
        for archive in self._libraries:
            for name in archive.entries:
                yield Member(posixpath.normpath(f"{library}/{name}"), archive.read(name))

    def _launchers(self, environment: Environment) -> Iterator[Member]:
        name = f"{self._info}/entry_points.txt"
        if name not in self._archive.entries:
            return
        groups = configparser.ConfigParser(delimiters="=", interpolation=None, strict=False)
        groups.optionxform = str  # type: ignore[assignment,method-assign]
        try:
            groups.read_string(decode(self._archive.read(name, MAX_METADATA)))
        except configparser.Error as failure:
            raise PackageError(f"{self.filename} has invalid entry points: {failure}") from None
        for group in filter(groups.has_section, ("console_scripts", "gui_scripts")):
            for command, reference in groups.items(group):
                match = _ENTRY_POINT.fullmatch(reference)
                if not match or "/" in command or command in (".", ".."):
                    raise PackageError(f"{self.filename} has an invalid script: {command} = {reference}")
                launcher = encode(_LAUNCHER.format_map(match.groupdict()))
                yield Member(f"bin/{command}", environment.shebang() + launcher, executable=True)
