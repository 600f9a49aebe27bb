"""A commit as text: the named formats, and those with placeholders."""

from __future__ import annotations

import re
from dataclasses import dataclass

from kernel.text import decode
from userland.git.dates import show_date
from userland.git.errors import GitError
from userland.git.mailmap import Mailmap, read_mailmap
from userland.git.objects import Commit, Signature, split_message
from userland.git.refs import HEADS, REMOTES, TAGS, short_name
from userland.git.repository import Repository

_NAMED = ("oneline", "short", "medium", "full", "fuller", "raw")
_DATE_STYLES = {"D": "rfc", "r": "relative", "t": "unix", "i": "iso", "I": "iso-strict", "s": "short"}
_COLOURS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_EFFECTS = {"bold": "1", "dim": "2", "italic": "3", "ul": "4", "blink": "5", "reverse": "7", "strike": "9"}
_PLACEHOLDER = re.compile(
    r"%(?P<space>[-+ ]?)(?P<name>[ac][nNeElLdDrtiIs]|g[dDs]|x[0-9a-fA-F]{2}|C(?:red|green|blue|reset|\([^)]*\))"
    r"|(?:[<>]|><)\|?\([0-9]{1,4}(?:, *[lm]?trunc)?\)|w\([^)]*\)|\([^)]*\)|G[?GSKFPT]|[HhTtPpdDsfbBNen%])"
)


@dataclass(frozen=True, slots=True)
class ReflogNote:
    selector: str
    who: Signature
    message: str


def colour_code(words: str) -> str:
    """The escape for a description such as `bold red`."""
    effects, colours = [], list[str]()
    for word in words.lower().split():
        base = 30 + 10 * len(colours)
        if word in _EFFECTS:
            effects.append(_EFFECTS[word])
        elif word.removeprefix("bright") in _COLOURS:
            colours.append(
                str(base + 60 * word.startswith("bright") + _COLOURS.index(word.removeprefix("bright")))
            )
        elif re.fullmatch("#[0-9a-f]{6}", word):
            colours.append(f"{base + 8};2;" + ";".join(map(str, bytes.fromhex(word[1:]))))
        elif word.isdecimal() or word in ("normal", "reset"):
            colours.append(f"{base + 8};5;{word}" if word.isdecimal() else "")
        else:
            raise GitError(f"invalid color value: {words}")
    return f"\x1b[{';'.join(filter(None, effects + colours))}m"


def file_name_for(subject: str) -> str:
    return re.sub(r"\.{2,}", ".", re.sub(r"[^A-Za-z0-9._]+", "-", subject)).lstrip("-").rstrip(".-")


class Pretty:
    def __init__(self, repo: Repository, style: str, plain: bool = False) -> None:
        self._repo = repo
        self._coloured = repo.session.coloured and not plain
        self.date = repo.config.get("log.date", "short" if style == "reference" else "default")
        self.abbreviated = False
        self.abbrev: int | None = None
        self.decorate = ""
        """Empty, `short` or `full`."""
        self.with_parents = False
        self._mailmap: Mailmap | None = None
        self._decorations: dict[str, list[str]] | None = None
        style = "%C(auto)%h (%s, %ad)" if style == "reference" else style
        style = style if style in _NAMED else repo.config.get(f"pretty.{style}", style)
        kind, _, template = style.partition(":")
        self.style = style if style in _NAMED else ""
        self.template = template if kind in ("format", "tformat") else style
        if not (self.style or kind in ("format", "tformat") or "%" in style or not style):
            raise GitError(f"invalid --pretty format: {style}")
        self.terminated = self.style == "oneline" or not (self.style or kind == "format")
        """Whether a newline follows each commit, instead of standing between two."""

    def _paint(self, code: str, text: str) -> str:
        return self._repo.session.paint(code, text) if self._coloured else text

    async def _short(self, id: str) -> str:
        return await self._repo.abbreviate(id, self.abbrev)

    def _date(self, when: Signature, style: str = "") -> str:
        return show_date(when, style or self.date, self._repo.task.kernel.now(), self._repo.task.env)

    async def mapped(self, commit: Commit) -> Commit:
        self._mailmap = self._mailmap or await read_mailmap(self._repo)
        return self._mailmap.commit(commit)

    def person_lines(self, role: str, who: Signature) -> list[str]:
        if self.style == "fuller":
            return [f"{role}:     {who.person}", f"{role}Date: {self._date(who)}"]
        return [f"{role}: {who.person}", *([f"Date:   {self._date(who)}"] if self.style == "medium" else [])]

    async def format(
        self, commit: Commit, note: ReflogNote | None = None, mark: str = "", origin: str = ""
    ) -> str:
        """`mark` goes before the id. `origin` is the parent that a merge is being compared with."""
        if not self.style:
            return await self._expand(commit, note)
        parents = await self._repo.objects.parents(commit) if self.with_parents or commit.parents[1:] else ()
        ids = [commit.id, *(parents if self.with_parents else ())]
        title = mark + " ".join([await self._short(id) if self.abbreviated else id for id in ids])
        if origin:
            title += f" (from {await self._short(origin) if self.abbreviated else origin})"
        names = await self._decoration(commit.id, True) if self.decorate else ""
        if self.style == "oneline":
            text = f"{note.selector}: {note.message}" if note else commit.subject
            return f"{self._paint('33', title)}{names} {text}"
        lines = [self._paint("33", f"commit {title}") + names]
        if note:
            lines += f"Reflog: {note.selector} ({note.who.person})", f"Reflog message: {note.message}"
        if self.style == "raw":
            lines.append(decode((await self._repo.objects.read(commit.id))[1]).partition("\n\n")[0])
        else:
            if len(parents) > 1:
                lines.append("Merge: " + " ".join([await self._short(id) for id in parents]))
            commit = await self.mapped(commit)
            lines += self.person_lines("Author", commit.author)
            lines += self.person_lines("Commit", commit.committer) if self.style.startswith("full") else []
        message = commit.message.lstrip("\n").rstrip()
        message = message.partition("\n\n")[0] if self.style == "short" else message
        lines += (
            ["", *("    " + line.rstrip().expandtabs() for line in message.split("\n"))] if message else []
        )
        return "\n".join(lines) + "\n"

    async def _decoration(self, id: str, coloured: bool, enclosed: bool = True) -> str:
        repo = self._repo
        if self._decorations is None:
            self._decorations = {}
            for ref, target in (await repo.refs.all()).items():
                if ref.startswith((HEADS, REMOTES, TAGS, "refs/stash")):
                    peeled = (await repo.objects.peel(target))[1] if ref.startswith(TAGS) else target
                    self._decorations.setdefault(peeled, []).insert(0, ref)
            self._decorations.setdefault(await repo.head() or "", []).insert(0, "HEAD")
        refs = self._decorations.get(id, [])
        current = await repo.refs.target("HEAD") if "HEAD" in refs else None

        def paint(code: str, text: str) -> str:
            return self._paint(code, text) if coloured else text

        def label(ref: str) -> str:
            name = ref if self.decorate == "full" or ref == "refs/stash" else short_name(ref)
            if ref == "HEAD":
                return paint("1;36", "HEAD -> ") + label(current) if current else paint("1;36", name)
            if ref.startswith(TAGS):
                return paint("1;33", f"tag: {name}")
            return paint(
                "1;32" if ref.startswith(HEADS) else "1;31" if ref.startswith(REMOTES) else "1;35", name
            )

        names = paint("33", ", ").join(label(ref) for ref in refs if ref != current)
        names = ", ".join(
            filter(None, ["grafted" * (id in repo.objects.shallow and not repo.objects.promisor), names])
        )
        return paint("33", " (") + names + paint("33", ")") if names and enclosed else names

    async def _expand(self, commit: Commit, note: ReflogNote | None) -> str:
        text, position, column, automatic = "", 0, "", False
        for found in _PLACEHOLDER.finditer(self.template):
            text, position, name = text + self.template[position : found.start()], found.end(), found["name"]
            if name[0] in "<>":
                column = name
            elif name[0] == "C":
                automatic = name == "C(auto)"
                words = name[1:].strip("()")
                if automatic and self._coloured and text:
                    text += "\x1b[m"
                elif not automatic and (self._coloured or words.startswith("always,")):
                    text += colour_code(words.rpartition(",")[2])
            else:
                value = await self._value(name, commit, note, automatic)
                if column and name != "%":
                    value, column = _fitted(value, column, len(text.rpartition("\n")[2])), ""
                if found["space"] == "-" and not value:
                    text = text.rstrip("\n")
                text += value and {"+": "\n", " ": " "}.get(found["space"], "") + value
        return text + self.template[position:]

    async def _value(self, name: str, commit: Commit, note: ReflogNote | None, coloured: bool) -> str:
        match name[0]:
            case "a" | "c":
                commit = await self.mapped(commit) if name[1] in "NEL" else commit
                who, part = commit.author if name[0] == "a" else commit.committer, name[1]
                fields = {"n": who.name, "e": who.email, "l": who.email.partition("@")[0]}
                return (
                    fields[part.lower()]
                    if part.lower() in fields
                    else self._date(who, _DATE_STYLES.get(part, ""))
                )
            case "H" | "h":
                return self._paint(
                    "33" * coloured, commit.id if name == "H" else await self._short(commit.id)
                )
            case "T" | "t" | "P" | "p":
                ids = [commit.tree] if name in "Tt" else await self._repo.objects.parents(commit)
                return " ".join([id if name.isupper() else await self._short(id) for id in ids])
            case "d" | "D":
                return await self._decoration(commit.id, coloured, name == "d")
            case "s" | "b":
                return split_message(commit.message)[name == "b"]
            case "f":
                return file_name_for(commit.message.lstrip("\n").partition("\n")[0])
            case "g":
                return "" if note is None else note.message if name == "gs" else note.selector
            case "x":
                return decode(bytes.fromhex(name[1:]))
            case "B" | "n" | "%" | "N" | "e":
                return {"B": commit.message, "n": "\n", "%": "%"}.get(name, "")
        raise GitError(f"the placeholder %{name} is not supported")


def _fitted(value: str, column: str, used: int) -> str:
    """For `%<(N,trunc)` and its kin."""
    alignment, _, rest = column[:-1].partition("(")
    number, _, cut = rest.replace(" ", "").partition(",")
    width = max(int(number) - (used if "|" in alignment else 0), 0)
    if len(value) > width and cut:
        room = max(width - 2, 0)
        head = {"trunc": room, "ltrunc": 0, "mtrunc": room // 2}[cut]
        return value[:head] + ".." + value[len(value) - room + head :]
    spare = max(width - len(value), 0)
    left = {"<": 0, ">": spare, "><": spare // 2}[alignment.rstrip("|")]
    return " " * left + value + " " * (spare - left)
