"""The long and the short form of a status."""

import re

from userland.git.dates import counted
from userland.git.diff.changes import FileChange
from userland.git.objects import NULL_ID
from userland.git.paths import relative
from userland.git.refs import HEADS, REMOTES, TAGS, short_name
from userland.git.repository import Repository
from userland.git.status import Status, conflict_kind
from userland.git.tracking import standing

_WORDS = {"A": "new file", "D": "deleted", "M": "modified", "R": "renamed", "T": "typechange"}
_GREEN, _RED = "32", "31"


async def detached_label(repo: Repository) -> str:
    """Where a detached HEAD is, by the name that it was checked out under."""
    for entry in await repo.refs.log("HEAD"):
        if move := re.fullmatch(r"checkout: moving from \S+ to (.+)", entry.message):
            ref = await repo.refs.expand(move[1]) or ""
            id = await repo.refs.get(ref)
            same = id and ref != "HEAD" and (await repo.objects.peel(id))[1] == entry.new
            name = ref.removeprefix(TAGS).removeprefix(REMOTES) if same else await repo.abbreviate(entry.new)
            return f"HEAD detached {'at' if entry.new == await repo.head() else 'from'} {name}"
    return ""


async def long_status(
    repo: Repository, status: Status, untracked: bool = True, committing: bool = False
) -> str:
    """Advice goes on lines that start with two spaces and a bracket."""
    lines = await _heading(repo, status)
    lines += await _operation(repo, status)
    if not status.head:
        lines += "", "Initial commit" if committing else "No commits yet", ""
    lines += await _sections(repo, status)
    if not untracked and status.staged:
        lines.append("Untracked files not listed (use -u option to show untracked files)")
    if not status.staged and (status.conflicts or not await repo.directory.has("MERGE_HEAD")):
        lines.append(_verdict(status, untracked))
    if not repo.config.flag("advice.statushints", True):
        lines = [
            re.sub(r" \((?:use|create/copy) .*", "", line) for line in lines if not line.startswith("  (")
        ]
    return "".join(line + "\n" for line in lines)


def _verdict(status: Status, untracked: bool) -> str:
    if status.unstaged or status.conflicts:
        return 'no changes added to commit (use "git add" and/or "git commit -a")'
    if status.untracked:
        return 'nothing added to commit but untracked files present (use "git add" to track)'
    if not status.head:
        return 'nothing to commit (create/copy files and use "git add" to track)'
    return (
        "nothing to commit, working tree clean"
        if untracked
        else "nothing to commit (use -u to show untracked files)"
    )


async def _heading(repo: Repository, status: Status) -> list[str]:
    if status.branch:
        tracking = await standing(repo, status.branch) if status.head else None
        return [f"On branch {status.branch}", *([*tracking.explained().split("\n"), ""] if tracking else [])]
    if onto := (await repo.directory.text("rebase-merge/onto")).strip():
        return [
            f"{repo.session.paint(_RED, 'interactive rebase in progress; onto ')}{await repo.abbreviate(onto)}"
        ]
    return [repo.session.paint(_RED, await detached_label(repo) or "Not currently on any branch.")]


async def _operation(repo: Repository, status: Status) -> list[str]:
    if await repo.directory.has("MERGE_HEAD"):
        if status.conflicts:
            advice = (
                '  (fix conflicts and run "git commit")',
                '  (use "git merge --abort" to abort the merge)',
            )
            return ["You have unmerged paths.", *advice, ""]
        return [
            "All conflicts fixed but you are still merging.",
            '  (use "git commit" to conclude merge)',
            "",
        ]
    if await repo.directory.has("rebase-merge"):
        return await _rebase(repo, status)
    todo = await repo.directory.text("sequencer/todo")
    for name, doing, ref, verb in (
        ("cherry-pick", "cherry-picking", "CHERRY_PICK_HEAD", "pick"),
        ("revert", "reverting", "REVERT_HEAD", "revert"),
    ):
        id = await repo.refs.get(ref)
        if id or todo.startswith(verb):
            resume = f'run "git {name} --continue"'
            step = f"fix conflicts and {resume}" if status.conflicts else f"all conflicts fixed: {resume}"
            return [
                f"You are currently {doing} commit {await repo.abbreviate(id)}."
                if id and not todo
                else f"{name.capitalize()} currently in progress.",
                f"  ({step if id else resume + ' to continue'})",
                f'  (use "git {name} --skip" to skip this patch)',
                f'  (use "git {name} --abort" to cancel the {name} operation)',
                "",
            ]
    return []


async def _steps(repo: Repository, name: str) -> list[str]:
    text = await repo.directory.text(f"rebase-merge/{name}")
    for id in set(re.findall(r"\b[0-9a-f]{40}\b", text)):
        text = text.replace(id, await repo.abbreviate(id))
    return [f"   {line}" for line in text.splitlines() if line.strip() and not line.startswith("#")]


async def _rebase(repo: Repository, status: Status) -> list[str]:
    done, todo = await _steps(repo, "done"), await _steps(repo, "git-rebase-todo")
    lines = [f"Last command{'s' * (len(done) > 1)} done ({counted(len(done), 'command')} done):", *done[-2:]]
    lines = lines if done else ["No commands done."]
    lines += ["  (see more in file .git/rebase-merge/done)"] * (len(done) > 2)
    if todo:
        lines += (
            f"Next command{'s' * (len(todo) > 1)} to do ({counted(len(todo), 'remaining command')}):",
            *todo[:2],
        )
    lines.append('  (use "git rebase --edit-todo" to view and edit)' if todo else "No commands remaining.")
    branch, onto = [
        (await repo.directory.text(f"rebase-merge/{name}")).strip() for name in ("head-name", "onto")
    ]
    what = (
        f" branch '{short_name(branch)}' on '{await repo.abbreviate(onto)}'"
        if branch.startswith(HEADS)
        else ""
    )
    if status.conflicts:
        advice = [
            'fix conflicts and then run "git rebase --continue"',
            'use "git rebase --skip" to skip this patch',
            'use "git rebase --abort" to check out the original branch',
        ]
    elif await repo.directory.has("MERGE_MSG"):
        advice = ['all conflicts fixed: run "git rebase --continue"']
    else:
        return [
            *lines,
            f"You are currently editing a commit while rebasing{what}.",
            '  (use "git commit --amend" to amend the current commit)',
            '  (use "git rebase --continue" once you are satisfied with your changes)',
            "",
        ]
    return [*lines, f"You are currently rebasing{what}.", *(f"  ({line})" for line in advice), ""]


async def _sections(repo: Repository, status: Status) -> list[str]:
    def row(change: FileChange) -> str:
        names = " -> ".join(repo.shown(path) for path in (change.source, change.path) if path)
        moved = change.status == "M" and change.is_submodule and change in status.unstaged
        return f"{_WORDS[change.status] + ':':12}{names}{' (new commits)' if moved else ''}"

    concluding = await repo.directory.has("MERGE_HEAD") or await repo.directory.has("CHERRY_PICK_HEAD")
    unstage = (
        []
        if concluding
        else [f'"git {"restore --staged" if status.head else "rm --cached"} <file>..." to unstage']
    )
    kinds = {path: conflict_kind(stages) for path, stages in status.conflicts.items()}
    codes = {code for code, _ in kinds.values()}
    resolve = '"git add/rm <file>..." as appropriate' if codes & {"UD", "DU", "DD"} else '"git add <file>..."'
    add = "add/rm" if any(change.status == "D" for change in status.unstaged) else "add"
    update = [
        f'"git {add} <file>..." to update what will be committed',
        '"git restore <file>..." to discard changes in working directory',
    ]
    include = '"git add{} <file>..." to include in what will be committed'
    lines: list[str] = []
    for title, advice, colour, rows in (
        ("Changes to be committed", unstage, _GREEN, list(map(row, status.staged))),
        (
            "Unmerged paths",
            [*unstage, f"{resolve} to mark resolution"],
            _RED,
            [f"{words + ':':17}{repo.shown(path)}" for path, (_, words) in kinds.items()],
        ),
        ("Changes not staged for commit", update, _RED, list(map(row, status.unstaged))),
        ("Untracked files", [include.format("")], _RED, list(map(repo.shown, status.untracked))),
        ("Ignored files", [include.format(" -f")], _RED, list(map(repo.shown, status.ignored))),
    ):
        if rows:
            lines += f"{title}:", *(f"  (use {line})" for line in advice)
            lines += *("\t" + repo.session.paint(colour, text) for text in rows), ""
    return lines


async def branch_line(repo: Repository, status: Status) -> str:
    paint = repo.session.paint
    if not status.branch:
        return f"## {paint(_RED, 'HEAD (no branch)')}"
    line = f"## {'' if status.head else 'No commits yet on '}{paint(_GREEN, status.branch)}"
    if tracking := await standing(repo, status.branch):
        line += f"...{paint(_RED, tracking.upstream)}" + (f" [{tracking}]" if str(tracking) else "")
    return line


def short_status(repo: Repository, status: Status, prefix: str, nul: bool) -> list[str]:
    def name(path: str) -> str:
        shown = path if nul else repo.quote(relative(path, prefix))
        return f'"{shown}"' if " " in shown and shown[0] != '"' and not nul else shown

    paint, sources = (
        repo.session.paint,
        {change.path: change.source for change in status.staged if change.source},
    )
    lines = []
    for path, code in status.codes().items():
        names = name(path)
        if path in sources:
            names = f"{path}\0{sources[path]}" if nul else f"{name(sources[path])} -> {names}"
        letters = (
            paint(colour, letter.strip()) or " " for colour, letter in zip((_GREEN, _RED), code, strict=True)
        )
        lines.append(f"{paint(_RED, code) if path in status.conflicts else ''.join(letters)} {names}")
    others = ("??", status.untracked), ("!!", status.ignored)
    return lines + [f"{paint(_RED, code)} {name(path)}" for code, paths in others for path in paths]


async def second_porcelain(repo: Repository, status: Status, with_branch: bool, nul: bool) -> list[str]:
    """`--porcelain=v2`."""
    lines: list[str] = []
    name = str if nul else repo.shown
    if with_branch:
        lines += (
            f"# branch.oid {status.head or '(initial)'}",
            f"# branch.head {status.branch or '(detached)'}",
        )
        if tracking := await standing(repo, status.branch):
            lines.append(f"# branch.upstream {tracking.upstream}")
            lines += [] if tracking.gone else [f"# branch.ab +{tracking.ahead} -{tracking.behind}"]
    staged, unstaged = ({change.path: change for change in side} for side in (status.staged, status.unstaged))
    for path, code in sorted(status.codes().items(), key=lambda pair: pair[0] in status.conflicts):
        kind, end = "1", name(path)
        if path in status.conflicts:
            stat, ours = await repo.work.stat(path), status.conflicts[path][1]
            kind, sides = "u", [*status.conflicts[path], stat and await repo.work.entry(path, stat, ours)]
        else:
            cached = staged[path].new if path in staged else unstaged[path].old
            sides = [
                staged[path].old if path in staged else cached,
                cached,
                unstaged[path].new if path in unstaged else cached,
            ]
            if path in staged and staged[path].source:
                kind, end = (
                    "2",
                    f"R{staged[path].similarity} {end}{chr(0 if nul else 9)}{name(staged[path].source)}",
                )
        modes, ids = (
            [f"{side.mode if side else 0:06o}" for side in sides],
            [side.id if side else NULL_ID for side in sides],
        )
        nested = f"S{'C' if code[1] == 'M' else '.'}.." if "160000" in modes else "N..."
        lines.append(" ".join([kind, code.replace(" ", "."), nested, *modes, *ids[:-1], end]))
    others = ("?", status.untracked), ("!", status.ignored)
    return lines + [f"{code} {name(path)}" for code, paths in others for path in paths]
