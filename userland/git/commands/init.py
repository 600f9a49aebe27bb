"""git init."""

from userland.git.errors import GitError
from userland.git.refs import HEADS, is_valid
from userland.git.repository import create_repository
from userland.git.session import Session
from userland.git.subcommand import Args, Subcommand

_OPTIONS = """
    -q, --quiet  print nothing
    -b, --initial-branch=NAME  the first branch's name
    --bare  make no work tree
"""


@Subcommand("init", "[OPTION]... [DIRECTORY]", _OPTIONS).anywhere
async def init(session: Session, args: Args) -> int:
    where, branch = (args.expect(0, 1) or ["."])[0], args.get("initial-branch")
    if branch is not None and not is_valid(HEADS + branch):
        raise GitError(f"invalid initial branch name: '{branch}'")
    existed = await session.task.fs.try_stat(f"{where}/HEAD" if "bare" in args else f"{where}/.git/HEAD")
    repo = await create_repository(session, where, branch, "bare" in args)
    if existed and branch:
        await session.warn(f"warning: re-init: ignored --initial-branch={branch}")
    if "quiet" not in args:
        what = "Reinitialized existing" if existed else "Initialized empty"
        session.print(f"{what} Git repository in {repo.directory.path}/")
    return 0
