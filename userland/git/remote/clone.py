"""git clone.

The clone is built in a hidden directory and moved into place when it is whole. So whatever interrupts it, a
repository with files missing is never left behind.
"""

import posixpath
import re
from dataclasses import replace

from kernel.files import Stat
from userland.git.checkout import write_files
from userland.git.errors import GitError, Refusal
from userland.git.refs import HEADS, REMOTES, TAGS, is_valid, short_name
from userland.git.remote.addresses import (
    Remote,
    connect,
    github_project,
    is_local,
    is_quiet,
    rewritten,
    without_login,
)
from userland.git.remote.fetch import depth_of
from userland.git.remote.fetching import Wish, download, followed_tags, wishes_for
from userland.git.remote.github.lazy import fetch_in_background
from userland.git.remote.github.transport import GitHub
from userland.git.remote.local import find_repository
from userland.git.remote.refspecs import Refspec
from userland.git.remote.transport import Listing
from userland.git.repository import Repository, create_repository, open_repository
from userland.git.session import Session
from userland.git.subcommand import Args, Subcommand
from userland.trees.remove import remove_tree

UNFINISHED = ".unfinished-clone"
_OPTIONS = """
    -b, --branch=NAME  check out this branch or tag
    -o, --origin=NAME  the remote's name
    --depth=N  only the last N commits, of one branch
    --single-branch  only the branch that is checked out
    --no-single-branch  all branches, even with --depth
    --no-tags  no tags
    --filter=SPEC  blob:none or tree:0, which is how a clone from GitHub works anyway
    --no-filter  from GitHub too, get every version of every file now
    -n, --no-checkout  leave the work tree empty
    --bare  make no work tree
    -c, --config=NAME=VALUE  put a setting in the new repository
    --progress  show progress, even without a terminal
    -q, --quiet  print nothing
"""


@Subcommand("clone", "[OPTION]... REPOSITORY [DIRECTORY]", _OPTIONS).anywhere
async def clone(session: Session, args: Args) -> int:
    task, (given, *rest) = session.task, args.expect(1, 2)
    url, depth = await _address(session, given), depth_of(args)
    name = re.split("[/:]", re.sub(r"(?:/*\.git)?/*\Z", "", without_login(url)))[-1] + ".git" * (
        "bare" in args
    )
    where = (rest[0].rstrip("/") or "/") if rest else name
    if not where or (not rest and where in (".", "..")):
        raise GitError("No directory name could be guessed.\nPlease specify a directory on the command line")
    if not is_valid(f"{REMOTES}{args.get('origin', 'origin')}/x"):
        raise GitError(f"'{args.get('origin')}' is not a valid remote name")
    if args.get("filter", "blob:none") not in ("blob:none", "tree:0"):
        raise GitError(f"the filter '{args.get('filter')}' is not supported")
    existed = await task.fs.try_stat(where)
    if existed and not (existed.is_dir and set(await task.fs.list(where)) <= {UNFINISHED}):
        raise GitError(f"destination path '{where}' already exists and is not an empty directory.")
    if "quiet" not in args:
        await session.warn(f"Cloning into {'bare repository ' * ('bare' in args)}'{where}'...")
    staging = f"{where}/{UNFINISHED}"
    if await task.fs.try_stat(staging, follow=False):
        await remove_tree(task, staging)
    try:
        repo = await create_repository(session, staging, bare="bare" in args)
        promised = await _build(repo, url, args, depth)
        written = await task.fs.scan(staging)
        await _move_into_place(session, staging, where)
    except BaseException as failure:
        if not isinstance(failure, GeneratorExit) and await task.fs.try_stat(staging):
            await remove_tree(task, staging)
            if not existed and not await task.fs.list(where):
                await task.fs.rmdir(where)
        raise
    if promised:
        await _restamp(await open_repository(session, where), written)
        fetch_in_background(task, promised)
    return 0


async def _address(session: Session, given: str) -> str:
    """As it is to be recorded."""
    effective = rewritten(await session.load_config(), given)
    if is_local(effective):
        if not await find_repository(session, effective.removeprefix("file://")):
            raise GitError(f"repository '{given}' does not exist")
        if effective == given and not given.startswith("file://"):
            return posixpath.normpath(posixpath.join(session.task.cwd, given))
    elif (
        github_project(session.task, effective) and given.startswith("http") and given != without_login(given)
    ):
        await session.warn("warning: the login in the address is dropped; GitHub's token comes from Settings")
        return without_login(given)
    return given


async def _move_into_place(session: Session, staging: str, where: str) -> None:
    """Nothing here yields, so the store commits all of it or none. `.git` goes last all the same."""
    fs = session.task.fs
    names = sorted(await fs.list(staging), key=lambda name: name in (".git", "HEAD"))
    if taken := set(names) & set(await fs.list(where)):
        raise GitError(f"'{where}/{min(taken)}' appeared during the clone, and would be overwritten")
    for name in names:
        await fs.rename(f"{staging}/{name}", f"{where}/{name}")
    await fs.rmdir(staging)


async def _restamp(repo: Repository, written: dict[str, Stat]) -> None:
    """The move changed the top files' ctimes, for which `git status` would read them, and so fetch them."""
    index = await repo.index()
    for name, stat in (await repo.task.fs.scan(repo.work.top)).items():
        if name in index.files and name in written and stat.mtime == written[name].mtime:
            index.note(name, stat)
    await index.save()


async def _configure(repo: Repository, settings: dict[str, str]) -> None:
    try:
        await repo.set_config(settings)
    except Refusal as failure:
        raise GitError(
            f"{failure}\nhint: This task may not configure a repository here. Clone into /tmp."
        ) from None


async def _build(repo: Repository, url: str, args: Args, depth: int | None) -> str | None:
    """Gives the source of the files that are only promised, if there are any."""
    name, session = args.get("origin", "origin"), repo.session
    section, quiet, tags = f"remote.{name}", is_quiet(repo.task, args), "no-tags" not in args
    settings = {
        key: value if equals else "true"
        for key, equals, value in (text.partition("=") for text in args.all("config"))
    }
    settings |= {f"{section}.url": url} | ({} if tags else {f"{section}.tagOpt": "--no-tags"})
    await _configure(repo, settings | ({f"{section}.promisor": "false"} if "no-filter" in args else {}))
    transport = await connect(repo, Remote(name, rewritten(repo.config, url)), quiet)
    single, asked = args.switch("single-branch", bool(depth)), args.get("branch")
    wanted = [HEADS + asked, TAGS + asked] if asked else []
    listing = await transport.list_refs(["HEAD", *wanted, *[HEADS] * (not single), *[TAGS] * tags])
    start = _start(listing, asked, name)
    spec = Refspec(HEADS + "*", (HEADS if repo.bare else f"{REMOTES}{name}/") + "*")
    if single and start and start != "HEAD":
        spec = Refspec(start, spec.map(start) or start)
    if not repo.bare:
        await _configure(repo, {f"{section}.fetch": f"+{spec.source}:{spec.destination}"})
    wishes = wishes_for([spec, *[Refspec(TAGS + "*", TAGS + "*")] * (tags and not single)], listing)
    if start:
        wishes = [replace(wish, required=wish.source == start) for wish in wishes]
        wishes.append(
            Wish(start, listing.refs[start], start if start.startswith(TAGS) else None, required=True)
        )
    wishes = await download(repo, transport, wishes, depth, quiet)
    if tags and single and (followed := await followed_tags(repo, listing, wishes)):
        wishes += await download(repo, transport, followed, None, quiet)
    reason = f"clone: from {without_login(url)}"
    for wish in wishes:
        if wish.destination:
            await repo.refs.set(wish.destination, wish.id, reason)
    default = listing.head and spec.map(listing.head)
    if default and not repo.bare and await repo.refs.get(default):
        await repo.refs.set_symbolic(f"{REMOTES}{name}/HEAD", default, reason)
    if not listing.refs:
        await session.warn("warning: You appear to have cloned an empty repository.")
    if is_local(url) and not url.startswith("file://") and not quiet:
        await session.warn("done.")
    commit = await _point_head(repo, args, listing, start, reason)
    if commit is None or repo.bare or "no-checkout" in args:
        return None
    index, directory = await repo.index(), repo.work.top.removesuffix(f"/{UNFINISHED}")
    if isinstance(transport, GitHub):
        files, promised = await transport.promise(index, commit, directory)
    else:
        files, promised = await repo.files_of(commit), None
    await write_files(repo, index, files)
    return promised


def _start(listing: Listing, asked: str | None, remote: str) -> str | None:
    """The remote's ref that is to be checked out."""
    if asked:
        for name in (HEADS + asked, TAGS + asked):
            if name in listing.refs:
                return name
        raise GitError(f"Remote branch {asked} not found in upstream {remote}")
    return listing.head if listing.head in listing.refs else "HEAD" if "HEAD" in listing.refs else None


async def _point_head(
    repo: Repository, args: Args, listing: Listing, start: str | None, reason: str
) -> str | None:
    branch = start or listing.head or await repo.refs.target("HEAD") or ""
    if branch.startswith(HEADS):
        await repo.refs.set_symbolic("HEAD", branch)
        section = f"branch.{short_name(branch)}"
        if not repo.bare:
            await _configure(
                repo, {f"{section}.remote": args.get("origin", "origin"), f"{section}.merge": branch}
            )
    if start is None:
        if listing.refs and not repo.bare:
            await repo.session.warn("warning: remote HEAD refers to nonexistent ref, unable to checkout")
        return None
    commit = (await repo.objects.peel(listing.refs[start]))[1]
    await repo.refs.set("HEAD", commit, reason, follow=branch.startswith(HEADS))
    if not branch.startswith(HEADS) and "quiet" not in args:
        await repo.session.warn(f"Note: switching to '{commit}'.\n\nYou are in 'detached HEAD' state.")
    return commit
