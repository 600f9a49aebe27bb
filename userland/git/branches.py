"""Creating branches, and moving HEAD to a branch or a commit."""

from userland.git.checkout import reset_files, switch_files
from userland.git.committing import OPERATION_FILES
from userland.git.errors import GitError, Refusal
from userland.git.paths import in_order
from userland.git.refs import HEADS, REMOTES, is_valid
from userland.git.repository import Repository
from userland.git.revisions import full_ref_name
from userland.git.tracking import origin_of, set_upstream
from userland.git.trees import differing_files


async def check_new_branch(repo: Repository, name: str, force: bool = False) -> None:
    if name == "HEAD" or name.startswith("-") or not is_valid(HEADS + name):
        raise GitError(f"'{name}' is not a valid branch name")
    if not await repo.refs.get(HEADS + name):
        await repo.refs.check_free(HEADS + name)
    elif not force:
        raise GitError(f"a branch named '{name}' already exists")


async def create_branch(
    repo: Repository, name: str, id: str, start: str, track: bool | None = None, quiet: bool = False
) -> None:
    """`start` is what the user called `id`. By default the branch tracks it if it is a remote branch."""
    ref, existed = await full_ref_name(repo, start) or "", await repo.refs.get(HEADS + name)
    await repo.refs.set(HEADS + name, id, f"branch: {'Reset to' if existed else 'Created from'} {start}")
    usual = (
        ref.startswith(REMOTES)
        and origin_of(repo, ref)
        and repo.config.choice("branch.autosetupmerge") != "false"
    )
    if track or (track is None and usual):
        await set_upstream(repo, name, (await repo.refs.follow(ref))[0], quiet, needed=bool(track))


async def check_out(repo: Repository, commit: str | None, force: bool = False) -> None:
    """Bring the index and the work tree from HEAD to a commit. HEAD itself stays."""
    index = await repo.index()
    if force:
        await reset_files(repo, index, await repo.files_of(commit))
    elif index.conflicts:
        for path in in_order(index.conflicts):
            repo.session.print(f"{path}: needs merge")
        raise Refusal("you need to resolve your current index first")
    elif not await repo.directory.has(index.name):
        await switch_files(repo, index, {}, await repo.files_of(commit))
    else:
        trees = await repo.tree_of(await repo.head()), await repo.tree_of(commit)
        await switch_files(repo, index, *await differing_files(repo.objects, *trees))


async def move_head(repo: Repository, branch: str | None, commit: str | None, reason: str) -> None:
    """Put HEAD on a branch, or without one detach it at `commit`."""
    if branch:
        await repo.refs.set_symbolic("HEAD", HEADS + branch, reason)
    elif commit:
        await repo.refs.set("HEAD", commit, reason, follow=False)
    await repo.directory.remove(*OPERATION_FILES)
