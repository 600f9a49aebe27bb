"""Making commits: their messages, the editor, hooks, and the files that record an unfinished operation."""

import re
from collections.abc import Iterable, Sequence

from kernel.text import decode
from userland.git.dates import show_date
from userland.git.errors import GitError, Refusal, Stop, hint
from userland.git.index import Index
from userland.git.objects import NULL_ID, Signature, format_commit, split_message
from userland.git.paths import in_order
from userland.git.repository import Repository

OPERATION_FILES = (
    "MERGE_HEAD",
    "MERGE_MSG",
    "MERGE_MODE",
    "SQUASH_MSG",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "AUTO_MERGE",
)
MESSAGE_FILE = "COMMIT_EDITMSG"
EDITING_ADVICE = (
    "Please enter the commit message for your changes. Lines starting\n"
    "with '#' will be ignored, and an empty message aborts the commit.\n"
)


def clean_message(text: str, comments: bool = False) -> str:
    """Without trailing blanks and surplus empty lines, and if asked without comments."""
    lines = [line.rstrip(" \t\r\v\f") for line in text.split("\n") if not (comments and line.startswith("#"))]
    cleaned = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")
    return cleaned and cleaned + "\n"


def commented(text: str) -> str:
    return "".join(f"#{' ' if line[:1] not in chr(9) else ''}{line}\n" for line in text.splitlines())


def with_trailer(message: str, trailer: str) -> str:
    """Add a line such as `Signed-off-by: ...` to the message's last paragraph of such lines, or start one."""
    paragraphs = message.rstrip("\n").split("\n\n")
    if paragraphs[-1].endswith(trailer):
        return message
    joins = len(paragraphs) > 1 and re.fullmatch(
        r"(?:(?:[\w-]+: |\(cherry picked from| ).*\n)+", paragraphs[-1] + "\n"
    )
    return "\n\n".join(paragraphs) + ("\n" if joins else "\n\n") + trailer + "\n"


async def message_from(repo: Repository, paragraphs: list[str], file: str | None) -> str | None:
    """What `-m` or `-F` gave."""
    if paragraphs and file is not None:
        raise GitError("options '-m' and '-F' cannot be used together")
    if file is not None:
        return decode(await repo.session.read(file))
    return (
        "\n\n".join(paragraph.removesuffix("\n") for paragraph in paragraphs) + "\n" if paragraphs else None
    )


def editor_of(repo: Repository) -> str | None:
    """Without a terminal, only an editor that the user has named is tried."""
    env = repo.task.env
    named = env.get("GIT_EDITOR") or repo.config.get("core.editor") or env.get("VISUAL") or env.get("EDITOR")
    return named or ("nano" if repo.session.on_terminal else None)


async def edit_file(repo: Repository, path: str, editor: str | None = None) -> None:
    editor = editor or editor_of(repo)
    if editor is None:
        raise Refusal(
            "Terminal is dumb, but EDITOR unset\nPlease supply the message using either -m or -F option."
        )
    if editor != ":" and await repo.session.run(["sh", "-c", f'{editor} "$@"', editor, path], repo.task.cwd):
        raise Refusal(f"There was a problem with the editor '{editor}'.")


async def settle_message(
    repo: Repository,
    draft: str,
    *,
    edit: bool,
    verify: bool = True,
    source: Sequence[str] = (),
    name: str = MESSAGE_FILE,
) -> str:
    """Pass a draft through the hooks and, if asked, the editor. The result is not yet cleaned."""
    path = f"{repo.directory.path}/{name}"
    await repo.directory.write(name, draft)
    await require_hook(repo, "prepare-commit-msg", path, *source)
    if edit:
        await edit_file(repo, path)
    if verify:
        await require_hook(repo, "commit-msg", path)
    return await repo.directory.text(name)


async def require_hook(repo: Repository, name: str, *arguments: str) -> None:
    if await repo.hook(name, *arguments):
        raise Stop("")


async def write_commit(
    repo: Repository,
    tree: str,
    parents: Iterable[str],
    message: str,
    author: Signature | None = None,
    unsigned: bool = False,
) -> str:
    """Store a commit. No ref moves."""
    if repo.config.flag("commit.gpgsign") and not unsigned:
        raise GitError("signing is not supported: set commit.gpgSign to false to commit without a signature")
    if "\0" in message:
        raise GitError("a NUL byte in commit log message not allowed.")
    data = format_commit(tree, parents, author or repo.signature("author"), repo.signature(), message)
    return await repo.objects.write("commit", data)


async def advance_head(repo: Repository, old: str | None, new: str, action: str) -> None:
    """Move the current branch from `old` to a new commit, which ends any merge or pick."""
    title = (await repo.objects.commit(new)).message.partition("\n")[0]
    await repo.refs.set("HEAD", new, f"{action}: {title}", expected=old or NULL_ID)
    await repo.directory.remove(*OPERATION_FILES)


async def print_commit(repo: Repository, id: str, with_date: bool = False) -> None:
    """The few lines that tell of a new commit."""
    from userland.git.diff.output import print_changes

    commit, session = await repo.objects.commit(id), repo.session
    place = (await repo.branch() or "detached HEAD") + ("" if commit.parents else " (root-commit)")
    session.print(f"[{place} {await repo.abbreviate(id)}] {split_message(commit.message)[0]}")
    if commit.author.person != commit.committer.person:
        session.print(f" Author: {commit.author.person}")
    if with_date:
        session.print(f" Date: {show_date(commit.author, 'default', 0, repo.task.env)}")
    if len(commit.parents) < 2:
        before = await repo.tree_of(commit.parents[0] if commit.parents else None)
        await print_changes(repo, before, commit.tree, "shortstat", "summary")


def conflict_list(paths: Iterable[str]) -> str:
    """The comment that ends the draft message of a merge with conflicts."""
    return "\n# Conflicts:\n" + "".join(f"#\t{path}\n" for path in in_order(paths))


def require_resolved(index: Index, doing: str) -> None:
    if index.conflicts:
        advice = hint(
            "Fix them up in the work tree, and then use 'git add/rm <file>'\n"
            "as appropriate to mark resolution and make a commit."
        )
        raise Refusal(
            f"{doing} is not possible because you have unmerged files.\n{advice}\n"
            "fatal: Exiting because of an unresolved conflict.",
            128,
        )
