"""git status."""

from userland.git.errors import GitError
from userland.git.main import run_subcommand
from userland.git.repository import Repository
from userland.git.status import read_status
from userland.git.status_text import branch_line, long_status, second_porcelain, short_status
from userland.git.subcommand import Args, Subcommand

_OPTIONS = """
    -s, --short  a line for each file
    --long  the full form
    -b, --branch  in the short form, show the branch too
    --porcelain[=VERSION]  a form for scripts: v1 or v2
    -z, --null  end entries with NUL
    -u[MODE], --untracked-files[=MODE]  no, normal or all
    --ignored  show ignored files too
    -v, --verbose  in the full form, show the staged changes too
    --ignore-submodules[=WHEN]  all leaves submodules out; changes within one are never shown
    --no-renames  do not detect renames
"""


@Subcommand("status", "[OPTION]... [--] [PATH]...", _OPTIONS)
async def status(repo: Repository, args: Args) -> int:
    session, config, nul = repo.session, repo.config, "null" in args
    untracked = (
        args.get("untracked-files", "all")
        if "untracked-files" in args
        else config.get("status.showuntrackedfiles", "normal")
    )
    if untracked not in ("no", "normal", "all"):
        raise GitError(f"Invalid untracked files mode '{untracked}'")
    version = args.get("porcelain", "1").removeprefix("v")
    if version not in ("1", "2"):
        raise GitError(f"unsupported porcelain version '{args.get('porcelain')}'")
    form = args.last_of("short", "long", "porcelain") or (
        "porcelain" if nul else "short" if config.flag("status.short") else "long"
    )
    pathspec = repo.pathspec(args.operands)
    found = await read_status(
        repo, pathspec, untracked, ignored="ignored" in args, renames="no-renames" not in args
    )
    if "ignore-submodules" in args and args.get("ignore-submodules", "all") == "all":
        found.staged = [change for change in found.staged if not change.is_submodule]
        found.unstaged = [change for change in found.unstaged if not change.is_submodule]
    if form == "long":
        session.print(await long_status(repo, found, untracked != "no"), end="")
        if "verbose" in args:
            await run_subcommand(session, ["diff", "--cached"])
        return 0
    session.coloured &= form == "short"
    with_branch = "branch" in args or (form == "short" and config.flag("status.branch"))
    if version == "2":
        lines = await second_porcelain(repo, found, with_branch, nul)
    else:
        lines = [await branch_line(repo, found)] if with_branch else []
        lines += short_status(repo, found, repo.prefix if form == "short" else "", nul)
    for line in lines:
        session.print(line, "\0" if nul else "\n")
    return 0
