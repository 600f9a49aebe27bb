"""Configuration: its files, edited in place so that comments survive, and the settings that they add up to."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

from kernel.filesystem import FileSystem
from kernel.text import decode, encode
from userland.git.directory import ABSENT
from userland.git.errors import GitError, Refusal

_ITEM = re.compile(
    r"""[ \t\r\ufeff]*(?:
        \[(?P<section>[\w.-]+)(?:[ \t]+"(?P<subsection>(?:[^"\\\n]|\\.)*)")?\](?:[ \t\r]*(?:[#;].*)?\n)?
      | (?:(?P<name>[A-Za-z][A-Za-z0-9-]*)[ \t\r]*
           (?:=(?P<value>(?:[^"\\\n#;]|\\\r?[\s\S]|"(?:[^"\\\n]|\\\r?[\s\S])*")*+))?)?
        (?:[#;].*)?\n
    )""",
    re.VERBOSE,
)
_KEY = re.compile(r"([A-Za-z0-9-]+)(\..*)?\.([A-Za-z][A-Za-z0-9-]*)")
_ESCAPES = {"n": "\n", "t": "\t", "b": "\b", "\n": "", "\r\n": ""}
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False, "": False}


@dataclass(frozen=True, slots=True)
class Setting:
    key: str
    value: str | None
    """`None` for a name that stands alone, which means true."""
    origin: str = ""
    scope: str = "command"


@dataclass(frozen=True, slots=True)
class _Item:
    """A section's header, or with `name` a setting, and where it stands in its file."""

    section: str
    name: str
    value: str | None
    start: int
    end: int


def canonical_key(key: str) -> str:
    """Only the subsection keeps its case."""
    found = _KEY.fullmatch(key)
    if not found:
        raise Refusal(f"invalid key: {key}" if "." in key else f"key does not contain a section: {key}")
    return f"{found[1].lower()}{found[2] or ''}.{found[3].lower()}"


def parse_number(key: str, value: str | None) -> int:
    found = re.fullmatch(r"([-+]?[0-9]{1,18})([kmg]?)", (value or "").lower())
    if not found:
        raise GitError(f"bad numeric config value '{value or ''}' for '{key}': invalid unit")
    return int(found[1]) << 10 * ("", "k", "m", "g").index(found[2])


def parse_flag(key: str, value: str | None) -> bool:
    if value is None or value.lower() in _TRUTHS:
        return value is None or _TRUTHS[value.lower()]
    if not value.isdecimal():
        raise GitError(f"bad boolean config value '{value}' for '{key}'")
    return bool(value.strip("0"))


def _unquote(raw: str) -> str:
    return re.sub(r'"|\\(\r\n|[\s\S])', lambda m: _ESCAPES.get(m[1], m[1] or ""), raw.strip(" \t\r"))


def _quote(value: str) -> str:
    text = re.sub(r'["\\]', r"\\\g<0>", value).replace("\n", r"\n").replace("\t", r"\t")
    return f'"{text}"' if re.search(r"\A | \Z|[#;\r]", value) else text


def _header(section: str) -> str:
    name, dot, subsection = section.partition(".")
    if not re.fullmatch(r"[A-Za-z0-9-]+", name) or "\n" in subsection:
        raise Refusal(f"invalid section name: {section}")
    escaped = re.sub(r'["\\]', r"\\\g<0>", subsection)
    return f'[{name} "{escaped}"]\n' if dot else f"[{name}]\n"


class ConfigFile:
    def __init__(self, fs: FileSystem, path: str, text: str) -> None:
        self._fs = fs
        self.path = path
        self._text = text if text.endswith("\n") or not text else text + "\n"

    @classmethod
    async def load(cls, fs: FileSystem, path: str) -> Self:
        try:
            return cls(fs, path, decode(await fs.read_file(path)))
        except ABSENT:
            return cls(fs, path, "")

    async def save(self) -> None:
        try:
            await self._fs.write_file(self.path, encode(self._text))
        except OSError as failure:
            raise Refusal(f"could not write config file {self.path}: {failure.strerror}", 255) from None

    def _items(self) -> list[_Item]:
        items, position, section = [], 0, ""
        while position < len(self._text):
            found = _ITEM.match(self._text, position)
            if not found:
                line = self._text.count("\n", 0, position) + 1
                raise GitError(f"bad config line {line} in file {self.path}")
            if found["section"]:
                section = found["section"].lower()
                if found["subsection"] is not None:
                    section += "." + re.sub(r"\\(.)", r"\1", found["subsection"])
            if found["section"] or found["name"]:
                value = found["value"] and _unquote(found["value"])
                items.append(_Item(section, (found["name"] or "").lower(), value, *found.span()))
            position = found.end()
        return items

    def settings(self, scope: str) -> list[Setting]:
        named = [item for item in self._items() if item.name]
        return [Setting(f"{item.section}.{item.name}", item.value, self.path, scope) for item in named]

    def _splice(self, start: int, end: int, text: str = "") -> None:
        before = self._text[:start]
        self._text = before + ("\n" if before[-1:] not in "\n" else "") + text + self._text[end:]

    def set(self, key: str, value: str, replaces: Callable[[str], object] = lambda _: True) -> None:
        """Put `value` in the place of the key's values that `replaces` accepts, or else after its section."""
        section, _, name = canonical_key(key).rpartition(".")
        given_section, _, given_name = key.rpartition(".")
        line = f"\t{given_name} = {_quote(value)}\n"
        own = [item for item in self._items() if item.section == section]
        old = [item for item in own if item.name == name and replaces(item.value or "")]
        for item in reversed(old):
            self._splice(item.start, item.end, line if item is old[-1] else "")
        if not own:
            self._text += _header(given_section) + line
        elif not old:
            self._splice(own[-1].end, own[-1].end, line)

    def add(self, key: str, value: str) -> None:
        self.set(key, value, lambda _: False)

    def unset(self, key: str, removes: Callable[[str], object] = lambda _: True) -> None:
        section, _, name = canonical_key(key).rpartition(".")
        for item in reversed(self._items()):
            if (item.section, item.name) == (section, name) and removes(item.value or ""):
                self._splice(item.start, item.end)
        if not any(item.name for item in self._items() if item.section == section):
            self.move_section(section, None)

    def move_section(self, old: str, new: str | None) -> bool:
        """Rename a section, or with `None` remove it. Tells whether there was one."""
        name, dot, subsection = old.partition(".")
        own = [item for item in self._items() if item.section == name.lower() + dot + subsection]
        for item in reversed(own):
            if new is None or not item.name:
                self._splice(item.start, item.end, _header(new) if new else "")
        return bool(own)


class Config:
    """Settings from all files, the weakest first. Ask with the section and the name in lower case."""

    def __init__(self, settings: Iterable[Setting] = ()) -> None:
        self.settings = list(settings)
        self._last = {setting.key: setting.value for setting in self.settings}

    def __contains__(self, key: str) -> bool:
        return key in self._last

    def get(self, key: str, default: str = "") -> str:
        value = self._last.get(key, default)
        return "true" if value is None else value

    def all(self, key: str) -> list[str]:
        return [setting.value or "" for setting in self.settings if setting.key == key]

    def flag(self, key: str, default: bool = False) -> bool:
        return parse_flag(key, self._last[key]) if key in self._last else default

    def choice(self, key: str, default: str = "") -> str:
        """For a setting that is a word or a boolean; the latter is given as `true` or `false`."""
        value = self.get(key, default).lower()
        return str(_TRUTHS[value]).lower() if value and value in _TRUTHS else value

    def number(self, key: str, default: int) -> int:
        return parse_number(key, self._last[key]) if key in self._last else default

    def subsections(self, section: str) -> list[str]:
        keys = (key.split(".", 1)[1] for key in self._last if key.startswith(section + "."))
        return list(dict.fromkeys(key.rpartition(".")[0] for key in keys if "." in key))
