"""`.gitattributes`, and the conversion of line endings that it and `core.autocrlf` ask for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from kernel.text import decode
from userland.git.errors import GitError
from userland.git.objects import Files
from userland.git.paths import ancestors
from userland.ignore import Rule, parse_rule

if TYPE_CHECKING:
    from userland.git.repository import Repository

Values = Mapping[str, str | bool | None]
"""True if set, false if unset, and `None` or absent if nothing is said."""
_Line = tuple[str, Rule, Values]
NAME = ".gitattributes"


class Attributes:
    def __init__(self, repo: Repository, incoming: Files | None = None) -> None:
        """During a checkout, the attribute files among `incoming` count instead of those in the work tree."""
        self._repo = repo
        self._incoming = incoming or {}
        self._macros: dict[str, Values] = {"binary": {"diff": False, "merge": False, "text": False}}
        self._lines: dict[str, list[_Line]] = {}
        self._autocrlf = repo.config.choice("core.autocrlf", "false")

    async def of(self, path: str) -> Values:
        directory, _, name = path.rpartition("/")
        if directory not in self._lines:
            await self._load(directory)
        values: dict[str, str | bool | None] = {}
        for prefix, rule, given in self._lines[directory]:
            if rule.matches(path[len(prefix) :] if rule.anchored else name):
                values.update(given)
        return values

    async def _load(self, directory: str) -> None:
        repo = self._repo
        lines = self._parse(
            "", await repo.session.user_file(repo.config, "core.attributesfile", "attributes")
        )
        for prefix in ["", *(above + "/" for above in ancestors(directory + "/"))]:
            if entry := self._incoming.get(prefix + NAME):
                lines += self._parse(prefix, decode(await repo.objects.blob(entry.id)))
            elif not repo.bare:
                lines += self._parse(prefix, await repo.work.directory.text(prefix + NAME))
        self._lines[directory] = lines + self._parse("", await repo.directory.text("info/attributes"))

    def _parse(self, prefix: str, text: str) -> list[_Line]:
        lines: list[_Line] = []
        for quoted, bare, words in re.findall(r'(?m)^[ \t]*(?:"([^"\n]+)"|([^\s#]\S*))(.*)', text):
            values: dict[str, str | bool | None] = {}
            for word in words.split():
                name, equals, value = word.lstrip("-!").partition("=")
                values[name] = value if equals else None if word[0] == "!" else word[0] != "-"
                values.update(self._macros.get(word, {}))
            if bare.startswith("[attr]"):
                self._macros[bare[6:]] = values
            elif (rule := parse_rule(quoted or bare)) and not (rule.negated or rule.directories_only):
                lines.append((prefix, rule, values))
        return lines

    async def _policy(self, path: str) -> tuple[str | bool, bool]:
        """Whether the file is text (true, false or `auto`), and whether it is checked out with CR LF."""
        values, config = await self.of(path), self._repo.config
        if not values:
            return self._autocrlf != "false" and "auto", self._autocrlf == "true"
        driver = f"filter.{values.get('filter')}"
        unsupported = [name for name in ("ident", "working-tree-encoding") if values.get(name)]
        if unsupported or any(f"{driver}.{step}" in config for step in ("clean", "smudge", "process")):
            raise GitError(f"{path}: the attribute '{(unsupported or ['filter'])[0]}' is not supported")
        text, eol = values.get("text", values.get("crlf")), values.get("eol")
        if text is None:
            text = bool(eol) or (self._autocrlf != "false" and "auto")
        native = config.get("core.eol") == "crlf" if self._autocrlf == "false" else self._autocrlf == "true"
        return text, eol == "crlf" if eol else native

    async def to_git(self, path: str, data: bytes, staged: str | None) -> bytes:
        """`staged` is the blob in the index: where text is only guessed at, one that has CR LF keeps them."""
        text, _ = await self._policy(path)
        if not text or b"\r\n" not in data:
            return data
        if text == "auto" and (
            _looks_binary(data) or (staged and b"\r\n" in await self._repo.objects.blob(staged))
        ):
            return data
        return data.replace(b"\r\n", b"\n")

    async def to_work(self, path: str, data: bytes) -> bytes:
        text, crlf = await self._policy(path)
        if not (text and crlf) or (text == "auto" and (b"\r" in data or _looks_binary(data))):
            return data
        return data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


def _looks_binary(data: bytes) -> bool:
    controls = len(re.findall(rb"[\1-\7\v\x0e-\x1a\x1c-\x1f\x7f]", data))
    return b"\0" in data or data.count(b"\r") != data.count(b"\r\n") or controls > len(data) >> 7
