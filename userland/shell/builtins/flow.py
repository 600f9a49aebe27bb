"""Builtins that steer execution: `return`, `exit`, `break`, `eval`, `source`, `exec` and their kin."""

from kernel.text import decode
from userland.shell.arithmetic.numbers import decimal
from userland.shell.builtins.arguments import parse_options, whole_number
from userland.shell.errors import AbortError, FatalError, ShellError, UsageError
from userland.shell.execution import programs, script, traps
from userland.shell.execution.steps import BREAK, CONTINUE, RETURN, Outcome
from userland.shell.state import Shell


def true(sh: Shell, arguments: list[str]) -> int:
    return 0


def false(sh: Shell, arguments: list[str]) -> int:
    return 1


def _number(name: str, arguments: list[str], default: int) -> int | None:
    """Reads the optional number of `return`, `exit`, `break` or `shift`; None if it is not one."""
    if arguments and arguments[0] == "--":
        arguments = arguments[1:]
    if not arguments:
        return default
    number = decimal(arguments[0])
    if number is not None and len(arguments) > 1:
        raise AbortError(f"{name}: too many arguments")
    return number


def _status(sh: Shell, name: str, arguments: list[str]) -> int:
    number = _number(
        name, arguments, sh.status_before_trap if sh.running_traps and name == "exit" else sh.status
    )
    if number is None:
        sh.warn(f"{name}: {arguments[0]}: numeric argument required")
        return 2
    return number & 255


def return_(sh: Shell, arguments: list[str]) -> int:
    status = _status(sh, "return", arguments)
    if sh.function_scope < 0 and not (sh.call and sh.call[0] == "source"):
        raise UsageError("can only `return' from a function or sourced script", shows_usage=False)
    sh.status = status
    return RETURN


async def exit_(sh: Shell, arguments: list[str]) -> int:
    await traps.leave(sh, _status(sh, "exit", arguments))


async def logout(sh: Shell, arguments: list[str]) -> int:
    if "login_shell" not in sh.options:
        raise ShellError("not login shell: use `exit'")
    return await exit_(sh, arguments)


def _leave_loops(sh: Shell, name: str, arguments: list[str], outcome: int) -> int:
    if not sh.loop_depth:
        if "posix" not in sh.options:
            sh.warn(f"{name}: only meaningful in a `for', `while', or `until' loop")
        return 0
    count = _number(name, arguments, 1) if arguments else 1
    if count is None:
        failure = FatalError(f"{name}: {arguments[0]}: numeric argument required")
        failure.status = 128
        raise failure
    if count < 1:
        sh.warn(f"{name}: {count}: loop count out of range")
        sh.status, sh.loops_to_leave = 1, sh.loop_depth
        return BREAK
    sh.status, sh.loops_to_leave = 0, min(count, sh.loop_depth)
    return outcome


def break_(sh: Shell, arguments: list[str]) -> int:
    return _leave_loops(sh, "break", arguments, BREAK)


def continue_(sh: Shell, arguments: list[str]) -> int:
    return _leave_loops(sh, "continue", arguments, CONTINUE)


def shift(sh: Shell, arguments: list[str]) -> int:
    count = _number("shift", arguments, 1)
    if count is None:
        raise ShellError(f"{arguments[0]}: numeric argument required")
    if not 0 <= count <= len(sh.positional):
        if count < 0 or not sh.options.isdisjoint(("shift_verbose", "posix")):
            sh.warn(f"shift: {count}: shift count out of range")
        return 1
    sh.positional = sh.positional[count:]
    return 0


async def eval_(sh: Shell, arguments: list[str]) -> int:
    text = " ".join(parse_options(arguments, "")[1])
    sh.trace_level += 1
    try:
        return await script.run_text(sh, text, sh.current.line, "eval")
    finally:
        sh.trace_level -= 1


async def source(sh: Shell, arguments: list[str]) -> int:
    operands = parse_options(arguments, "")[1]
    if not operands:
        raise UsageError("filename argument required")
    path = await _find_source(sh, operands[0])
    try:
        text = decode(await sh.task.fs.read_file(path))
    except IsADirectoryError:
        raise ShellError(f"{path}: is a directory") from None
    except OSError as failure:
        if "posix" in sh.options and "interactive" not in sh.options:
            raise FatalError(f"{path}: {failure.strerror}") from None
        sh.warn(f"{path}: {failure.strerror}")
        return 1
    return await run_sourced(sh, path, text, operands[1:])


async def run_sourced(sh: Shell, path: str, text: str, arguments: list[str]) -> int:
    """Runs a file's text in this shell, as `source` does."""
    caller, below, positional = sh.current, sh.call, sh.positional
    sh.call = ("source", path, caller, below)
    sh.positional = arguments or positional
    hidden = traps.suspend_for_function(sh, only=traps.DEBUG)
    sh.trace_level += 1
    try:
        outcome = await script.run_text(sh, text.replace("\0", ""))
    finally:
        sh.trace_level -= 1
        sh.current, sh.call = caller, below
        if arguments and (sh.positional is arguments or sh.function_scope >= 0):
            sh.positional = positional
        traps.resume_after_function(sh, hidden)
    await traps.run_trap(sh, traps.RETURN)
    return sh.status if outcome == RETURN else outcome


async def _find_source(sh: Shell, name: str) -> str:
    if "/" not in name and "sourcepath" in sh.options:
        for directory in (sh.get("PATH") or "").split(":"):
            stat = await sh.task.fs.try_stat(f"{directory or '.'}/{name}")
            if stat and not stat.is_dir:
                return f"{directory or '.'}/{name}"
    return name


async def exec_(sh: Shell, arguments: list[str]) -> int:
    """Without a command there is nothing to do here: the shell has kept the redirections."""
    options, argv = parse_options(arguments, "cla:")
    if not argv:
        return 0
    if "c" in options:
        sh.exported = {}
    try:
        return await programs.replace_shell(sh, argv, "-" * ("l" in options) + options.get("a", argv[0]))
    finally:
        sh.exported = None


def caller(sh: Shell, arguments: list[str]) -> Outcome:
    operands = parse_options(arguments, "")[1]
    call = sh.call
    for _ in range(min(whole_number(operands[0]), sh.depth + sh.outer_depth) if operands else 0):
        call = call and call[3]
    if not call or (operands and not call[3]):
        return 1
    name, file = call[3][:2] if call[3] else ("", "NULL")
    return sh.write(f"{call[2].line} {name + ' ' if operands else ''}{file}\n")
