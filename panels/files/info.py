"""The facts about the selection, for the pane below the tree."""

import stat
import time
from collections.abc import Sequence

import htpy as h

from app.components import byte_size, count
from app.paths import abbreviated
from panels.files.tree import Row


def moment(milliseconds: int) -> str:
    """A server may give no time at all, and an archive one that the calendar lacks."""
    try:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(milliseconds // 1000)) if milliseconds else ""
    except (OverflowError, OSError, ValueError):
        return ""


def _facts(rows: Sequence[Row]) -> dict[str, str]:
    files = [row.entry.size for row in rows if row.entry.kind == "file"]
    size = byte_size(sum(files)) + (f" ({sum(files):,} bytes)" if sum(files) >= 1000 else "")
    if len(rows) > 1:
        folders = sum(row.is_folder for row in rows)
        selected = f"{count(len(rows) - folders, 'file')}, {count(folders, 'folder')}"
        return {"Selected": selected, "Size of the files": size if files else ""}
    path, entry = rows[0].path, rows[0].entry
    kinds = {
        "file": "File",
        "directory": "Folder",
        "other": "Broken link" if entry.link else "Device or pipe",
    }
    return {
        "Path": abbreviated(path),
        "Kind": kinds[entry.kind],
        "Links to": entry.link or "",
        "Size": size if files else "",
        "Modified": moment(entry.mtime_ms),
        "Mode": f"{stat.filemode(entry.mode)[1:]} ({entry.mode:o})",
    }


def info_view(rows: Sequence[Row]) -> h.Node:
    if not rows:
        return h.p(".muted")["Select a file or a folder."]
    return h.dl[([h.dt[name], h.dd[value]] for name, value in _facts(rows).items() if value)]
