"""Tools for searching the project and for its git repository. Each runs the command that a person would."""

import re
from shlex import join

from agent.programs import output_of
from agent.tools import Context, Parameter, ToolError, ToolResult, tool
from agent.tools.commands import MAX_TIMEOUT, run_script

_conflict_marker = re.compile(rb"^(<{7}|>{7}) ", re.MULTILINE).search


async def _git(context: Context, *arguments: str) -> str:
    status, output = await output_of(context.desk.task, ["/usr/bin/git", *arguments])
    if status:
        raise ToolError(output.strip() or f"git {arguments[0]} failed.")
    return output


async def _differing(context: Context, *options: str) -> list[str]:
    """The absolute paths that `git diff` names."""
    top = (await _git(context, "rev-parse", "--show-toplevel")).rstrip("\n")
    names = await _git(context, "diff", "--name-only", "--no-renames", "-z", *options)
    return [f"{top}/{name}" for name in dict.fromkeys(names.split("\0")) if name]


async def _unresolved(context: Context) -> str:
    """A sentence about the files in conflict that still have its markers, if there are any."""
    fs, marked = context.desk.task.fs, []
    for path in await _differing(context, "--diff-filter=U"):
        stat = await fs.try_stat(path)
        if stat and stat.is_file and _conflict_marker(await fs.read_file(path)):
            marked.append(path)
    return f"Resolve the conflicts in: {', '.join(marked)}" if marked else ""


async def _hidden_changes(context: Context) -> list[str]:
    """Tracked files that the user has put new secrets in. They are masked, so git takes them for deleted."""
    return [
        path for path in await _differing(context, "--diff-filter=D") if path in context.desk.masked_paths
    ]


async def _is_rebasing(context: Context) -> bool:
    directory = (await _git(context, "rev-parse", "--absolute-git-dir")).rstrip("\n")
    return await context.desk.task.fs.try_stat(f"{directory}/rebase-merge") is not None


async def _has_remote(context: Context) -> bool:
    return bool((await _git(context, "remote")).strip())


@tool(
    "Search the contents of files with a regular expression, skipping what .gitignore names.",
    Parameter("pattern", str, "A regular expression, as ripgrep takes it."),
    Parameter("path", str, "A file or directory; by default, the whole project.", required=False),
    Parameter("glob", str, "Only files that match this, such as *.py.", required=False),
    Parameter("ignore_case", bool, "Match either case.", required=False),
)
async def search(
    context: Context, pattern: str, path: str = "", glob: str = "", ignore_case: bool = False
) -> ToolResult:
    options = ["-n", "-H", "--hidden", "--glob=!.git", "--max-columns=400", *["-i"] * ignore_case]
    words = ["/usr/bin/rg", *options, *([f"--glob={glob}"] if glob else []), "-e", pattern, "--", path or "."]
    output, status = await run_script(context, join(words), MAX_TIMEOUT, cwd=context.desk.project)
    return ToolResult("No matches." if status == 1 else output, ok=status in (0, 1))


@tool("Show the branch, how it stands against its remote, and the files that have changed.")
async def git_status(context: Context) -> ToolResult:
    status = await _git(context, "status", "--short", "--branch")
    notes = [f"{path} is hidden from you, not deleted.\n" for path in await _hidden_changes(context)]
    return ToolResult(status + "".join(notes))


@tool(
    "Commit every change in the project as one commit and, if the user approves, push it.",
    Parameter("message", str, "The commit message."),
    Parameter("push", bool, "False to commit without pushing.", required=False),
)
async def git_commit(context: Context, message: str, push: bool = True) -> ToolResult:
    if unresolved := await _unresolved(context):
        raise ToolError(f"Nothing was committed. {unresolved}")
    if await _is_rebasing(context):
        raise ToolError(
            "A rebase is unfinished. Run git add and git rebase --continue, then call git_commit."
        )
    await _git(context, "add", "-A")
    # A masked file looks deleted to git if it is tracked, and one that the agent made may be a secret all the same.
    withheld = [path for path in await _differing(context, "--cached") if await context.desk.is_secret(path)]
    if withheld:
        await _git(context, "reset", "-q", "--", *(f":(literal){path}" for path in withheld))
    report = [f"Left out, because it holds secrets: {path}" for path in withheld]
    if await _git(context, "diff", "--cached", "--name-only"):
        report.append(await _git(context, "commit", "-m", message))
    else:
        report.append("There was nothing new to commit.")
    if not (push and await _has_remote(context)):
        return ToolResult("\n".join(report))
    remote = (await _git(context, "remote")).split()
    status, output = await output_of(
        context.desk.task, ["/usr/bin/git", "push", "origin" if "origin" in remote else remote[0], "HEAD"]
    )
    moved = "\nThe branch has moved on the remote. Call sync_repo, check the result, then git_commit again."
    report.append(
        f"The commit is kept, but was not pushed.\n{output}{moved * ('[rejected]' in output)}"
        if status
        else output
    )
    return ToolResult("\n".join(report), ok=not status)


@tool("Fetch the remote branch and replay your unpushed commits and changes on top of it.")
async def sync_repo(context: Context) -> ToolResult:
    if not await _has_remote(context):
        raise ToolError("This repository has no remote.")
    # A rebase would have to set such a file aside, which takes reading it.
    hidden = await _hidden_changes(context)
    how = ["--ff-only"] if hidden else ["--rebase", "--autostash"]
    status, output = await output_of(context.desk.task, ["/usr/bin/git", "pull", *how])
    if status and hidden:
        output += (
            f"The user has changed {hidden[0]}, which is hidden from you. Ask them to pull, or to grant it."
        )
    unresolved = await _unresolved(context)  # Git exits with 0 if only the uncommitted changes conflict.
    return ToolResult(output + unresolved, ok=not (status or unresolved))
