"""Messages about git repositories. A `folder` is the top of a work tree, and a `path` is relative to it.

What may use the network sends `Output` events: git's standard error, with its progress and countdowns.
"""

from dataclasses import dataclass, field

from system.protocol.frames import Message, Request
from system.protocol.session import GitHubSettings
from system.protocol.shell import Finished, Output

UNSTAGED, STAGED = "unstaged", "staged"
MOST_CHANGES = 5000


@dataclass
class CheckGitHub(Request[str, None]):
    """Gives the name of the token's account, or `""` if there is no token. Nothing is saved."""

    github: GitHubSettings


@dataclass
class ChangedFile(Message):
    path: str
    """An untracked repository's ends in a slash."""
    status: str
    """Git's letter: `A`, `D`, `M`, `R`, `T`, `U` for a conflict, or `?` for an untracked file."""
    source: str = ""
    """The former path of a renamed file."""


@dataclass
class RepositoryState(Message):
    folder: str
    problem: str = ""
    """Why it cannot be read. Then nothing else is filled in."""
    branch: str = ""
    """Empty if HEAD is detached."""
    head: str = ""
    """Empty before the first commit."""
    upstream: str = ""
    ahead: int = 0
    behind: int = 0
    operation: str = ""
    """`merge`, `rebase`, `cherry-pick` or `revert`, while one is unfinished."""
    author: str = ""
    """Empty if no name has been set."""
    remotes: list[str] = field(default_factory=list)
    branches: list[str] = field(default_factory=list)
    remote_branches: list[str] = field(default_factory=list)
    conflicts: list[ChangedFile] = field(default_factory=list)
    staged: list[ChangedFile] = field(default_factory=list)
    unstaged: list[ChangedFile] = field(default_factory=list)
    omitted: int = 0
    """Each of the three lists is cut at `MOST_CHANGES`."""


@dataclass
class Repositories(Message):
    states: list[RepositoryState]


@dataclass
class FollowRepositories(Request[None, Repositories]):
    """Runs until cancelled, telling of the repositories around and below these folders whenever they change."""

    folders: list[str]


@dataclass
class RunGit(Request[Finished, Output]):
    """Runs `git WORDS` with no shell, editor or pager. Paths are taken literally."""

    folder: str
    words: list[str]
    stdin: bytes = b""


@dataclass
class Discard(Request[None, None]):
    """Takes back the unstaged changes to these files, keeping a copy for `UndoDiscard`."""

    folder: str
    paths: list[str]


@dataclass
class UndoDiscard(Request[None, None]):
    """Undoes the latest discard in this repository. `ESTALE` if one of its files has changed again."""

    folder: str


@dataclass
class CommitSummary(Message):
    id: str
    subject: str
    author: str
    when: str


@dataclass
class ReadHistory(Request[list[CommitSummary], Output]):
    folder: str
    count: int


@dataclass
class ReadCommit(Request[list[ChangedFile], Output]):
    """What a commit changes, compared with its first parent."""

    folder: str
    id: str


@dataclass
class DiffRow(Message):
    """A line of each side; the number is 0 for a side that has none. With both 0, `skipped` lines are left out."""

    changed: bool
    old_number: int = 0
    old: str = ""
    new_number: int = 0
    new: str = ""
    skipped: int = 0


@dataclass
class FileDiff(Message):
    rows: list[DiffRow]
    notes: list[str]
    """What the rows cannot show: a binary file, a new mode, a cut."""


@dataclass
class ReadDiff(Request[FileDiff, Output]):
    folder: str
    path: str
    side: str
    """`UNSTAGED`, `STAGED`, or a commit's id."""
    source: str = ""
