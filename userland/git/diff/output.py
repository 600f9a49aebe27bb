"""From two sets of files to the text that the options ask for."""

from collections.abc import Collection

from kernel.text import decode, encode
from userland.diff.hunks import DELETE, INSERT
from userland.git.diff import stat
from userland.git.diff.changes import FileChange, compare, configured_similarity, contents, prefetch
from userland.git.diff.content import compare_contents
from userland.git.diff.options import DiffOptions
from userland.git.diff.patch import format_patch, whitespace_errors
from userland.git.objects import NULL_ID, Files
from userland.git.repository import Repository
from userland.git.revisions import matcher
from userland.git.trees import differing_files

_COUNTING = {"stat", "numstat", "shortstat"}


async def select_changes(
    repo: Repository, old: Files, new: Files, options: DiffOptions, unmerged: Collection[str] = ()
) -> list[FileChange]:
    """The changes that pass the options' filters."""
    if options.reverse:
        old, new = new, old
    if directory := options.directory:
        old, new = (
            {p[len(directory) :]: e for p, e in side.items() if p.startswith(directory)}
            for side in (old, new)
        )
    changes = await compare(repo, old, new, options.similarity)
    if options.ignore_submodules:
        changes = [change for change in changes if not change.is_submodule]
    if unmerged:
        changes = sorted(
            [*(FileChange(path, None, None) for path in unmerged), *changes], key=lambda c: encode(c.path)
        )
    if wanted := "".join(filter(str.isupper, options.statuses)):
        changes = [change for change in changes if change.status in wanted]
    changes = [change for change in changes if change.status.lower() not in options.statuses]
    if options.pickaxe is not None or options.grep is not None:
        await prefetch(repo, changes)
        changes = [change for change in changes if await _picked(repo, change, options)]
    return changes


async def _picked(repo: Repository, change: FileChange, options: DiffOptions) -> bool:
    if options.pickaxe is not None:
        needle = encode(options.pickaxe)
        return (await contents(repo, change.old)).count(needle) != (await contents(repo, change.new)).count(
            needle
        )
    compared, matches = await compare_contents(repo, change, options), matcher(options.grep or "")
    return any(
        matches(decode(line).removesuffix("\n")) for sign in (DELETE, INSERT) for line in compared.lines(sign)
    )


async def render(
    repo: Repository, changes: list[FileChange], options: DiffOptions, unstaged: Collection[str] = ()
) -> bytes:
    """Everything that the options' formats show. `--raw` gives no id for the `unstaged` paths."""
    formats = options.formats
    listing = "".join([await _listed(repo, change, options, change.path in unstaged) for change in changes])
    rows: list[stat.Tally] = []
    patches: list[bytes] = []
    if formats & {"patch", "check", *_COUNTING}:
        await prefetch(repo, changes)
        for change in changes:
            compared = await compare_contents(repo, change, options)
            ignored = change.status == "M" and compared.old_data != compared.new_data and not compared.hunks
            if compared.binary or not ignored:
                rows.append(stat.tally(compared))
            if "check" in formats:
                patches += whitespace_errors(compared)
            elif "patch" in formats:
                patches.append(await format_patch(repo, compared, options))
    if "numstat" in formats:
        listing += "".join([stat.numstat(repo, row, options.nul) for row in rows])
    if rows and "stat" in formats:
        listing += stat.histogram(repo, rows, options.width or repo.session.columns - options.margin)
    if rows and formats & {"stat", "shortstat"}:
        listing += stat.totals(rows)
    if "summary" in formats:
        listing += "".join([stat.summary(repo, change) for change in changes])
    gap = ("\0" if options.nul else "\n") if listing and "patch" in formats else ""
    return encode(listing + gap) + b"".join(patches)


async def _listed(repo: Repository, change: FileChange, options: DiffOptions, unstaged: bool) -> str:
    formats = options.formats
    if formats.isdisjoint(("raw", "name-only", "name-status")):
        return ""
    fields = [change.source, change.path] if change.source and "name-only" not in formats else [change.path]
    fields = fields if options.nul else [repo.quote(path) for path in fields]
    status = change.status + (f"{change.similarity:03}" if change.source else "")
    if "raw" in formats:
        old, new = change.old or (0, NULL_ID), change.new or (0, NULL_ID)
        ids = [await repo.abbreviate(id, options.abbrev) for id in (old[1], NULL_ID if unstaged else new[1])]
        status = f":{old[0]:06o} {new[0]:06o} {ids[0]} {ids[1]} {status}"
    fields = fields if "name-only" in formats else [status, *fields]
    return "\0".join([*fields, ""]) if options.nul else "\t".join(fields) + "\n"


async def print_changes(repo: Repository, old_tree: str, new_tree: str, *formats: str) -> None:
    """What changed between two trees, as `git commit` and `git merge` report it."""
    options = DiffOptions(set(formats), similarity=configured_similarity(repo))
    changes = await select_changes(repo, *await differing_files(repo.objects, old_tree, new_tree), options)
    repo.session.write(await render(repo, changes, options))
