"""A distribution's core metadata: its name, its version and what it needs."""

from collections.abc import Collection
from email.parser import HeaderParser
from functools import cached_property

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from userland.packages import target
from userland.packages.errors import PackageError

BUILT_IN = "pip"
"""The real one would hide this command, and cannot work in its place. A need for it counts as met."""


class Metadata:
    def __init__(self, data: bytes, source: str) -> None:
        """`source` names the file, for messages."""
        head = data.replace(b"\r\n", b"\n").partition(b"\n\n")[0]
        self._fields = HeaderParser().parsestr(head.decode(errors="replace"))
        self.title = self.field("Name")
        """The name as its authors spell it."""
        try:
            self.name: str = canonicalize_name(self.title, validate=True)
            self.version = Version(self.field("Version"))
        except ValueError as failure:
            raise PackageError(f"{source} has invalid metadata: {failure}") from None

    def __str__(self) -> str:
        return f"{self.title} {self.version}"

    def field(self, name: str) -> str:
        return next(iter(self.fields(name)), "")

    def fields(self, name: str) -> list[str]:
        return [str(value).strip() for value in self._fields.get_all(name, ())]

    @cached_property
    def extras(self) -> frozenset[str]:
        return frozenset(map(canonicalize_name, self.fields("Provides-Extra")))

    @cached_property
    def _requirements(self) -> list[Requirement]:
        try:
            return [Requirement(" ".join(text.split())) for text in self.fields("Requires-Dist")]
        except InvalidRequirement as failure:
            raise PackageError(f"{self} has an invalid requirement: {failure}") from None

    def requires(self, extras: Collection[str] = ()) -> list[Requirement]:
        """What it needs on this platform, with these extras."""
        return [
            requirement
            for requirement in self._requirements
            if any(target.applies(requirement.marker, extra) for extra in ("", *extras))
            and canonicalize_name(requirement.name) != BUILT_IN
        ]


def without_marker(requirement: Requirement) -> str:
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    return (
        f"{requirement.name}{extras}{f' @ {requirement.url}' if requirement.url else requirement.specifier}"
    )
