"""venv: makes virtual environments. `python -m venv` runs it."""

import posixpath

from kernel.task import Task
from userland.command import Command
from userland.options import Arguments, CommandError, Option, UsageError
from userland.packages.environment import absolute
from userland.packages.virtual import create_environment
from userland.trees.remove import remove_tree


@Command(
    "venv",
    "Make a virtual environment: a Python with its own set of packages.",
    usage="[OPTION]... DIRECTORY...",
    options=(
        Option("-h, --help", "show this help"),
        Option("--system-site-packages", "let it import the user's packages too"),
        Option("--clear", "empty the environment first"),
        Option("--upgrade", "accepted: an existing environment is always refreshed"),
        Option("--upgrade-deps", "accepted: pip is built in"),
        Option("--symlinks", "link to the interpreter (the default)"),
        Option("--without-pip", "leave out bin/pip"),
        Option("--prompt=NAME", "show NAME in the prompt; . is the current directory's name"),
        Option("--without-scm-ignore-files", "leave out .gitignore"),
    ),
    notes="Use it with `source DIRECTORY/bin/activate`, or by running the programs in DIRECTORY/bin.",
    differences=(
        "`--clear` refuses a directory that holds files but is not a virtual environment.",
        "There is an activation script for Bash alone, and an existing `.gitignore` is kept.",
    ),
    failure=2,
)
async def venv(task: Task, args: Arguments) -> int:
    if not args.operands:
        raise UsageError("the directory is missing")
    prompt = posixpath.basename(task.cwd) if args.get("prompt") == "." else args.get("prompt")
    for prefix in (absolute(task, operand) for operand in args.operands):
        if ":" in prefix:
            raise CommandError(f"{prefix} cannot go on PATH, because it holds a colon", 1)
        names = await task.fs.list(prefix) if await task.fs.try_stat(prefix) else {}
        if "clear" in args and names:
            if "pyvenv.cfg" not in names:
                raise CommandError(f"{prefix} is not a virtual environment, so --clear will not empty it", 1)
            for name in names:
                await remove_tree(task, f"{prefix}/{name}")
        await create_environment(
            task, prefix, "system-site-packages" in args, "without-pip" not in args, prompt
        )
        if "without-scm-ignore-files" not in args and not await task.fs.try_stat(f"{prefix}/.gitignore"):
            await task.fs.write_file(f"{prefix}/.gitignore", b"# A virtual environment is not source.\n*\n")
    return 0
