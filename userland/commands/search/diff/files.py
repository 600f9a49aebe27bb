"""Compares the contents of two files and writes the result."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from kernel.files import BLOCK, Stat
from kernel.task import Task
from kernel.text import encode
from userland.commands.search.diff import formats
from userland.commands.search.diff.formats import Comparison
from userland.commands.search.diff.options import Settings
from userland.commands.search.reading import read_whole
from userland.diff.changes import scan_changes, split_lines
from userland.options import Arguments
from userland.printf.quoting import c_escape

_BINARY_SAMPLE = 4096


@dataclass(slots=True)
class Operand:
    path: str
    stat: Stat | None
    """`None` if the file is absent and counts as empty."""
    label: str | None = None

    @property
    def name(self) -> str:
        return self.path if self.label is None else self.label

    @property
    def quoted(self) -> str:
        escaped = c_escape(self.path, '"')
        return self.label or (f'"{escaped}"' if escaped != self.path or " " in escaped else escaped)


async def _read(task: Task, operand: Operand) -> bytes:
    return b"" if operand.stat is None else await read_whole(task, operand.path)


def _header(task: Task, settings: Settings, old: Operand, new: Operand) -> bytes:
    from userland.dates.strftime import format_time
    from userland.dates.zones import zone_for

    unified = settings.style == "unified"
    form = "%Y-%m-%d %H:%M:%S.%N %z" if unified else "%a %b %e %T %Y"
    rows = []
    for mark, operand in zip(("---", "+++") if unified else ("***", "---"), (old, new), strict=True):
        text = operand.label
        if text is None:
            time = 0 if operand.stat is None else operand.stat.mtime or task.kernel.now()
            seconds, nanoseconds = divmod(time, 10**9)
            text = (
                f"{operand.quoted}\t{format_time(form, seconds, zone_for(task.env.get('TZ')), nanoseconds)}"
            )
        rows.append(formats.painter(settings)(b"header", encode(f"{mark} {text}")) + b"\n")
    return b"".join(rows)


def _writer(style: str) -> Callable[[Comparison], Iterator[bytes]]:
    if style == "side-by-side":
        from userland.commands.search.diff.columns import side_by_side

        return side_by_side
    if style == "merged":
        from userland.commands.search.diff.merged import merged

        return merged
    return {"normal": formats.normal, "ed": formats.ed, "rcs": formats.rcs}.get(style, formats.with_context)


async def _compare_lines(task: Task, settings: Settings, old: bytes, new: bytes) -> Comparison:
    old_lines, new_lines = split_lines(old), split_lines(new)
    minimal = "minimal" in settings.args
    changes = []
    for change in scan_changes(
        old_lines, new_lines, horizon=settings.horizon, minimal=minimal, keys=settings.keys
    ):
        if change:
            changes.append(change)
        elif task.due():
            await task.pause()
    return Comparison(settings, old_lines, new_lines, changes)


async def compare_files(task: Task, settings: Settings, old: Operand, new: Operand, title: str) -> int:
    """`title` is written before any differences."""
    args = settings.args
    texts = [await _read(task, old)]
    texts.append(texts[0] if old.path == new.path else await _read(task, new))
    brief = "brief" in args
    shows_common = settings.style == "merged" or (
        settings.style == "side-by-side" and "suppress-common-lines" not in args
    )
    if "text" not in args and any(0 in text[:_BINARY_SAMPLE] for text in texts):
        return await _verdict(
            task, args, old, new, "Files" if brief else "Binary files", texts[0] != texts[1]
        )
    if "strip-trailing-cr" in args:
        texts = [text.replace(b"\r\n", b"\n") for text in texts]
    exact = not (settings.keys or settings.ignored or "ignore-blank-lines" in args)
    if (brief and exact) or (texts[0] == texts[1] and not shows_common):
        return await _verdict(task, args, old, new, "Files", texts[0] != texts[1])
    unfinished = [settings.style == "ed" and text[-1:] not in (b"", b"\n") for text in texts]
    comparison = await _compare_lines(
        task, settings, *(text + b"\n" * add for text, add in zip(texts, unfinished, strict=True))
    )
    differ = bool(comparison.real_changes)
    if not brief and (differ or shows_common):
        header = _header(task, settings, old, new) if settings.style in ("context", "unified") else b""
        await _write(task, encode(title) + header, _writer(settings.style)(comparison))
    for operand, lacks_newline in zip((old, new), unfinished, strict=True):
        if lacks_newline:
            await task.warn(f"diff: {operand.name}: No newline at end of file\n")
    if any(unfinished):
        return 2
    return 1 if differ and not brief else await _verdict(task, args, old, new, "Files", differ)


async def _write(task: Task, start: bytes, pieces: Iterator[bytes]) -> None:
    pending = bytearray(start)
    for piece in pieces:
        pending += piece
        if len(pending) > BLOCK // 4:
            await task.write(bytes(pending))
            pending.clear()
    await task.write(bytes(pending))


async def _verdict(task: Task, args: Arguments, old: Operand, new: Operand, noun: str, differ: bool) -> int:
    if differ:
        await task.write(encode(f"{noun} {old.name} and {new.name} differ\n"))
    elif "report-identical-files" in args:
        await task.write(encode(f"Files {old.name} and {new.name} are identical\n"))
    return int(differ)
