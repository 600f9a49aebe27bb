"""Counts of changed lines: --stat, --numstat, --shortstat and --summary."""

from dataclasses import dataclass

from userland.diff.hunks import DELETE, INSERT
from userland.diff.myers import common_prefix, common_suffix
from userland.git.dates import counted
from userland.git.diff.changes import FileChange
from userland.git.diff.content import Compared
from userland.git.repository import Repository


@dataclass(frozen=True, slots=True)
class Tally:
    """For a binary file, the numbers are its new and its old size."""

    change: FileChange
    added: int
    removed: int
    binary: bool = False


def tally(compared: Compared) -> Tally:
    if compared.binary:
        return Tally(compared.change, len(compared.new_data), len(compared.old_data), True)
    return Tally(compared.change, compared.count(INSERT), compared.count(DELETE))


def display_name(repo: Repository, change: FileChange) -> str:
    """A rename is shown as `common/{old => new}/common`."""
    old, new = repo.quote(change.old_path), repo.quote(change.path)
    if not change.source:
        return new
    if '"' in old + new:
        return f"{old} => {new}"
    shorter = min(len(old), len(new))
    head = old.rfind("/", 0, common_prefix(old, 0, new, 0, shorter)) + 1
    shared = max(head - 1, 0)  # The two ends may share the slash between them.
    tail = old[::-1].rfind("/", 0, common_suffix(old, len(old), new, len(new), shorter - shared)) + 1
    middle = f"{old[head : len(old) - tail]} => {new[head : len(new) - tail]}"
    return f"{old[:head]}{{{middle}}}{old[len(old) - tail :]}" if head or tail else middle


def numstat(repo: Repository, row: Tally, nul: bool) -> str:
    counts, change = "-\t-\t" if row.binary else f"{row.added}\t{row.removed}\t", row.change
    if not nul:
        return f"{counts}{display_name(repo, change)}\n"
    return counts + (f"\0{change.source}\0" if change.source else "") + f"{change.path}\0"


def totals(rows: list[Tally]) -> str:
    files = sum(row.change.status != "U" for row in rows)
    added = sum(row.added for row in rows if not row.binary)
    removed = sum(row.removed for row in rows if not row.binary)
    parts = [f" {counted(files, 'file')} changed"]
    if files and (added or not removed):
        parts.append(f"{counted(added, 'insertion')}(+)")
    if files and (removed or not added):
        parts.append(f"{counted(removed, 'deletion')}(-)")
    return ", ".join(parts) + "\n"


def histogram(repo: Repository, rows: list[Tally], width: int) -> str:
    from userland.width import display_width

    names = [display_name(repo, row.change) for row in rows]
    most = max((row.added + row.removed for row in rows if not row.binary), default=0)
    sizes = [len(f"Bin {row.removed} -> {row.added} bytes") for row in rows if row.binary]
    digits = max(len(str(most)), 3 if sizes else 0)
    name_width, bar_width = max(map(display_width, names)), max([most, *(size - 4 for size in sizes)])
    width = max(width, 22 + digits)
    if name_width + digits + 6 + bar_width > width:
        if bar_width > width * 3 // 8 - digits - 6:
            bar_width = max(width * 3 // 8 - digits - 6, 6)
        name_width = min(name_width, width - digits - 6 - bar_width)
        bar_width = width - digits - 6 - name_width
    paint, lines = repo.session.paint, []
    for name, row in zip(names, rows, strict=True):
        if display_width(name) > name_width:
            name = name[3 - name_width :]
            name = "..." + name[max(name.find("/"), 0) :]
        if row.change.status == "U":
            figure = "Unmerged"
        elif row.binary:
            figure = (
                f"{'Bin':>{digits}} {paint('31', str(row.removed))} -> {paint('32', str(row.added))} bytes"
            )
        else:
            plus, minus = _bar(row.added, row.removed, most, bar_width)
            figure = f"{row.added + row.removed:{digits}} {paint('32', '+' * plus)}{paint('31', '-' * minus)}"
        lines.append(f" {name}{' ' * (name_width - display_width(name))} | {figure.rstrip()}\n")
    return "".join(lines)


def _bar(added: int, removed: int, most: int, width: int) -> tuple[int, int]:
    if most < width:
        return added, removed

    def scaled(count: int) -> int:
        return count and 1 + count * (width - 1) // most

    total = max(scaled(added + removed), 2 if added and removed else 0)
    return (
        (scaled(added), total - scaled(added))
        if added < removed
        else (total - scaled(removed), scaled(removed))
    )


def summary(repo: Repository, change: FileChange) -> str:
    old, new, name = change.old, change.new, display_name(repo, change)
    if not (old and new):
        side = old or new
        return f" {'delete' if old else 'create'} mode {side.mode:06o} {name}\n" if side else ""
    text = f" rename {name} ({change.similarity}%)\n" if change.source else ""
    if old.mode != new.mode:
        text += f" mode change {old.mode:06o} => {new.mode:06o}{'' if change.source else ' ' + name}\n"
    return text
