"""gh: the parts of GitHub's command-line tool that go with cloning and pushing."""

from kernel.task import Task
from userland.command import Command
from userland.git.errors import GitError, Stop
from userland.git.main import run_subcommand
from userland.git.remote import pull_requests
from userland.git.remote.addresses import web_address
from userland.git.remote.github.api import understanding
from userland.git.remote.github.identity import signed_in_as
from userland.git.session import Session
from userland.options import Arguments, Option, UsageError

_COMMAND = Command(
    "gh",
    "Work with GitHub, using the token from Settings.",
    usage="pr create [OPTION]...\npr list [OPTION]...\npr view [NUMBER | BRANCH]\n"
    "repo clone OWNER/NAME [DIRECTORY] [-- GIT-OPTION...]\nauth status",
    options=[
        Option("-R, --repo=OWNER/NAME", "the repository; by default the remote upstream, github or origin"),
        Option("-t, --title=TEXT", "pr create: the title"),
        Option("-b, --body=TEXT", "pr create: the description"),
        Option("-F, --body-file=FILE", "pr create: read the description from FILE, or - for standard input"),
        Option("-f, --fill", "pr create: take the title and the description from the commits"),
        Option("-d, --draft", "pr create: mark it as a draft"),
        Option("--dry-run", "pr create: show it instead of creating it"),
        Option("-B, --base=BRANCH", "the branch to merge into; by default the repository's main one"),
        Option("-H, --head=[OWNER:]BRANCH", "the branch with the changes; by default the current one"),
        Option("-s, --state=STATE", "pr list: open, closed or all"),
        Option("-L, --limit=N", "pr list: at most N, by default 30"),
    ],
    differences=["Only these five commands exist. Nothing is interactive, and there is no `--json`."],
)
_TAKES = {
    ("pr", "create"): {"repo", "title", "body", "body-file", "fill", "draft", "dry-run", "base", "head"},
    ("pr", "list"): {"repo", "base", "head", "state", "limit"},
    ("pr", "view"): {"repo"},
    ("repo", "clone"): set(),
    ("auth", "status"): set(),
}


@_COMMAND
async def gh(task: Task, args: Arguments) -> int:
    (group, action, *_), rest = [*args.operands, "", ""], args.operands[2:]
    if (group, action) not in _TAKES:
        raise UsageError(f"unknown or unsupported command '{' '.join(args.operands[:2])}'")
    if foreign := [key for key, _ in args.given if key not in _TAKES[group, action]]:
        raise UsageError(f"'{group} {action}' does not take --{foreign[0]}")
    if action != "clone" and len(rest) > (action == "view"):
        raise UsageError(f"unknown argument '{rest[-1]}'; quote values that have spaces")
    session = Session(task)
    try:
        with understanding():
            status = await _run(session, action, args, rest)
    except GitError as failure:
        await session.warn(str(failure))
        return 1
    await session.flush()
    return status


async def _run(session: Session, action: str, args: Arguments, rest: list[str]) -> int:
    site = web_address(session.task)
    if action == "clone":
        if not rest:
            raise UsageError("cannot clone: repository argument required")
        url = rest[0] if ":" in rest[0] else f"{site}/{rest[0]}"
        return await run_subcommand(session, ["clone", url, *rest[1:]])
    if action == "status":
        if not (login := await signed_in_as(session.task)):
            raise Stop("You are not logged into any GitHub hosts. Add a token in Settings.")
        host = site.partition("://")[2]
        session.print(f"{host}\n  ✓ Logged in to {host} account {login}")
        return 0
    place = await pull_requests.locate(session, args.get("repo"))
    if action == "view":
        await pull_requests.view(place, rest[0] if rest else None)
    else:
        await (pull_requests.create if action == "create" else pull_requests.list_all)(place, args)
    return 0
