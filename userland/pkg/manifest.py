"""A manifest: where a program's files come from, their hashes, and the commands that they provide."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from kernel import safe_json
from userland.packages.errors import PackageError

_NAME = re.compile(r"\w[\w.+-]{0,99}", re.ASCII)
_HASH = re.compile(r"(sha1|sha256|sha384|sha512)(?::([0-9a-fA-F]+)|-([A-Za-z0-9+/]+=*))")


@dataclass(frozen=True, slots=True)
class Source:
    url: str = ""
    npm: str = ""
    """`NAME@VERSION`, in place of `url`, so that any registry can serve it."""
    hash: str = ""
    into: str = "."
    """The directory that an archive is unpacked in, or that a single file is put in."""
    only: list[str] = field(default_factory=list)
    """The files or directories to take from an archive, if not all."""

    def __str__(self) -> str:
        return self.npm or self.url


@dataclass(frozen=True, slots=True)
class Manifest:
    name: str = ""
    version: str = ""
    description: str = ""
    sources: list[Source] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    """Small text files, such as launchers, by path."""
    bin: dict[str, str] = field(default_factory=dict)
    """The path of each command."""

    def to_json(self) -> bytes:
        record = asdict(self, dict_factory=lambda items: {key: value for key, value in items if value})
        return json.dumps(record, indent=2).encode() + b"\n"

    def check(self) -> None:
        for name in (self.name, *self.bin):
            check_name(name)
        if not _NAME.fullmatch(self.version):
            raise PackageError(f"{self.name}: {self.version!r} is not a version")
        if not self.bin:
            raise PackageError(f"{self.name} provides no command: name one with --bin COMMAND=PATH")
        for path in (*self.files, *self.bin.values(), *(source.into for source in self.sources)):
            check_inside(path)
        for source in self.sources:
            if bool(source.url) == bool(source.npm) or not source.hash:
                raise PackageError(f"{self.name}: each source needs a hash, and either url or npm")
            parse_hash(source.hash)


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise PackageError(f"{name!r} is not a name: use letters, digits and . _ + -")
    return name


def check_inside(path: str) -> None:
    if path.startswith("/") or ".." in path.split("/"):
        raise PackageError(f"{path!r} leads outside the package")


def parse_manifest(data: bytes, origin: str) -> Manifest:
    try:
        record = _checked(Manifest, safe_json.loads(data.decode("utf-8-sig")))
        sources = [Source(**_checked(Source, source)) for source in record.get("sources", [])]
        texts = [*record.get("files", {}).values(), *record.get("bin", {}).values()]
        if not all(isinstance(text, str) for text in texts + [path for s in sources for path in s.only]):
            raise ValueError("the values of files, bin and only must be strings")
    except ValueError as failure:
        raise PackageError(f"{origin} is not a manifest: {failure}") from None
    return replace(Manifest(**record), sources=sources)


def _checked(kind: type[Manifest | Source], record: object) -> dict[str, Any]:
    """`record`, if each of its keys is a field of `kind` and has that field's type."""
    if not isinstance(record, dict):
        raise ValueError("expected an object")
    types = {each.name: type(getattr(kind(), each.name)) for each in fields(kind)}
    for key, value in record.items():
        if key not in types:
            raise ValueError(f"{key!r} is not one of {', '.join(types)}")
        if not isinstance(value, types[key]):
            raise ValueError(f"{key!r} must be a {types[key].__name__}")
    return record


def parse_hash(text: str) -> tuple[str, bytes]:
    """Reads `sha256:HEX`, or npm's `sha512-BASE64`."""
    if match := _HASH.fullmatch(text):
        try:
            digest = bytes.fromhex(match[2]) if match[2] else base64.b64decode(match[3])
        except ValueError:
            digest = b""
        if len(digest) == hashlib.new(match[1]).digest_size:
            return match[1], digest
    raise PackageError(f"{text!r} is not a hash: write sha256:HEX or sha512-BASE64")


def hash_of(data: bytes, algorithm: str = "sha256") -> str:
    return f"{algorithm}:{hashlib.new(algorithm, data).hexdigest()}"


def verify(data: bytes, expected: str, origin: str) -> None:
    algorithm, digest = parse_hash(expected)
    if (found := hash_of(data, algorithm)) != f"{algorithm}:{digest.hex()}":
        raise PackageError(f"{origin} does not have the hash {expected}: it has {found}")
