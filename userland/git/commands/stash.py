"""git stash."""

import re

from userland.git import stash as stashes
from userland.git.checkout import WouldOverwrite, reset_files, write_files
from userland.git.diff.options import DIFF_OPTIONS, diff_options
from userland.git.diff.output import render, select_changes
from userland.git.errors import GitError, Refusal, Stop
from userland.git.index import Index
from userland.git.main import run_subcommand
from userland.git.objects import Files
from userland.git.pathspec import Pathspec
from userland.git.repository import Repository, open_repository
from userland.git.revisions import lookup
from userland.git.session import Session
from userland.git.staging import read_untracked, require_matches
from userland.git.subcommand import Args, Subcommand
from userland.git.survey import survey
from userland.git.trees import differing_paths

_QUIET = "-q, --quiet  print nothing\n"
_INDEX = "--index  restore what was staged too\n"
_PUSH_OPTIONS = f"""{_QUIET}
    -m, --message=MESSAGE  describe the stash
    -u, --include-untracked  stash untracked files too
    -a, --all  stash untracked and ignored files too
    -k, --keep-index  leave what is staged in place
    -S, --staged  stash only what is staged
"""
_USAGE = "[push] [OPTION]... [-- PATH...]\nlist | show | pop | apply | drop | clear | branch | save | create | store"


async def stash(session: Session, words: list[str]) -> int:
    if not words or words[0].startswith("-"):
        return await _push(session, words)
    if words[0] == "list":
        if not await (await open_repository(session)).refs.get(stashes.REF):
            return 0
        return await run_subcommand(
            session, ["log", "--format=%gd: %gs", "-g", "--first-parent", *words[1:], "stash"]
        )
    actions = {
        "push": _push, "save": _save, "show": _show, "pop": _pop, "apply": _apply, "drop": _drop, "clear": _clear,
        "branch": _branch, "create": _create, "store": _store,
    }  # fmt: skip
    if words[0] not in actions:
        raise GitError(
            f"subcommand wasn't specified; 'push' can't be assumed due to unexpected token '{words[0]}'"
        )
    return await actions[words[0]](session, words[1:])


@Subcommand("stash", _USAGE, _PUSH_OPTIONS)
async def _push(repo: Repository, args: Args) -> int:
    return await _set_aside(repo, args, args.get("message", ""), repo.pathspec(args.operands))


@Subcommand("stash save", "[OPTION]... [MESSAGE]", _PUSH_OPTIONS)
async def _save(repo: Repository, args: Args) -> int:
    return await _set_aside(repo, args, " ".join(args.operands) or args.get("message", ""), repo.pathspec([]))


async def _set_aside(repo: Repository, args: Args, message: str, pathspec: Pathspec) -> int:
    index, untracked = await repo.index(), Files()
    if args.last_of("include-untracked", "all"):
        found = await survey(repo, index, pathspec, untracked=True, enter_ignored="all" in args)
        paths = found.untracked + (found.ignored if "all" in args else [])
        untracked = await read_untracked(repo, found, (path for path in paths if not path.endswith("/")))
    else:
        require_matches(pathspec, index.paths())
    id = await stashes.create_stash(repo, index, message, pathspec, untracked, "staged" in args)
    text = (await repo.objects.commit(id)).message if id else ""
    if id:
        await repo.refs.set(stashes.REF, id, text)
    if "quiet" not in args:
        repo.session.print(
            f"Saved working directory and index state {text}" if id else "No local changes to save"
        )
    if id and "staged" in args:
        await stashes.remove_staged(repo, index)
    elif id:
        await write_files(repo, index, dict.fromkeys(untracked), stage=False)
        await _revert(repo, index, pathspec, "keep-index" in args)
    return 0


async def _revert(repo: Repository, index: Index, pathspec: Pathspec, keep_index: bool) -> None:
    head = await repo.head()
    target = dict(index.staged()) if keep_index else await repo.files_of(head)
    if pathspec:
        stale = differing_paths(index.files, target) | (await survey(repo, index, pathspec)).changed.keys()
        await write_files(repo, index, {path: target.get(path) for path in pathspec.select(stale)})
    elif head:
        await reset_files(repo, index, target)
        await repo.refs.set("ORIG_HEAD", head)
        await repo.refs.set("HEAD", head, "reset: moving to HEAD")


async def _find(repo: Repository, operands: list[str]) -> tuple[str, str, int | None]:
    """A stash's name, its id, and its place in the list if it was named by that."""
    if not operands and not await repo.refs.get(stashes.REF):
        raise Stop("No stash entries found.")
    name = operands[0] if operands else "0"
    name = f"{stashes.REF}@{{{name}}}" if re.fullmatch("[0-9]{1,6}", name) else name
    if not (id := await lookup(repo, name, "commit")):
        raise Refusal(f"{name} is not a valid reference")
    if len((await repo.objects.commit(id)).parents) < 2:
        raise GitError(f"'{name}' is not a stash-like commit")
    listed = re.fullmatch(r"(?:refs/)?stash(?:@\{([0-9]+)\})?", name)
    return name, id, int(listed[1] or 0) if listed else None


@Subcommand(
    "stash show",
    "[OPTION]... [STASH]",
    DIFF_OPTIONS.replace("-u, ", "") + "-u, --include-untracked  show those files too",
    paged=True,
)
async def _show(repo: Repository, args: Args) -> int:
    id = (await _find(repo, args.expect(0, 1)))[1]
    parents, files, options = (
        (await repo.objects.commit(id)).parents,
        await repo.files_of(id),
        diff_options(repo, args, "stat"),
    )
    if parents[2:] and "include-untracked" in args:
        files |= await repo.files_of(parents[2])
    repo.session.write(
        await render(
            repo, await select_changes(repo, await repo.files_of(parents[0]), files, options), options
        )
    )
    return 0


async def _restore(repo: Repository, id: str, with_index: bool, quiet: bool) -> bool:
    try:
        clean = await stashes.apply_stash(repo, id, with_index, quiet)
    except WouldOverwrite as failure:
        await repo.session.warn(f"error: {failure}")
        clean = False
    if not quiet:
        await run_subcommand(repo.session, ["status"])
    return clean


async def _forget(repo: Repository, name: str, id: str, number: int | None, quiet: bool) -> int:
    if number is None:
        raise Refusal(f"'{name}' is not a stash reference")
    await stashes.drop_stash(repo, number)
    if not quiet:
        repo.session.print(f"Dropped {name} ({id})")
    return 0


@Subcommand("stash apply", "[OPTION]... [STASH]", _QUIET + _INDEX)
async def _apply(repo: Repository, args: Args) -> int:
    return int(
        not await _restore(repo, (await _find(repo, args.expect(0, 1)))[1], "index" in args, "quiet" in args)
    )


@Subcommand("stash pop", "[OPTION]... [STASH]", _QUIET + _INDEX)
async def _pop(repo: Repository, args: Args) -> int:
    name, id, number = await _find(repo, args.expect(0, 1))
    if number is not None and not await _restore(repo, id, "index" in args, "quiet" in args):
        repo.session.print("The stash entry is kept in case you need it again.")
        return 1
    return await _forget(repo, name, id, number, "quiet" in args)


@Subcommand("stash drop", "[OPTION]... [STASH]", _QUIET)
async def _drop(repo: Repository, args: Args) -> int:
    return await _forget(repo, *await _find(repo, args.expect(0, 1)), "quiet" in args)


@Subcommand("stash clear", " ")
async def _clear(repo: Repository, args: Args) -> int:
    args.expect(0, 0)
    await repo.refs.delete(stashes.REF)
    return 0


@Subcommand("stash branch", "BRANCH [STASH]")
async def _branch(repo: Repository, args: Args) -> int:
    name, id, number = await _find(repo, args.expect(1, 2)[1:])
    await run_subcommand(repo.session, ["checkout", "-b", args.operands[0], f"{id}^"])
    if not await _restore(repo, id, True, False):
        return 1
    return 0 if number is None else await _forget(repo, name, id, number, False)


@Subcommand("stash create", "[MESSAGE]")
async def _create(repo: Repository, args: Args) -> int:
    if id := await stashes.create_stash(repo, await repo.index(), " ".join(args.operands)):
        repo.session.print(id)
    return 0


@Subcommand("stash store", "[OPTION]... COMMIT", _QUIET + "-m, --message=MESSAGE  describe the stash")
async def _store(repo: Repository, args: Args) -> int:
    id = (await _find(repo, args.expect(1, 1)))[1]
    await repo.refs.set(stashes.REF, id, args.get("message", 'Created via "git stash store".'))
    return 0
