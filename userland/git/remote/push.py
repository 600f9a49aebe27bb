"""git push."""

from collections.abc import Sequence

from userland.git.errors import GitError, Refusal, hint
from userland.git.history import is_ancestor
from userland.git.objects import NULL_ID
from userland.git.refs import HEADS, TAGS, short_name
from userland.git.remote import pushing
from userland.git.remote.addresses import Remote, connect, default_remote, is_quiet, remotes_for
from userland.git.remote.fetch import refspecs_of
from userland.git.remote.fetching import SUMMARY_WIDTH
from userland.git.remote.outgoing import commits_among, outgoing_commits
from userland.git.remote.refspecs import Refspec, candidates
from userland.git.remote.transport import PUSHED, Listing, Transport, Update
from userland.git.repository import Repository
from userland.git.subcommand import Args, Subcommand
from userland.git.tracking import set_upstream, tracking_ref

_OPTIONS = """
    -u, --set-upstream  make each branch follow the one that it is pushed to
    -f, --force  replace the remote's history, even where commits are lost
    --force-with-lease[=REF:ID]  the same, but only if the remote is still as it was last fetched
    -d, --delete  delete the named refs
    --all  push every branch
    --tags  push every tag
    --follow-tags  push the annotated tags of the commits too
    --atomic  move all of the refs or none
    -n, --dry-run  only show what would be done
    --no-verify  skip the pre-push hook
    --porcelain  print for programs, to standard output
    --progress  show progress, even without a terminal
    -q, --quiet  print only failures
    -v, --verbose  list unchanged refs too
"""
_NO_DESTINATION = (
    "No configured push destination.\n"
    "Either specify the URL from the command-line or configure a remote repository using\n\n"
    "    git remote add <name> <url>\n\nand then push using the remote name\n\n    git push <name>\n"
)
_SEE = "See the 'Note about fast-forwards' in 'git push --help' for details."
_ADVICE = {
    "non-fast-forward": "Updates were rejected because the tip of your current branch is behind\n"
    "its remote counterpart. Integrate the remote changes (e.g.\n"
    f"'git pull ...') before pushing again.\n{_SEE}",
    "fetch first": "Updates were rejected because the remote contains work that you do\n"
    "not have locally. This is usually caused by another repository pushing\n"
    "to the same ref. You may want to first integrate the remote changes\n"
    f"(e.g., 'git pull ...') before pushing again.\n{_SEE}",
    "already exists": "Updates were rejected because the tag already exists in the remote.",
}


@Subcommand("push", "[OPTION]... [REMOTE [REFSPEC]...]", _OPTIONS)
async def push(repo: Repository, args: Args) -> int:
    config, branch = repo.config, await repo.branch()
    usual = config.get(f"branch.{branch}.pushremote") or config.get("remote.pushdefault")
    if not (name := next(iter(args.operands), usual or default_remote(config, branch))):
        raise GitError(_NO_DESTINATION)
    status = 0
    for remote in remotes_for(config, name, pushing=True):
        specs, upstream = await _refspecs(repo, args, remote)
        try:
            await _push_to(repo, args, remote, specs, upstream or "set-upstream" in args)
        except Refusal as failure:
            said = f"{failure.label}{failure}\n" if isinstance(failure, pushing.Unsendable) else ""
            advice = f"\n{hint(str(failure))}" if str(failure) and not said else ""
            await repo.session.warn(f"{said}error: failed to push some refs to '{remote.shown}'{advice}")
            status = 1
    return status


async def _refspecs(repo: Repository, args: Args, remote: Remote) -> tuple[list[Refspec], bool]:
    words = args.operands[1:]
    if "delete" in args:
        if not words or any(":" in word for word in words):
            raise GitError(
                "--delete only accepts plain target ref names"
                if words
                else "--delete doesn't make sense without any refs"
            )
        return [Refspec("", spec.source) for spec in refspecs_of(words)], False
    if "all" in args and words:
        raise GitError("--all can't be combined with refspecs")
    specs = refspecs_of(words) + [
        Refspec(prefix + "*") for prefix, key in ((HEADS, "all"), (TAGS, "tags")) if key in args
    ]
    if specs := specs or refspecs_of(repo.config.all(f"remote.{remote.name}.push")):
        return specs, False
    spec, upstream = await pushing.default_refspec(repo, remote)
    return [spec], upstream


async def _patterns(repo: Repository, specs: Sequence[Refspec], tags: bool) -> list[str]:
    """The remote's refs that matter. All branches do, since they tell which commits need not be sent."""
    patterns = [HEADS, *[TAGS] * tags]
    for spec in specs:
        if spec.is_pattern:
            patterns += Refspec(spec.destination or spec.source).patterns()
        elif spec.destination:
            patterns += candidates(spec.destination)
        elif full := await repo.refs.expand("HEAD" if spec.source == "@" else spec.source):
            patterns.append((await repo.refs.follow(full))[0])
    return patterns


async def _push_to(
    repo: Repository, args: Args, remote: Remote, specs: list[Refspec], upstream: bool
) -> None:
    """A `Refusal` means that some ref was not pushed; its text is advice."""
    transport = await connect(repo, remote, is_quiet(repo.task, args))
    tags = "follow-tags" in args or repo.config.flag("push.followtags")
    listing = await transport.list_refs(await _patterns(repo, specs, tags), pushing=True)
    updates = await pushing.updates_for(repo, specs, listing, "force" in args)
    updates += await _followed_tags(repo, updates, listing) if tags else []
    await pushing.set_leases(repo, remote, updates, args.all("force-with-lease"))
    for update in updates:
        await pushing.vet(repo, update)
    if "atomic" in args and any(update.rejection for update in updates):
        for update in [update for update in updates if update.pending]:
            update.rejection = "atomic push failed"
    if pending := [update for update in updates if update.pending]:
        await _send(repo, args, remote, transport, pending, listing)
    await _report(repo, args, remote, updates)
    for update in updates:
        if not update.rejection and "dry-run" not in args:
            await _track(repo, remote, update, upstream, "quiet" in args)
    if reasons := [update.rejection for update in updates if update.rejection and not update.by_remote]:
        raise Refusal(next((advice for reason, advice in _ADVICE.items() if reason in reasons), ""))
    if any(update.rejection for update in updates):
        raise Refusal("")


async def _followed_tags(repo: Repository, updates: list[Update], listing: Listing) -> list[Update]:
    objects, found = repo.objects, []
    tips = await commits_among(objects, (update.new for update in updates))
    for name, id in (await repo.refs.all(TAGS)).items():
        if name not in listing.refs and all(update.name != name for update in updates):
            kind, target = await objects.peel(id)
            if (
                target != id
                and kind == "commit"
                and any([await is_ancestor(objects, target, tip) for tip in tips])
            ):
                found.append(Update(name, name, NULL_ID, id))
    return found


async def _send(
    repo: Repository,
    args: Args,
    remote: Remote,
    transport: Transport,
    updates: list[Update],
    listing: Listing,
) -> None:
    rows = "".join(f"{u.source or '(delete)'} {u.new} {u.name} {u.old}\n" for u in updates)
    if "no-verify" not in args and await repo.hook(
        "pre-push", remote.label, remote.shown, stdin=rows.encode(errors="replace")
    ):
        raise Refusal("")
    if "dry-run" in args:
        return
    commits = await outgoing_commits(
        repo, transport, (update.new for update in updates), listing.refs.values()
    )
    if repo.task.network.supervisor:
        from userland.git.remote.approval import approves_push

        if not await approves_push(repo, remote, updates, commits):
            raise pushing.Unsendable("the push was not approved, so nothing was sent")
    await transport.push(updates, commits, "atomic" in args)


async def _track(repo: Repository, remote: Remote, update: Update, upstream: bool, quiet: bool) -> None:
    tracked = remote.name and tracking_ref(repo, remote.name, update.name)
    if tracked and remote.name != ".":
        await (repo.refs.delete(tracked) if update.deletes else repo.refs.set(tracked, update.new, PUSHED))
    branch = (await repo.refs.follow(update.source))[0]
    if upstream and tracked and branch.startswith(HEADS):
        await set_upstream(repo, short_name(branch), tracked, quiet, needed=False)


async def _outcome(repo: Repository, update: Update) -> tuple[str, str, str]:
    """A flag, a summary and a remark."""
    if update.rejection:
        return "!", "[remote rejected]" if update.by_remote else "[rejected]", update.rejection
    if update.old == update.new:
        return "=", "[up to date]", ""
    if update.deletes:
        return "-", "[deleted]", ""
    if update.old == NULL_ID:
        noun = (
            "branch"
            if update.name.startswith(HEADS)
            else "tag"
            if update.name.startswith(TAGS)
            else "reference"
        )
        return "*", f"[new {noun}]", ""
    ends = await repo.abbreviate(update.old), await repo.abbreviate(update.new)
    return ("+", "...".join(ends), "forced update") if update.forced else (" ", "..".join(ends), "")


async def _report(repo: Repository, args: Args, remote: Remote, updates: list[Update]) -> None:
    session, porcelain, lines = repo.session, "porcelain" in args, []
    failed = any(update.rejection for update in updates)
    for update in sorted(updates, key=lambda update: (bool(update.rejection), update.old != update.new)):
        flag, summary, remark = await _outcome(repo, update)
        remark = remark and f" ({remark})"
        if porcelain:
            lines.append(f"{flag}\t{update.source}:{update.name}\t{summary}{remark}")
        elif flag != "=" or "verbose" in args:
            names = " -> ".join(short_name(name) for name in (update.source, update.name) if name)
            lines.append(f" {flag} {summary:{SUMMARY_WIDTH}} {names}{remark}")
    lines = [f"To {remote.shown}", *lines] if lines else []
    if porcelain:
        session.print("\n".join([*lines, "Done"]))
    elif failed or "quiet" not in args:
        idle = not failed and all(update.old == update.new for update in updates)
        await session.warn("\n".join(lines + ["Everything up-to-date"] * idle))
