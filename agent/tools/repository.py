"""Tools for searching the project and for its git repository. Each runs the command that a person would."""

from shlex import join

from agent.programs import output_of
from agent.tools import Context, Parameter, ToolError, ToolResult, tool
from agent.tools.commands import MAX_TIMEOUT, run_script


async def _git(context: Context, *arguments: str) -> str:
    status, output = await output_of(context.desk.task, ["/usr/bin/git", *arguments])
    if status:
        raise ToolError(output.strip() or f"git {arguments[0]} failed.")
    return output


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
    return ToolResult(await _git(context, "status", "--short", "--branch"))


@tool(
    "Commit every change in the project as one commit and, if the user approves, push it.",
    Parameter("message", str, "The commit message."),
    Parameter("push", bool, "False to commit without pushing.", required=False),
)
async def git_commit(context: Context, message: str, push: bool = True) -> ToolResult:
    await _git(context, "add", "-A")
    # A masked file looks deleted to git if it is tracked, and one that the agent made may be a secret all the same.
    staged = (
        await _git(context, "diff", "--cached", "--name-only", "--no-renames", "--diff-filter=AD", "-z")
    ).split("\0")
    top = (await _git(context, "rev-parse", "--show-toplevel")).rstrip("\n")
    withheld = [path for name in staged if name and await context.desk.is_secret(path := f"{top}/{name}")]
    if withheld:
        await _git(context, "reset", "-q", "--", *withheld)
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
    status, output = await output_of(context.desk.task, ["/usr/bin/git", "pull", "--rebase", "--autostash"])
    return ToolResult(output, ok=not status)
