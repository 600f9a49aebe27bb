"""`bash` and `sh`: read the invocation, then run a string, a file, standard input or a terminal session."""

from dataclasses import dataclass, field

from kernel.runtimes import search
from kernel.task import Task
from kernel.text import decode, encode
from userland.command import Command
from userland.options import Arguments, CommandError, Option
from userland.shell import Shell
from userland.shell.builtins.flow import run_sourced
from userland.shell.builtins.settings import option_listing
from userland.shell.execution import script
from userland.shell.options import LETTERS, SET_OPTIONS, SHOPT_OPTIONS
from userland.shell.variables.startup import MACHINE, VERSION

_USAGE = "[OPTION]... [FILE [ARGUMENT]...]\n[OPTION]... -c COMMANDS [NAME [ARGUMENT]...]"
_OPTIONS = (
    Option("-c", "run the first operand as commands"),
    Option("-i", "be interactive"),
    Option("-l, --login", "read /etc/profile and ~/.bash_profile or ~/.profile first"),
    Option("-s", "read commands from standard input"),
    Option("-o OPTION", "turn on an option of `set`; its letters, such as -e and -x, work too"),
    Option("-O OPTION", "turn on an option of `shopt`"),
    Option("--rcfile=FILE", "read FILE instead of ~/.bashrc"),
    Option("--norc", "do not read ~/.bashrc"),
    Option("--noprofile", "do not read the profile"),
    Option("--noediting", "accepted for compatibility"),
    Option("--posix", "follow POSIX where Bash differs"),
    Option("--verbose", "print commands as they are read"),
)
_LONG_OPTIONS = {"login": "login_shell", "posix": "posix", "verbose": "verbose"}
_LONG_NAMES = {*_LONG_OPTIONS, "rcfile", "init-file", "norc", "noprofile", "noediting", "version", "help"}
_PROFILES = (".bash_profile", ".bash_login", ".profile")


@dataclass(slots=True)
class _Invocation:
    changes: dict[str, bool] = field(default_factory=dict)
    long: set[str] = field(default_factory=set)
    operands: list[str] = field(default_factory=list)
    rcfile: str = "~/.bashrc"
    listing: tuple[list[str], bool] | None = None


def _parse(words: list[str]) -> _Invocation:
    invocation, rest = _Invocation(), words[::-1]
    while (
        rest
        and rest[-1].startswith("-")
        and (name := rest[-1].removeprefix("-").removeprefix("-")) in _LONG_NAMES
    ):
        rest.pop()
        invocation.long.add(name)
        if name in _LONG_OPTIONS:
            invocation.changes[_LONG_OPTIONS[name]] = True
        elif name in ("rcfile", "init-file"):
            if not rest:
                raise CommandError(f"--{name}: option requires an argument")
            invocation.rcfile = rest.pop()
    while rest and rest[-1].startswith(("-", "+")):
        word = rest.pop()
        if word in ("-", "--"):
            break
        for letter in word[1:]:
            _short_option(invocation, word, letter, rest)
    invocation.operands = rest[::-1]
    return invocation


def _short_option(invocation: _Invocation, word: str, letter: str, rest: list[str]) -> None:
    enabled = word[0] == "-" or letter in "cs"
    if letter in "oO":
        known = SET_OPTIONS if letter == "o" else SHOPT_OPTIONS
        if not rest:
            invocation.listing = known, not enabled
        elif rest[-1] not in known:
            raise CommandError(f"{rest[-1]}: invalid {'' if letter == 'o' else 'shell '}option name")
        else:
            invocation.changes[rest.pop()] = enabled
    elif letter in LETTERS or letter == "l":
        invocation.changes[LETTERS.get(letter, "login_shell")] = enabled
    else:
        raise CommandError(f"{word if letter == '-' else word[0] + letter}: invalid option")


async def _read_script(task: Task, name: str) -> str:
    path = name if await task.fs.try_stat(name) else await search(task, name, task.env.get("PATH")) or name
    try:
        data = await task.fs.read_file(path)
    except OSError as failure:
        status = 127 if isinstance(failure, FileNotFoundError) else 126
        raise CommandError(f"{name}: {failure.strerror}", status) from None
    if b"\0" in data[:80].partition(b"\n")[0]:
        raise CommandError(f"{name}: cannot execute binary file", 126)
    return decode(data).replace("\0", "")


async def _source_first(shell: Shell, *paths: str) -> None:
    for path in paths:
        try:
            text = decode(await shell.task.fs.read_file(path))
        except OSError:
            continue
        await run_sourced(shell, path, text, [])
        return


async def _start(shell: Shell, invocation: _Invocation, text: str | None) -> int:
    options, home = shell.options, shell.get("HOME") or ""
    profile = "login_shell" in options and "noprofile" not in invocation.long
    rcfile = None if "norc" in invocation.long else invocation.rcfile
    if "interactive" in options and text is None:
        from userland.shell import interactive

        shell.status = await interactive.run(shell, rcfile, profile)
        return shell.status
    if profile:
        await _source_first(shell, "/etc/profile")
        await _source_first(shell, *(f"{home}/{name}" for name in _PROFILES))
    if "interactive" in options:
        shell.set_option("expand_aliases", True)
        if rcfile and "login_shell" not in options:
            await _source_first(shell, home + rcfile[1:] if rcfile.startswith("~/") else rcfile)
    elif "posix" not in options and (startup := shell.get("BASH_ENV")):
        await _source_first(shell, startup)
    if text is None:
        return await script.run_input(shell)
    return await script.run_text(shell, text, 1, "-c" if "command_string" in options else "")


async def _main(task: Task, words: list[str], defaults: tuple[str, ...]) -> int:
    invocation = _parse(words)
    if "version" in invocation.long or "help" in invocation.long:
        version = f"GNU bash, version {VERSION} ({MACHINE})\nPinion's shell, compatible with that version.\n"
        await task.write(encode(bash.command.help() if "help" in invocation.long else version))
        return 0
    shell, operands = Shell(task, task.argv[0]), invocation.operands
    await shell.adopt_directory()
    for name, enabled in {**dict.fromkeys(defaults, True), **invocation.changes}.items():
        shell.set_option(name, enabled)
    if invocation.listing:
        await task.write(encode(option_listing(shell, *invocation.listing)))
    text = None
    if "command_string" in shell.options:
        if not operands:
            raise CommandError("-c: option requires an argument")
        text = shell.values["BASH_EXECUTION_STRING"] = operands.pop(0)
        shell.name = operands.pop(0) if operands else shell.name
    elif operands and "standard_input" not in shell.options:
        shell.name = operands.pop(0)
        text = await _read_script(task, shell.name)
        shell.call = ("main", shell.name, shell.current, None)
    else:
        shell.set_option("standard_input", True)
        if all(descriptor in task.fds and task.fds[descriptor].terminal for descriptor in (0, 2)):
            shell.set_option("interactive", True)
    shell.positional = operands
    return await script.run_to_exit(shell, lambda sh: _start(sh, invocation, text))


def _as_operands(words: list[str]) -> list[str]:
    """Bash's options are not GNU's, `--version` included: `_parse` reads them all."""
    return ["--", *words]


@Command("bash", "Run shell commands.", usage=_USAGE, options=_OPTIONS, prepare=_as_operands, failure=2)
async def bash(task: Task, args: Arguments) -> int:
    return await _main(task, args.operands, ())


@Command(
    "sh",
    "Run shell commands, following POSIX.",
    usage=_USAGE,
    options=_OPTIONS,
    differences=["It is `bash --posix -O xpg_echo`, so it accepts Bash's extensions, which dash refuses."],
    prepare=_as_operands,
    failure=2,
)
async def sh(task: Task, args: Arguments) -> int:
    return await _main(task, args.operands, ("posix", "xpg_echo"))
