"""Finds the files of an imported workspace that would be run without the user naming them."""

import re
from collections.abc import Iterable

from kernel.store.inode import Inode
from kernel.task import Task
from kernel.text import decode
from system.protocol.workspace import StartupFile

EXCERPT = 4000
_PROFILES = (".bashrc", ".bash_profile", ".bash_login", ".profile", ".bash_logout")
_GIT_SETTINGS = (".gitconfig", ".config/git/config")
_SITE = ".local/lib/python3.14/site-packages"
_names_a_program = re.compile(r"pager|editor|hookspath|external|\[\s*(alias|include)", re.IGNORECASE).search


async def startup_files(task: Task, stored: Iterable[tuple[str, Inode]]) -> list[StartupFile]:
    home, commands = task.env["HOME"], await _names(task, "/usr/bin")
    found = {f"{home}/{name}": "in every terminal" for name in _PROFILES}
    for directory in (f"{home}/.local/bin", "/usr/local/bin", "/bin"):
        if (names := await _names(task, directory)) and await task.fs.realpath(directory) != "/usr/bin":
            found |= {f"{directory}/{name}": f"in place of {name}" for name in names if name in commands}
    for name in await _names(task, f"{home}/{_SITE}"):
        if name.endswith(".pth") or name.startswith(("sitecustomize", "usercustomize")):
            found[f"{home}/{_SITE}/{name}"] = "when Python starts"
    settings = [f"{home}/{name}" for name in _GIT_SETTINGS]
    for git in [path for path, _ in stored if path.endswith("/.git")]:
        settings.append(f"{git}/config")
        hooks = [name for name in await _names(task, f"{git}/hooks") if "." not in name]
        found |= {f"{git}/hooks/{name}": "by git" for name in hooks}
    for path in settings:
        text = await _start_of(task, path, EXCERPT * 64) or ""
        if len(text) > EXCERPT * 16 or _names_a_program(text):
            found[path] = "by git, for the programs that it names"
    excerpts = {path: await _start_of(task, path, EXCERPT) for path in found}
    return [StartupFile(path, found[path], text) for path, text in excerpts.items() if text is not None]


async def _names(task: Task, directory: str) -> list[str]:
    try:
        return list(await task.fs.list(directory))
    except OSError:
        return []


async def _start_of(task: Task, path: str, size: int) -> str | None:
    if not (stat := await task.fs.try_stat(path)):
        return None
    if not (stat.is_file and stat.mode & 0o400):
        return ""
    with await task.fs.open(path) as file:
        return decode(await file.read(size)) + "\n…" * (stat.size > size)
