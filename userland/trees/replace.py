"""What copying and moving share: deciding whether a file may take the place of another."""

from dataclasses import dataclass

from kernel.files import Stat
from userland.report import Report, quote
from userland.trees.backups import Backups


class Refusal(Exception):
    """One file cannot be handled; the work goes on with the next."""

    def __init__(self, what: str, why: OSError | None = None) -> None:
        self.what = what
        self.why = why


@dataclass(slots=True)
class Replacing:
    """What to do about targets that exist."""

    never: bool = False
    ask: bool = False
    only_older: bool = False
    backups: Backups | None = None

    async def allows(self, report: Report, source: Stat, target: str, existing: Stat) -> bool:
        if self.never or (self.only_older and not source.is_dir and source.mtime <= existing.mtime):
            return False
        return not self.ask or await report.ask(f"overwrite {quote(target)}")

    async def back_up(self, report: Report, source: str, target: str) -> str:
        """Move `target` aside if backups are wanted, and give its new name or `""`."""
        if not self.backups:
            return ""
        fs = report.task.fs
        try:
            backup = await self.backups.name(fs, target)
            if await fs.resolve_parent(backup) == await fs.resolve_parent(source):
                raise Refusal(f"backing up {quote(target)} might destroy source;  {quote(source)} not copied")
            await fs.rename(target, backup)
        except OSError as failure:
            raise Refusal(f"cannot backup {quote(target)}", failure) from None
        return backup


def check_kinds(source: str, is_dir: bool, target: str, existing: Stat) -> None:
    if is_dir and not existing.is_dir:
        raise Refusal(f"cannot overwrite non-directory {quote(target)} with directory {quote(source)}")
    if existing.is_dir and not is_dir:
        raise Refusal(f"cannot overwrite directory {quote(target)} with non-directory")


def same_file(source: str, target: str) -> Refusal:
    return Refusal(f"{quote(source)} and {quote(target)} are the same file")


def just_created(source: str, target: str) -> Refusal:
    return Refusal(f"will not overwrite just-created {quote(target)} with {quote(source)}")


def arrow(source: str, target: str, backup: str) -> str:
    """The line that `-v` prints."""
    return f"{quote(source)} -> {quote(target)}" + (f" (backup: {quote(backup)})\n" if backup else "\n")
