"""Looks through a project, as its owner, for what must be kept from an agent."""

from collections.abc import Collection
from dataclasses import dataclass, field
from hashlib import sha1
from stat import S_IFDIR

from agent.programs import output_of
from agent.safety.rules import Identity, identity
from agent.safety.secrets import MAX_SECRET_FILE, Redactor, holds_secrets, is_suspect, secret_values
from kernel.network import Policy
from kernel.task import Task

PROFILES = (
    ".bashrc",
    ".bash_profile",
    ".bash_login",
    ".bash_logout",
    ".profile",
    ".gitconfig",
    ".config",
    ".local",
)
SYSTEM = ("/etc", "/usr", "/bin", "/opt", "/var/lib")
_PRIVATE = (".bash_history", ".python_history", ".sqlite_history")


@dataclass
class Survey:
    masked: dict[Identity, str] = field(default_factory=dict)
    """With the path where each was found."""
    shown: set[Identity] = field(default_factory=set)
    values: set[str] = field(default_factory=set)
    protected: list[str] = field(default_factory=list)


async def survey(task: Task, project: str, granted: Collection[str]) -> Survey:
    found, home = Survey(), task.env["HOME"]
    for path in [*(f"{home}/{name}" for name in PROFILES), *SYSTEM]:
        # A profile may be a link into the project. A project inside one of these places stays writable.
        for each in {path, await task.fs.realpath(path) if await task.fs.try_stat(path) else path}:
            if not project.startswith(each + "/"):
                found.protected.append(each)
    for path in [*await _suspects(task, project), *(f"{home}/{name}" for name in _PRIVATE)]:
        stat = await task.fs.try_stat(path)
        if not (stat and stat.is_file):
            continue
        name, who = path.rpartition("/")[2], identity(await task.fs.realpath(path), stat)
        data = await task.fs.read_file(path) if stat.size <= MAX_SECRET_FILE and stat.mode & 0o400 else b""
        if path in granted:
            found.shown.add(who)
        elif name in _PRIVATE:
            found.masked[who] = path
        elif holds_secrets(name, data):
            found.values |= secret_values(data)
            if await _is_committed(task, path, data):
                found.shown.add(who)
            else:
                found.masked[who] = path
    return found


def redactor(found: Survey, network: Policy) -> Redactor:
    """Hides the project's secrets, and Pinion's own keys in case a file holds a copy."""
    return Redactor(
        [*found.values, *(key for service in network.services.values() for key in service.secrets())]
    )


async def _suspects(task: Task, project: str) -> list[str]:
    suspects, waiting = [], [project.rstrip("/")]
    while waiting:
        directory = waiting.pop()
        try:
            entries = await task.fs.list(directory or "/")
        except OSError:
            continue  # If the agent opens it up, the guard still masks by name.
        for name, kind in entries.items():
            path = f"{directory}/{name}"
            if kind != S_IFDIR and is_suspect(name):
                suspects.append(path)
            elif kind == S_IFDIR and name != ".git" and path not in ("/proc", "/dev"):
                waiting.append(path)
    return suspects


async def _is_committed(task: Task, path: str, data: bytes) -> bool:
    """Whether git already has these very bytes. An agent can forge an index entry, but not the right hash."""
    directory, _, name = path.rpartition("/")
    status, listing = await output_of(
        task, ["/usr/bin/git", "-C", directory or "/", "ls-files", "--stage", "--", name]
    )
    return status == 0 and sha1(b"blob %d\0%s" % (len(data), data)).hexdigest() in listing.split()[1:2]
