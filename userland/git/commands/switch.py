"""git switch and git checkout."""

from dataclasses import dataclass

from userland.git.branches import check_new_branch, check_out, create_branch, move_head
from userland.git.commands.restore import SIDE_OPTIONS, restore_files
from userland.git.dates import counted
from userland.git.diff.changes import compare
from userland.git.errors import GitError, hint
from userland.git.history import Walk
from userland.git.objects import NULL_ID
from userland.git.refs import HEADS, REMOTES
from userland.git.repository import Repository
from userland.git.revisions import all_tips, expand_previous, full_ref_name, lookup
from userland.git.subcommand import Args, Subcommand
from userland.git.survey import survey
from userland.git.tracking import standing

_SHARED = """
    -d, --detach  leave HEAD on no branch
    --orphan=BRANCH  start a branch with no history
    -t, --track  make the new branch track its starting point
    --no-track  do not
    --no-guess  do not make a branch from a remote one of the same name
    -q, --quiet  print nothing
"""
_SWITCH_OPTIONS = f"""
    -c, --create=BRANCH  create a branch and switch to it
    -C, --force-create=BRANCH  the same, resetting it if it exists
    -f, --force, --discard-changes  throw away local changes{_SHARED}"""
_CHECKOUT_OPTIONS = f"""
    -b BRANCH  create a branch and switch to it
    -B BRANCH  the same, resetting it if it exists
    -f, --force  throw away local changes{_SHARED}{SIDE_OPTIONS}"""
_OPERATIONS = {
    "MERGE_HEAD": "merging",
    "rebase-merge": "rebasing",
    "CHERRY_PICK_HEAD": "cherry-picking",
    "REVERT_HEAD": "reverting",
}


@dataclass
class _Target:
    name: str
    """What the user called the commit."""
    commit: str | None
    branch: str | None = None
    creates: bool = False


@Subcommand("switch", "[OPTION]... [BRANCH]", _SWITCH_OPTIONS)
async def switch(repo: Repository, args: Args) -> int:
    new = args.get("create") or args.get("force-create") or args.get("orphan")
    if not (args.expect(0, 1) or new or "detach" in args):
        raise GitError("missing branch or commit argument")
    for name, doing in _OPERATIONS.items():
        if await repo.directory.has(name):
            raise GitError(f"cannot switch branch while {doing}")
    if "orphan" in args and args.operands:
        raise GitError("'--orphan' cannot take <start-point>")
    name = args.operands[0] if args.operands else "HEAD"
    if not (target := await _target(repo, args, name, new, "force-create" in args)):
        raise GitError(f"invalid reference: {name}")
    if not (target.branch or "detach" in args):
        advice = hint("If you want to detach HEAD at the commit, try again with the --detach option.")
        raise GitError(f"a branch is expected, got commit '{name}'\n{advice}")
    if "orphan" in args:
        target.commit = None
    return await _go(repo, args, target)


@Subcommand("checkout", "[OPTION]... [BRANCH]\n[OPTION]... [TREE] [--] PATH...", _CHECKOUT_OPTIONS)
async def checkout(repo: Repository, args: Args) -> int:
    new = args.get("b") or args.get("B") or args.get("orphan")
    name = args.before[0] if args.before else "HEAD"
    if (
        len(args.before) < 2
        and not args.after
        and (target := await _target(repo, args, name, new, "B" in args))
    ):
        return await _go(repo, args, target)
    if new or "detach" in args:
        raise GitError(f"'{name}' is not a commit and a branch '{new or 'HEAD'}' cannot be created from it")
    tree = await lookup(repo, await expand_previous(repo, name), "tree") if args.before else None
    if args.after is not None and args.before and (not tree or args.before[1:]):
        raise GitError(f"invalid reference: {args.before[-1]}")
    if not (paths := args.operands[bool(tree) :]):
        raise GitError(f"Cannot switch branch to a non-commit '{name}'")
    count = await restore_files(repo, args, repo.pathspec(paths), tree, staged=bool(tree), overlay=True)
    if args.after is None and "quiet" not in args:
        await repo.session.warn(
            f"Updated {counted(count, 'path')} from {await repo.abbreviate(tree) if tree else 'the index'}"
        )
    head = await repo.head() or NULL_ID
    return await repo.hook("post-checkout", head, head, "0")


async def _target(repo: Repository, args: Args, name: str, new: str | None, force: bool) -> _Target | None:
    name = await expand_previous(repo, name)
    if not new and "track" in args:
        ref = await full_ref_name(repo, name) or ""
        if not ref.startswith(REMOTES):
            raise GitError("missing branch name; try -b")
        new = ref.split("/", 3)[-1]
    local = await repo.refs.get(HEADS + name)
    commit = local or await lookup(repo, name, "commit")
    if not (commit or new or "no-guess" in args or "detach" in args):
        remote = [
            f"{r}/{name}"
            for r in repo.config.subsections("remote")
            if await repo.refs.get(f"{REMOTES}{r}/{name}")
        ]
        if len(remote) > 1:
            raise GitError(f"'{name}' matched multiple ({len(remote)}) remote tracking branches")
        if remote:
            new, name, commit = name, remote[0], await lookup(repo, REMOTES + remote[0], "commit")
    if not commit and not (new and name == "HEAD"):
        return None
    if new:
        await check_new_branch(repo, new, force)
        return _Target(name, commit, new, creates=True)
    branch = name if local else await repo.branch() if name == "HEAD" else None
    return _Target(name, commit, None if "detach" in args else branch)


async def _go(repo: Repository, args: Args, target: _Target) -> int:
    quiet, old_branch, old = "quiet" in args, await repo.branch(), await repo.head()
    existed = target.branch and await repo.refs.get(HEADS + target.branch)
    plain_creation = target.creates and not args.operands and "orphan" not in args and "force" not in args
    if not plain_creation:
        await check_out(repo, target.commit, "force" in args)
        if not (quiet or "force" in args):
            await _list_local_changes(repo, target.commit)
    if target.creates and target.branch and target.commit and "orphan" not in args:
        track = args.switch("track") if args.last_of("track", "no-track") else None
        await create_branch(repo, target.branch, target.commit, target.name, track, quiet)
    if target.name != "HEAD" or target.creates or "detach" in args:
        reason = f"checkout: moving from {old_branch or old} to {target.branch or target.name}"
        await move_head(repo, target.branch, target.commit, reason)
        if not quiet:
            if old and not old_branch and old != target.commit:
                await _note_left_behind(repo, old)
            await repo.session.warn(await _announcement(repo, args, target, old_branch, bool(existed)))
    if not quiet and (existed or not target.creates) and (tracking := await standing(repo, target.branch)):
        repo.session.print(tracking.explained())
    return await repo.hook("post-checkout", old or NULL_ID, target.commit or NULL_ID, "1")


async def _list_local_changes(repo: Repository, commit: str | None) -> None:
    index = await repo.index()
    present = (await survey(repo, index)).applied_to(index.files)
    for change in await compare(repo, await repo.files_of(commit), present, None):
        repo.session.print(f"{change.status}\t{repo.quote(change.path)}")


async def _note_left_behind(repo: Repository, old: str) -> None:
    lost = await Walk(repo.objects, [old], await all_tips(repo)).all()
    if not lost:
        await repo.session.warn(f"Previous HEAD position was {await repo.describe(old)}")
        return
    listed = "".join([f"  {await repo.describe(commit.id)}\n" for commit in lost[:4]])
    await repo.session.warn(
        f"Warning: you are leaving {counted(len(lost), 'commit')} behind, not connected to\nany of your branches:\n\n"
        f"{listed}\nTo keep them, create a branch:\n\n git branch <new-branch-name> {await repo.abbreviate(old)}\n"
    )


async def _announcement(
    repo: Repository, args: Args, target: _Target, old_branch: str | None, existed: bool
) -> str:
    if target.branch is None:
        note = f"Note: switching to '{target.name}'.\n\nYou are in 'detached HEAD' state. "
        note += "To keep commits that you make here, create a branch\n"
        note += "with 'git switch -c <new-branch-name>'. To go back, use 'git switch -'.\n\n"
        advised = old_branch and "detach" not in args and repo.config.flag("advice.detachedhead", True)
        return f"{note if advised else ''}HEAD is now at {await repo.describe(target.commit or '')}"
    if target.branch == old_branch:
        return f"{'Reset branch' if target.creates else 'Already on'} '{target.branch}'"
    how = "" if not target.creates else "and reset " if existed else "a new "
    return f"Switched to {how}branch '{target.branch}'"
