"""git branch."""

from userland.git.branches import check_new_branch, create_branch
from userland.git.diff.options import COLOUR_OPTIONS
from userland.git.errors import GitError, Refusal
from userland.git.history import is_ancestor
from userland.git.ref_listing import FILTERS, LISTING_OPTIONS, default_to_head, format_ref, select_refs
from userland.git.refs import HEADS, REMOTES, LogEntry, short_name
from userland.git.repository import Repository
from userland.git.revisions import expand_previous, full_ref_name, lookup
from userland.git.status_text import detached_label
from userland.git.subcommand import Args, Subcommand
from userland.git.tracking import set_upstream, standing, upstream_of
from userland.glob import fnmatch

_OPTIONS = f"""
    -l, --list  list the branches, or those that match the patterns
    -a, --all  list remote branches too
    -r, --remotes  list or delete remote branches
    -v, --verbose  show each branch's commit; twice, its upstream too
    --show-current  print the current branch's name
    -d, --delete  delete merged branches
    -D  delete branches, merged or not
    -m, --move  rename a branch
    -M  the same, replacing any of that name
    -c, --copy  copy a branch
    -C  the same, replacing any of that name
    -f, --force  reset, replace or delete without complaint
    -t, --track  make the new branch track its starting point
    --no-track  do not
    -u, --set-upstream-to=UPSTREAM  make a branch track UPSTREAM
    --unset-upstream  make it track nothing
    -q, --quiet  print less{LISTING_OPTIONS}{COLOUR_OPTIONS}"""


@Subcommand("branch", "[OPTION]... [NAME [START]]", _OPTIONS, prepare=default_to_head)
async def branch(repo: Repository, args: Args) -> int:
    current, force = await repo.branch(), bool(args.last_of("force", "D", "M", "C"))
    names = [await expand_previous(repo, word) for word in args.operands]
    if "show-current" in args:
        repo.session.print(current or "", "\n" * bool(current))
    elif args.last_of("delete", "D"):
        if not names:
            raise GitError("branch name required")
        return max([await _delete(repo, args, name, force) for name in names])
    elif how := args.last_of("move", "M", "copy", "C"):
        if len(args.expect(1, 2)) == 1 and current is None:
            raise GitError("cannot rename the current branch while not on any.")
        await _rename(repo, *[current or "", *names][-2:], force=force, keep=how in ("copy", "C"))
    elif args.last_of("set-upstream-to", "unset-upstream"):
        await _change_upstream(repo, args, (args.expect(0, 1) or [current or "HEAD"])[0])
    elif not names or args.last_of("list", "all", "remotes", *FILTERS):
        await _list(repo, args)
    else:
        name, start = [*args.expect(1, 2)[:1], *names[1:], current or "HEAD"][:2]
        await check_new_branch(repo, name, force)
        if name == current and await repo.head():
            raise GitError(f"cannot force update the branch '{name}' checked out at '{repo.top}'")
        if not (id := await lookup(repo, start, "commit")):
            raise GitError(f"not a valid object name: '{start}'")
        track = args.switch("track") if args.last_of("track", "no-track") else None
        await create_branch(repo, name, id, start, track, "quiet" in args)
    return 0


async def _move_settings(repo: Repository, old: str, new: str | None, keep: bool = False) -> None:
    """The branch has changed already, so a task that may not write the configuration just gets a warning."""
    if old not in repo.config.subsections("branch"):
        return
    file = await repo.config_file()
    if keep:
        for setting in file.settings("local"):
            if setting.key.rpartition(".")[0] == f"branch.{old}":
                file.add(f"branch.{new}.{setting.key.rpartition('.')[2]}", setting.value or "")
    else:
        file.move_section(f"branch.{old}", new and f"branch.{new}")
    try:
        await repo.save_config(file)
    except Refusal as failure:
        await repo.session.warn(f"warning: {failure}")


async def _delete(repo: Repository, args: Args, name: str, force: bool) -> int:
    remote = "remotes" in args
    what, ref = "remote-tracking branch" if remote else "branch", (REMOTES if remote else HEADS) + name
    id, problem = await repo.refs.get(ref), ""
    if ref == await repo.refs.target("HEAD") and not repo.bare:
        problem = f"Cannot delete branch '{name}' checked out at '{repo.top}'"
    elif not id:
        problem = f"{what} '{name}' not found."
    elif not (force or remote):
        into = await repo.refs.get(upstream_of(repo, name) or "HEAD") or await repo.head()
        if not (into and await is_ancestor(repo.objects, id, into)):
            problem = f"The branch '{name}' is not fully merged.\n"
            problem += f"If you are sure you want to delete it, run 'git branch -D {name}'."
    if problem or not id:
        await repo.session.warn(f"error: {problem}")
        return 1
    await repo.refs.delete(ref)
    if not remote:
        await _move_settings(repo, name, None)
    if "quiet" not in args:
        repo.session.print(f"Deleted {what} {name} (was {await repo.abbreviate(id)}).")
    return 0


async def _rename(repo: Repository, old: str, new: str, *, force: bool, keep: bool) -> None:
    refs, current = repo.refs, await repo.branch()
    id, log = await refs.get(HEADS + old), await refs.log(HEADS + old)
    if not id and old != current:
        raise GitError(f"No branch named '{old}'.")
    if old == new:
        return
    if new == current and await repo.head():
        raise GitError(f"cannot force update the branch '{new}' checked out at '{repo.top}'")
    # A name that is inside the old one, or the reverse, is free only once the old one has gone.
    nested = not keep and (new.startswith(old + "/") or old.startswith(new + "/"))
    if nested:
        await refs.delete(HEADS + old)
    try:
        await check_new_branch(repo, new, force)
    except GitError:
        if nested and id:
            await refs.set(HEADS + old, id)
            await refs.replace_log(HEADS + old, log)
        raise
    reason = f"Branch: {'copied' if keep else 'renamed'} {HEADS}{old} to {HEADS}{new}"
    if id:
        await refs.set(HEADS + new, id)
        await refs.replace_log(HEADS + new, [LogEntry(id, id, repo.signature(), reason), *log])
    if old == current and not keep:
        await refs.set_symbolic("HEAD", HEADS + new, reason)
    if not (keep or nested):
        await refs.delete(HEADS + old)
    await _move_settings(repo, old, new, keep)


async def _change_upstream(repo: Repository, args: Args, name: str) -> None:
    if not await repo.refs.get(HEADS + name):
        raise GitError(f"branch '{name}' does not exist")
    if (upstream := args.get("set-upstream-to")) is not None:
        if not (ref := await full_ref_name(repo, upstream)):
            raise GitError(f"the requested upstream branch '{upstream}' does not exist")
        await set_upstream(repo, name, ref, "quiet" in args)
    elif f"branch.{name}.merge" not in repo.config:
        raise GitError(f"Branch '{name}' has no upstream information")
    else:
        file = await repo.config_file()
        file.unset(f"branch.{name}.remote")
        file.unset(f"branch.{name}.merge")
        await repo.save_config(file)


async def _list(repo: Repository, args: Args) -> None:
    session, current, head = repo.session, await repo.refs.target("HEAD") or "HEAD", await repo.head()
    local = "remotes" not in args or "all" in args
    refs = {"HEAD": head} if local and head and current == "HEAD" and not args.operands else {}
    refs |= await repo.refs.all(HEADS) if local else {}
    refs |= await repo.refs.all(REMOTES) if args.last_of("remotes", "all") else {}

    def wanted(ref: str) -> bool:
        return any(fnmatch(short_name(ref), pattern) for pattern in args.operands or ["*"])

    refs = await select_refs(repo, args, refs, wanted, repo.config.get("branch.sort"))
    labels = {ref: ref[5:] if local and ref.startswith(REMOTES) else short_name(ref) for ref in refs}
    if "HEAD" in labels:
        rebased = short_name((await repo.directory.text("rebase-merge/head-name")).strip())
        labels["HEAD"] = (
            f"(no branch, rebasing {rebased})"
            if rebased
            else f"({await detached_label(repo) or 'no branch'})"
        )
    verbosity = len(args.all("verbose"))
    width = max(map(len, labels.values()), default=0) if verbosity else 0
    await session.start_pager(repo.config, "branch")
    for ref, id in refs.items():
        colour = "32" if ref == current else "31" if ref.startswith(REMOTES) else ""
        line = ("* " if ref == current else "  ") + session.paint(colour, labels[ref].ljust(width))
        if template := args.get("format"):
            line = await format_ref(repo, template, ref, id)
        elif ref != "HEAD" and (target := await repo.refs.target(ref)):
            line += f" -> {short_name(target)}"
        elif verbosity:
            tracking = await standing(repo, ref.removeprefix(HEADS))
            notes = (
                [session.paint("34", tracking.upstream) * (verbosity > 1), str(tracking)] if tracking else []
            )
            note = f"[{': '.join(filter(None, notes))}] " if any(notes) else ""
            line += f" {await repo.abbreviate(id)} {note}{(await repo.objects.commit(id)).subject}"
        session.print(line)
