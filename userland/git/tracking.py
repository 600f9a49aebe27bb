"""Which remote branch a local one follows, and how the two stand."""

from dataclasses import dataclass

from userland.git.dates import counted
from userland.git.errors import GitError, Refusal
from userland.git.history import ahead_behind
from userland.git.refs import HEADS, short_name
from userland.git.repository import Repository


@dataclass(frozen=True, slots=True)
class Standing:
    upstream: str
    """Its short name."""
    gone: bool = False
    ahead: int = 0
    behind: int = 0

    def __str__(self) -> str:
        counts = [
            f"{word} {count}" for word, count in (("ahead", self.ahead), ("behind", self.behind)) if count
        ]
        return "gone" if self.gone else ", ".join(counts)

    def explained(self) -> str:
        name, ahead, behind = f"'{self.upstream}'", self.ahead, self.behind
        if self.gone:
            advice = '(use "git branch --unset-upstream" to fixup)'
            return f"Your branch is based on {name}, but the upstream is gone.\n  {advice}"
        if ahead and behind:
            return (
                f"Your branch and {name} have diverged,\n"
                f"and have {ahead} and {behind} different commits each, respectively.\n"
                '  (use "git pull" to merge the remote branch into yours)'
            )
        if ahead:
            advice = '(use "git push" to publish your local commits)'
            return f"Your branch is ahead of {name} by {counted(ahead, 'commit')}.\n  {advice}"
        if behind:
            return (
                f"Your branch is behind {name} by {counted(behind, 'commit')}, and can be fast-forwarded.\n"
                '  (use "git pull" to update your local branch)'
            )
        return f"Your branch is up to date with {name}."


def map_ref(name: str, source: str, destination: str) -> str | None:
    """Where the two sides of a refspec take `name`, if it matches the first."""
    before, star, after = source.partition("*")
    if not star:
        return destination if name == source else None
    if name.startswith(before) and name[len(before) :].endswith(after):
        return destination.replace("*", name[len(before) : len(name) - len(after)])
    return None


def _fetch_specs(repo: Repository, remote: str) -> list[tuple[str, str]]:
    return [spec.lstrip("+").partition(":")[::2] for spec in repo.config.all(f"remote.{remote}.fetch")]


def tracking_ref(repo: Repository, remote: str, name: str) -> str | None:
    """The local ref that stands for the ref `name` of a remote."""
    if remote == ".":
        return name
    return next(filter(None, (map_ref(name, *spec) for spec in _fetch_specs(repo, remote))), None)


def upstream_of(repo: Repository, branch: str) -> str | None:
    """The full name of the local ref that a branch follows."""
    remote, merge = (repo.config.get(f"branch.{branch}.{name}") for name in ("remote", "merge"))
    return tracking_ref(repo, remote, merge) if remote and merge else None


def origin_of(repo: Repository, ref: str) -> tuple[str, str] | None:
    """The remote that a ref is fetched from, and its name there. For a local branch the remote is a dot."""
    for remote in repo.config.subsections("remote"):
        for source, destination in _fetch_specs(repo, remote):
            if name := map_ref(ref, destination, source):
                return remote, name
    return (".", ref) if ref.startswith(HEADS) else None


async def set_upstream(
    repo: Repository, branch: str, ref: str, quiet: bool = False, needed: bool = True
) -> None:
    """Unless it is `needed`, a task that may not write the configuration just gets a warning."""
    if (origin := origin_of(repo, ref)) is None:
        raise GitError(
            f"cannot set up tracking information; starting point '{short_name(ref)}' is not a branch"
        )
    try:
        await repo.set_config({f"branch.{branch}.remote": origin[0], f"branch.{branch}.merge": origin[1]})
    except Refusal as failure:
        if needed:
            raise
        await repo.session.warn(f"warning: '{branch}' will not track '{short_name(ref)}': {failure}")
    else:
        if not quiet:
            repo.session.print(f"branch '{branch}' set up to track '{short_name(ref)}'.")


async def standing(repo: Repository, branch: str | None) -> Standing | None:
    upstream = branch and upstream_of(repo, branch)
    if not (branch and upstream):
        return None
    ours, theirs = await repo.refs.get(HEADS + branch), await repo.refs.get(upstream)
    if not (ours and theirs):
        return Standing(short_name(upstream), gone=True)
    return Standing(short_name(upstream), False, *await ahead_behind(repo.objects, ours, theirs))
