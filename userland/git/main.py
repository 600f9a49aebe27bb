"""The `git` command: its own options, aliases, and the hand-over to a subcommand."""

import shlex
from importlib import import_module

from kernel.runtimes import search
from kernel.task import Task
from userland.command import Command
from userland.git.commands import SUBCOMMANDS, UNSUPPORTED
from userland.git.config import Setting, canonical_key
from userland.git.errors import GitError, Stop
from userland.git.repository import any_repository
from userland.git.session import Session
from userland.git.subcommand import USAGE_STATUS, Runner
from userland.options import Arguments, Option

VERSION = "git version 2.39.5 (Pinion)"
"""The release whose output is followed. Programs parse this to learn what they may use."""

_COMMAND = Command(
    "git",
    "Track the history of files.",
    usage="[OPTION]... COMMAND [ARGUMENT]...",
    options=[
        Option("-C PATH", "run as if started in PATH"),
        Option("-c NAME=VALUE", "override a setting"),
        Option("-p, --paginate", "use the pager where there is a terminal (the default)"),
        Option("-P, --no-pager", "do not use the pager"),
        Option("--git-dir=PATH", "the repository"),
        Option("--work-tree=PATH", "the work tree"),
        Option("--literal-pathspecs", "take no character of a path as a wildcard"),
        Option("--no-optional-locks", "do not refresh the index when only reading"),
    ],
    notes="Commands ('git COMMAND -h' lists the options of each):\n"
    + "\n".join(f"  {name:18}{summary}" for name, (_, summary) in sorted(SUBCOMMANDS.items())),
    differences=[
        "Linked work trees, signing, `gc`, `bisect` and the submodule commands are refused.",
        "Without `user.name` and `user.email`, commits are made as the login name instead of being refused.",
        "docs/git.md lists the rest.",
    ],
    failure=USAGE_STATUS,
    permute=False,
    prepare=lambda words: ["version"] if words in (["--version"], ["-v"]) else words,
)
_VARIABLES = {
    "git-dir": "GIT_DIR",
    "work-tree": "GIT_WORK_TREE",
    "literal-pathspecs": "GIT_LITERAL_PATHSPECS",
    "no-optional-locks": "GIT_OPTIONAL_LOCKS",
}


@_COMMAND
async def git(task: Task, args: Arguments) -> int:
    session = Session(task)
    try:
        try:
            await _take_options(session, args)
            status = await run_subcommand(session, args.operands)
            await session.flush()
        except GitError as failure:
            await (session.warn(f"{failure.label}{failure}") if str(failure) else session.flush())
            status = failure.status
        except OSError as failure:
            about = "" if failure.filename is None else f"{failure.filename}: "
            await task.warn(f"fatal: {about}{failure.strerror or failure}")
            status = GitError.status
    finally:
        await session.finish()
    return status


async def _take_options(session: Session, args: Arguments) -> None:
    task, env = session.task, session.task.env
    count = env.get("GIT_CONFIG_COUNT", "")
    for number in range(int(count) if count.isdecimal() else 0):
        key = canonical_key(env.get(f"GIT_CONFIG_KEY_{number}", ""))
        session.overrides.append(Setting(key, env.get(f"GIT_CONFIG_VALUE_{number}", "")))
    for option, value in args.given:
        if option == "C" and value:
            try:
                await task.fs.chdir(value)
            except OSError as failure:
                raise GitError(f"cannot change to '{value}': {failure.strerror}") from None
        elif option == "c":
            key, equals, text = (value or "").partition("=")
            session.overrides.append(Setting(canonical_key(key), text if equals else None))
        elif option in ("no-pager", "paginate"):
            session.paging = option == "paginate"
        elif option in _VARIABLES:
            task.env = {**task.env, _VARIABLES[option]: value or ("0" if option.startswith("no-") else "1")}


async def run_subcommand(session: Session, words: list[str]) -> int:
    """Run `git WORDS` in this session. A failure is raised as `GitError`."""
    expanded: set[str] = set()
    while words and words[0] not in SUBCOMMANDS:
        name, *rest = words
        if name == "version":
            session.print(VERSION)
            return 0
        if name == "help":
            return await run_subcommand(session, [rest[0], "--help"]) if rest else _help(session, 0)
        repo = await any_repository(session)
        alias = repo.config.get(f"alias.{name.lower()}")
        if alias.startswith("!"):
            script = alias[1:] + (' "$@"' if rest else "")
            return await session.run(
                ["sh", "-c", script, alias[1:], *rest], repo.top, {"GIT_PREFIX": repo.prefix}
            )
        if not alias:
            return await _run_external(session, name, rest)
        if name in expanded:
            raise GitError(f"alias loop detected: expansion of '{name}' does not terminate")
        expanded.add(name)
        try:
            words = shlex.split(alias) + rest
        except ValueError:
            raise GitError(f"bad alias.{name} string: unclosed quote") from None
    if not words:
        return _help(session, 1)
    module, _, attribute = SUBCOMMANDS[words[0]][0].partition(":")
    runner: Runner = getattr(import_module(f"userland.git.{module}"), attribute)
    return await runner(session, words[1:])


def _help(session: Session, status: int) -> int:
    session.print(_COMMAND.help(), end="")
    return status


async def _run_external(session: Session, name: str, words: list[str]) -> int:
    task = session.task
    if "/" not in name and await search(task, f"git-{name}", task.env.get("PATH")):
        return await session.run([f"git-{name}", *words], task.cwd)
    what = "is not supported here" if name in UNSUPPORTED else "is not a git command"
    raise Stop(f"git: '{name}' {what}. See 'git --help'.")
