"""Asking, hunk by hunk, which changes to stage."""

import re

from kernel.text import decode
from userland.diff.changes import Change
from userland.diff.hunks import format_unified, make_hunks, plain
from userland.git.diff.changes import FileChange, compare
from userland.git.diff.content import compare_contents
from userland.git.diff.lines import diff_lines
from userland.git.diff.options import DiffOptions
from userland.git.diff.patch import coloured, format_patch
from userland.git.objects import Entry
from userland.git.pathspec import Pathspec
from userland.git.repository import Repository
from userland.git.status import unstaged_sides
from userland.git.survey import survey

_HELP = """y - stage this
n - do not stage this
q - stage nothing more
a - stage this and the rest of the file
d - stage neither this nor the rest of the file
s - split this hunk into smaller ones"""
_OPTIONS = DiffOptions()


async def pick_hunks(repo: Repository, pathspec: Pathspec) -> None:
    index, picker = await repo.index(), _Picker(repo)
    before, after = unstaged_sides(index, await survey(repo, index, pathspec, keep="hold"))
    changes = await compare(repo, before, after, None)
    if not changes:
        await repo.session.warn("No changes.")
    for change in changes:
        if (entry := await picker.file(change)) != change.old:
            index.put(change.path, entry)
            await index.save()
        if picker.standing == "q":
            break


class _Picker:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self.standing = ""
        """An answer that holds for the rest of the file."""

    async def _ask(self, question: str, letters: str = "ynqad") -> str:
        """Gives `y`, `n` or `s`."""
        session = self._repo.session
        while not self.standing:
            session.print(session.paint("1;34", f"{question} [{','.join(letters)},?]? "), end="")
            await session.flush()
            answer = decode(await self._repo.task.file(0).read_until(b"\n", 4096))[:1].lower() or "q"
            if answer not in letters:
                session.print(_HELP)
            elif answer in "qad":
                self.standing = answer
            else:
                return answer
        return "y" if self.standing == "a" else "n"

    async def file(self, change: FileChange) -> Entry | None:
        """What the index should hold for it."""
        repo, old, new, self.standing = self._repo, change.old, change.new, ""
        compared = await compare_contents(repo, change, _OPTIONS)
        patch = await format_patch(repo, compared, _OPTIONS)
        if not (old and new and old.is_regular and new.is_regular and compared.hunks):
            repo.session.write(patch)
            if await self._ask(f"Stage {'this change' if new else 'deletion'}") == "n":
                return old
            if new and new.kind == "blob":
                await repo.objects.write("blob", await repo.objects.blob(new.id))
            return new
        repo.session.write(re.split(rb"(?m)^(?:\x1b\[36m)?@@ ", patch, maxsplit=1)[0])
        mode = new.mode if old.mode != new.mode and await self._ask("Stage mode change") == "y" else old.mode
        lines = list(compared.old)
        for edit in reversed(await self._edits(list(compared.old), list(compared.new))):
            lines[edit.old_start : edit.old_end] = compared.new[edit.new_start : edit.new_end]
        return Entry(mode, await repo.objects.write("blob", b"".join(lines)))

    async def _edits(self, old: list[bytes], new: list[bytes]) -> list[Change]:
        groups: list[list[Change]] = []
        for edit in await diff_lines(self._repo.task, old, new):
            if not groups or edit.old_start - groups[-1][-1].old_end > 2 * _OPTIONS.context:
                groups.append([])
            groups[-1].append(edit)
        session, chosen, at = self._repo.session, list[Change](), 0
        while at < len(groups):
            group = groups[at]
            for hunk in () if self.standing else make_hunks(old, new, group):
                session.write(format_unified(hunk, coloured if session.coloured else plain))
            answer = await self._ask(
                f"({at + 1}/{len(groups)}) Stage this hunk", "ynqad" + "s" * (len(group) > 1)
            )
            if answer == "s":
                groups[at : at + 1] = [[edit] for edit in group]
            else:
                chosen += group if answer == "y" else []
                at += 1
        return chosen
