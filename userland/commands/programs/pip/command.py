"""pip: finds the subcommand and the environment, and reports failures as pip does."""

from collections.abc import Awaitable, Callable

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.programs.pip.invocation import Invocation, preset_options
from userland.commands.programs.pip.options import GENERAL, SUBCOMMANDS
from userland.options import Arguments, CommandError, Parser, UsageError
from userland.packages.environment import SHORT_VERSION, environment_of, user_environment
from userland.packages.errors import PackageError

_COMMAND = Command(
    "pip",
    "Install and manage Python packages.",
    usage="COMMAND [OPTION]...",
    options=GENERAL,
    prepare=lambda words: ["--", *words],  # The options depend on the subcommand, so `pip` parses them.
    notes="Commands:\n"
    + "".join(f"  {name:12}{command.summary}\n" for name, command in SUBCOMMANDS.items())
    + "\n`pip COMMAND --help` lists the options of one.",
    differences=(
        "It is built in: there is no `pip` module to import, and a requirement for `pip` counts as met.",
        "For a project with compiled code, an older wheel comes before newer source.",
        "`download` saves wheels, building any that come as source.",
        "There is no cache, and no `cache`, `config`, `hash`, `inspect`, `lock` or `search`.",
        "An editable requirement must be a local directory.",
    ),
    failure=2,
)


@_COMMAND
async def pip(task: Task, whole: Arguments) -> int:
    general = Parser(GENERAL, permute=False).parse(whole.operands)
    name, *words = general.operands or ["help"]
    if name == "help" and "version" not in general:
        await task.write(encode(SUBCOMMANDS.get("".join(words[:1]), _COMMAND).help()))
        return 0
    if name not in SUBCOMMANDS and "version" not in general:
        raise CommandError(f'unknown command "{name}"; there are {", ".join(SUBCOMMANDS)}', 1)
    command = SUBCOMMANDS.get(name, _COMMAND)
    own = command.parser.parse(words)
    args = Arguments([*general.given, *own.given], own.operands)
    if "help" in args:
        await task.write(encode(command.help()))
        return 0
    try:
        return await _run(task, name, command, args)
    except PackageError as failure:
        await task.warn(f"ERROR: {failure}")
    except OSError as failure:
        about = f"{failure.filename}: " if failure.filename else ""
        await task.warn(f"ERROR: {about}{failure.strerror}")
    return 1


async def _run(task: Task, name: str, command: Command, args: Arguments) -> int:
    python = args.get("python") or task.env.get("VIRTUAL_ENV")
    environment = await environment_of(task, python) if python else user_environment(task)
    if "version" in args:
        await task.write(encode(f"pip (Pinion) for {environment.site} (python {SHORT_VERSION})\n"))
        return 0
    if args.operands and name in ("list", "freeze", "check"):
        raise UsageError(f"{name} takes no arguments")
    preset = [] if "isolated" in args else await preset_options(task, environment, name, command.options)
    invocation = Invocation(task, Arguments([*preset, *args.given], args.operands), environment)
    try:
        return await _subcommand(name)(invocation)
    except ValueError as failure:  # From urllib, for an address that makes no sense.
        raise PackageError(f"Invalid address: {failure}") from None
    finally:
        await invocation.console.bar.erase()


def _subcommand(name: str) -> Callable[[Invocation], Awaitable[int]]:
    if name in ("install", "uninstall", "wheel", "download"):
        from userland.commands.programs.pip import changes

        return {"install": changes.install, "uninstall": changes.uninstall}.get(name, changes.save_wheels)
    from userland.commands.programs.pip import reports

    return reports.SUBCOMMANDS[name]
