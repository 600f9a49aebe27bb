"""What the user asks for: requirements, paths and addresses, as words or in files."""

from __future__ import annotations

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urljoin

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from kernel.task import Task
from userland.options import Option, Parser, UsageError
from userland.packages import target
from userland.packages.errors import PackageError
from userland.packages.fetcher import Fetcher
from userland.packages.locations import is_local, is_url, path_of, shown, url_of
from userland.packages.metadata import without_marker
from userland.packages.sources import FILE_OPTIONS, SOURCE_OPTIONS, Sources

ARCHIVES = (".whl", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar", ".zip")
MAX_NESTING = 32
_LINE = Parser([*FILE_OPTIONS, *SOURCE_OPTIONS, Option("--hash=HASH", "")])
_HASH = re.compile(r"sha(256|384|512):[0-9a-f]+")


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    name: str = ""
    """Empty for a path or an address whose project is not known yet."""
    specifier: SpecifierSet = field(default_factory=SpecifierSet)
    extras: frozenset[str] = frozenset()
    url: str = ""
    editable: bool = False

    @classmethod
    def of(cls, requirement: Requirement, directory: str = "/", editable: bool = False) -> Request:
        return cls(
            shown(without_marker(requirement)),
            canonicalize_name(requirement.name),
            requirement.specifier,
            frozenset(map(canonicalize_name, requirement.extras)),
            url_of(requirement.url, directory) if requirement.url else "",
            editable,
        )


def parse_request(text: str, directory: str, editable: bool = False) -> Request | None:
    """`None` if its marker says that it is for another platform."""
    place, _, marker = text.partition("; " if is_url(text) else ";")
    place, extras = re.fullmatch(r"(?s)(.*?)(?:\[([^][]*)\])?\s*", place).groups("")  # type: ignore[union-attr]
    is_named = re.match(r"[\w.-]+\s*(\[[^]]*\])?\s*@", text)
    try:
        if is_named or not (editable or "/" in place or place.startswith(".") or place.endswith(ARCHIVES)):
            requirement = Requirement(text)
            return (
                Request.of(requirement, directory, editable) if target.applies(requirement.marker) else None
            )
        if marker.strip() and not target.applies(Marker(marker)):
            return None
        url = url_of(place, directory)
        egg = parse_qs(url.partition("#")[2]).get("egg", [""])[0]
        wanted = frozenset(canonicalize_name(extra.strip()) for extra in extras.split(",") if extra.strip())
        return Request(shown(url), canonicalize_name(egg), extras=wanted, url=url, editable=editable)
    except ValueError as failure:
        hint = "\nHint: = is not a valid operator. Did you mean == ?" if re.search(r"\w=\w", text) else ""
        raise PackageError(f"Invalid requirement: {shown(text)!r}: {failure}{hint}") from None


class Order:
    """Gathers requests, constraints and hashes."""

    def __init__(self, task: Task, fetcher: Fetcher, sources: Sources) -> None:
        self._task = task
        self._fetcher = fetcher
        self._sources = sources
        self._reading: list[str] = []
        self.requests: list[Request] = []
        self.constraints: dict[str, SpecifierSet] = {}
        self.hashes: dict[str, frozenset[str]] = {}
        """By name, or by URL for a request that has one. Each is like `sha256:...`."""

    def add(self, text: str, editable: bool = False) -> Request | None:
        if request := parse_request(text, self._task.cwd, editable):
            self.requests.append(request)
        return request

    def _constrain(self, text: str) -> Request | None:
        if request := parse_request(text, self._task.cwd):
            if request.url or request.extras:
                raise PackageError(f"A constraint is a name with versions, not {request.text}")
            self.constraints[request.name] = request.specifier & self.constraints.get(request.name, "")
        return request

    async def read(self, url: str, constraints: bool = False) -> None:
        """Take in a requirements file."""
        if url in self._reading or len(self._reading) >= MAX_NESTING:
            raise PackageError(f"{shown(url)} includes itself, or files are nested over {MAX_NESTING} deep")
        try:
            data = (await self._fetcher.get(url)).data
            text = data.decode(json.detect_encoding(data))  # Goes by the byte-order mark.
        except PackageError as failure:
            raise PackageError(f"Could not open requirements file: {failure}") from None
        except UnicodeError:
            raise PackageError(f"{shown(url)} is neither UTF-8 nor UTF-16: save it as UTF-8") from None
        self._reading.append(url)
        for number, line in _logical_lines(text):
            # Only the user's own files may put the environment, which can hold tokens, into addresses.
            if is_local(url):
                line = re.sub(r"\$\{([A-Z0-9_]+)\}", lambda name: self._task.env.get(name[1], name[0]), line)
            try:
                await self._take(line, url, constraints)
            except (PackageError, UsageError, ValueError) as failure:
                first, newline, rest = str(failure).partition("\n")
                raise PackageError(f"{first} (from line {number} of {shown(url)}){newline}{rest}") from None
            if self._task.due():
                await self._task.pause()
        self._reading.pop()

    async def _take(self, line: str, url: str, constraints: bool) -> None:
        text, *options = re.split(r"(?:^|\s)(?=-)", line, maxsplit=1)
        args = _LINE.parse(shlex.split("".join(options)))
        if args.operands:
            raise PackageError(f"Unexpected {args.operands[0]!r} among the options")
        request = (self._constrain if constraints else self.add)(text.strip()) if text else None
        hashes = frozenset(map(str.lower, args.all("hash")))
        if not all(map(_HASH.fullmatch, hashes)):
            raise PackageError("A --hash is sha256, sha384 or sha512, a colon, and hexadecimal digits")
        if request and hashes:
            key = request.url or request.name
            self.hashes[key] = hashes & self.hashes.get(key, hashes)
        directory = posixpath.dirname(path_of(url))
        for key, value in ((key, value or "") for key, value in args.given):
            if key in ("requirement", "constraint"):
                await self.read(
                    url_of(value, directory) if is_local(url) else urljoin(url, value), key == "constraint"
                )
            elif key == "editable":
                self.add(value, editable=True)
            else:
                beside = is_local(url) and await self._task.fs.try_stat(posixpath.join(directory, value))
                self._sources.apply(key, value, directory if beside else self._task.cwd)

    async def read_group(self, reference: str) -> None:
        """Take in a dependency group (PEP 735), given as `[PATH:]NAME`."""
        from packaging.dependency_groups import resolve_dependency_groups

        from userland.packages.project import read_pyproject

        path, _, name = reference.rpartition(":")
        groups = (await read_pyproject(self._task, path or "pyproject.toml")).get("dependency-groups", {})
        try:
            texts = resolve_dependency_groups(groups, name)
        except (ExceptionGroup, ValueError, TypeError, AttributeError) as failure:
            cause = failure.exceptions[0] if isinstance(failure, ExceptionGroup) else failure
            raise PackageError(f"The dependency group {name!r} cannot be read: {cause}") from None
        for text in texts:
            self.add(text)


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines without their comments, joined at final backslashes, each with the number of its first."""
    parts: list[str] = []
    for number, line in enumerate([*text.splitlines(), ""], 1):
        line = re.sub(r"(^|\s)#.*", "", line)
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if joined := "".join(parts).strip():
                yield number - len(parts) + 1, joined
            parts.clear()
