"""Plans a push: which refs of the remote are to move where, and which of those moves git refuses."""

from collections.abc import Sequence

from userland.git.errors import GitError, Refusal
from userland.git.objects import NULL_ID
from userland.git.refs import HEADS, TAGS, is_ref_name, short_name
from userland.git.remote.addresses import Remote, default_remote
from userland.git.remote.fetching import advances
from userland.git.remote.refspecs import Refspec, find_in
from userland.git.remote.transport import Listing, Update
from userland.git.repository import Repository
from userland.git.revisions import lookup
from userland.git.tracking import tracking_ref


class Unsendable(Refusal):
    """Ends a push before anything is sent."""


async def default_refspec(repo: Repository, remote: Remote) -> tuple[Refspec, bool]:
    """What a plain `git push` sends, and whether that is to become the upstream."""
    config, branch, name = repo.config, await repo.branch(), remote.label
    mode = config.choice("push.default", "simple")
    if mode not in ("simple", "current", "upstream", "tracking"):
        raise GitError(f'You didn\'t specify any refspecs to push, and push.default is "{mode}".')
    if branch is None:
        raise GitError(
            "You are not currently on a branch.\nTo push the history leading to the current (detached HEAD)\n"
            f"state now, use\n\n    git push {name} HEAD:<name-of-remote-branch>\n"
        )
    own, merge = HEADS + branch, config.get(f"branch.{branch}.merge")
    automatic = not merge and config.flag("push.autosetupremote")
    if automatic or mode == "current" or default_remote(config, branch) != name:
        return Refspec(own, own), automatic
    if not merge:
        raise GitError(
            f"The current branch {branch} has no upstream branch.\n"
            "To push the current branch and set the remote as upstream, use\n\n"
            f"    git push --set-upstream {name} {branch}\n\n"
            "To have this happen automatically for branches without a tracking\n"
            "upstream, see 'push.autoSetupRemote' in 'git help config'.\n"
        )
    if mode == "simple" and merge != own:
        raise GitError(
            "The upstream branch of your current branch does not match\n"
            "the name of your current branch.  To push to the upstream branch\n"
            f"on the remote, use\n\n    git push {name} HEAD:{short_name(merge)}\n\n"
            f"To push to the branch of the same name on the remote, use\n\n    git push {name} HEAD\n"
        )
    return Refspec(own, merge), False


async def updates_for(
    repo: Repository, specs: Sequence[Refspec], listing: Listing, force: bool
) -> list[Update]:
    moves: dict[str, Update] = {}
    for spec in specs:
        if spec.is_pattern:
            local = (await repo.refs.all()).items()
            found = [(name, spec.map(name) or name, id) for name, id in local if spec.matches(name)]
        else:
            found = [await _resolve(repo, spec, listing)]
        for source, name, id in found:
            if not (name.startswith("refs/") and is_ref_name(name)):
                raise GitError(f"invalid refspec '{source}:{name}'")
            if name in moves and moves[name].new != id:
                raise Unsendable(f"dst ref {name} receives from more than one src")
            moves[name] = Update(source, name, listing.refs.get(name, NULL_ID), id, force or spec.force)
    return sorted(
        moves.values(), key=lambda update: (update.old == NULL_ID, update.old != NULL_ID and update.name)
    )


async def _resolve(repo: Repository, spec: Refspec, listing: Listing) -> tuple[str, str, str]:
    """The source, the remote's ref, and the id that it is to hold."""
    source, target = spec.source, spec.destination or ""
    there = find_in(listing.refs, target) if target != "HEAD" else []
    if len(there) > 1:
        raise Unsendable(f"dst refspec {target} matches more than one")
    if not source:
        if not there:
            raise Unsendable(f"unable to delete '{target}': remote ref does not exist")
        return "", there[0], NULL_ID
    named = find_in(await repo.refs.all(), source)
    if len(named) > 1 and named[1].startswith(HEADS):
        raise Unsendable(f"src refspec {source} matches more than one")
    source = named[0] if named else "HEAD" if source == "@" else source
    if not (id := await lookup(repo, source)):
        raise Unsendable(f"src refspec {spec.source} does not match any")
    ref = (await repo.refs.follow(source))[0]
    if there or target.startswith("refs/"):
        return source, there[0] if there else target, id
    if prefix := next((prefix for prefix in (HEADS, TAGS) if ref.startswith(prefix)), None):
        return source, prefix + target if target else ref, id
    raise Unsendable(
        'The destination you provided is not a full refname (i.e.,\nstarting with "refs/").\n'
        f"hint: Did you mean to create a new branch by pushing to\nhint: '{spec.source}:{HEADS}{target or '<name>'}'?"
    )


async def set_leases(
    repo: Repository, remote: Remote, updates: Sequence[Update], leases: Sequence[str]
) -> None:
    """Each of `leases` is `--force-with-lease`'s value: empty, `REF`, or `REF:EXPECTED`."""
    for lease in sorted(leases, key=bool):
        short, colon, expected = lease.partition(":")
        for update in updates:
            if update.force or (short and not find_in([update.name], short)):
                continue
            tracked = remote.name and tracking_ref(repo, remote.name, update.name)
            id = (
                await lookup(repo, expected)
                if expected
                else tracked and not colon and await repo.refs.get(tracked)
            )
            if expected and not id:
                raise Refusal(f"cannot parse expected object name '{expected}'", 129)
            update.lease = id or NULL_ID


async def vet(repo: Repository, update: Update) -> None:
    """Reject what would lose somebody's commits unasked."""
    if update.old == update.new:
        return
    if update.lease not in (None, update.old):
        update.rejection = "stale info"
    if update.rejection or NULL_ID in (update.old, update.new):
        return
    if update.name.startswith(TAGS):
        danger = "already exists"
    elif not await repo.objects.has(update.old):
        danger = "fetch first"
    else:
        danger = "" if await advances(repo, update.old, update.new) else "non-fast-forward"
    if update.force or update.lease:
        update.forced = bool(danger)
    else:
        update.rejection = danger
