"""The builtins history and fc."""

import re

from kernel.text import decode, encode
from userland.shell.arithmetic.numbers import decimal
from userland.shell.builtins.arguments import parse_options
from userland.shell.errors import ShellError
from userland.shell.execution import script
from userland.shell.execution.steps import settled
from userland.shell.interactive.history import Entry, History
from userland.shell.interactive.prompt import local_time
from userland.shell.interactive.recall import RecallError
from userland.shell.interactive.session import limit, remember, session_of
from userland.shell.state import Shell

_LISTED_BY_FC = 16


async def history(sh: Shell, words: list[str]) -> int:
    flags, operands = parse_options(words, "acd:npsrw")
    past = session_of(sh).history
    transfers = [letter for letter in "anrw" if letter in flags]
    if len(transfers) > 1:
        raise ShellError("cannot use more than one of -anrw")
    if "c" in flags:
        past.clear()
    if "s" in flags and operands:
        past.drop_current()
        remember(sh, " ".join(operands))
        past.holds_current = False
    elif "p" in flags:
        past.drop_current()
        return await _print_expansions(sh, operands)
    elif "d" in flags:
        _delete(past, flags["d"])
    elif transfers:
        await _transfer(sh, transfers[0], operands[0] if operands else sh.get("HISTFILE") or "")
    elif not flags:
        return await _list(sh, past, operands)
    return 0


async def _list(sh: Shell, past: History, operands: list[str]) -> int:
    count = decimal(operands[0]) if operands else len(past.entries)
    if count is None:
        raise ShellError(f"{operands[0]}: numeric argument required")
    if len(operands) > 1:
        raise ShellError("too many arguments")
    start, time_format = max(len(past.entries) - abs(count), 0), sh.get("HISTTIMEFORMAT")

    def stamp(entry: Entry) -> str:
        return "" if not time_format else local_time(sh, time_format, entry.time) if entry.time else "??"

    numbered = enumerate(past.entries[start:], past.first_number + start)
    return await settled(
        sh.write("".join(f"{number:5}  {stamp(entry)}{entry.text}\n" for number, entry in numbered))
    )


async def _print_expansions(sh: Shell, operands: list[str]) -> int:
    session = session_of(sh)
    for word in operands:
        try:
            expanded = session.recall.expand(word, session.history.commands(), session.history.first_number)
        except RecallError:
            raise ShellError(f"{word}: history expansion failed") from None
        await settled(sh.write(expanded + "\n"))
    return 0


def _delete(past: History, place: str) -> None:
    match = re.fullmatch(r"(-?[0-9]{1,18})(?:-(-?[0-9]{1,18}))?", place)
    numbers = [int(match[1]), int(match[2] or match[1])] if match else [0, 0]
    first, last = (
        number + len(past.entries) if number < 0 else number - past.first_number for number in numbers
    )
    if not 0 <= first <= last < len(past.entries):
        raise ShellError(f"{place}: history position out of range")
    past.holds_current &= last < len(past.entries) - 1
    del past.entries[first : last + 1]


async def _transfer(sh: Shell, letter: str, path: str) -> None:
    past, fs, stamps = session_of(sh).history, sh.task.fs, sh.get("HISTTIMEFORMAT") is not None
    try:
        if letter == "w":
            await past.write(fs, path, stamps)
        elif letter == "a":
            await past.append(fs, path, stamps)
        else:
            await past.read(fs, path, only_new=letter == "n")
    except OSError as failure:
        raise ShellError(f"{path}: {failure.strerror}") from None
    past.keep_last(limit(sh, "HISTSIZE"))


async def fc(sh: Shell, words: list[str]) -> int:
    numbers = next((index for index, word in enumerate(words) if re.fullmatch("-[0-9]+", word)), len(words))
    flags, operands = parse_options(words[:numbers], "e:lnrs")
    operands += words[numbers:]
    past = session_of(sh).history
    commands = past.commands()[: len(past.entries) - past.holds_current]
    if "s" in flags or flags.get("e") == "-":
        changes = [word.split("=", 1) for word in operands if "=" in word]
        wanted = next((word for word in operands if "=" not in word), "-1")
        text = commands[_locate(commands, past.first_number, wanted)]
        for old, new in changes:
            text = text.replace(old, new) if old else text
        return await _run_again(sh, text)
    if not commands:
        return 0
    first = operands[0] if operands else str(-_LISTED_BY_FC) if "l" in flags else "-1"
    last = operands[1] if operands[1:] else "-1" if "l" in flags else first
    start, end = (_locate(commands, past.first_number, place) for place in (first, last))
    chosen = range(min(start, end), max(start, end) + 1)[:: -1 if start > end or "r" in flags else 1]
    if "l" not in flags:
        return await _edit(sh, flags.get("e"), "".join(commands[index] + "\n" for index in chosen))
    lines = (f"{'' if 'n' in flags else past.first_number + index}\t {commands[index]}\n" for index in chosen)
    return await settled(sh.write("".join(lines)))


def _locate(commands: list[str], first_number: int, place: str) -> int:
    number = decimal(place)
    if number is not None and commands:
        index = len(commands) + number if number <= 0 else number - first_number
        return max(0, min(index, len(commands) - 1))
    for index in reversed(range(len(commands))):
        if commands[index].startswith(place):
            return index
    raise ShellError("no command found")


async def _edit(sh: Shell, editor: str | None, text: str) -> int:
    fs, path = sh.task.fs, f"/tmp/bash-fc.{sh.task.pid}"
    session_of(sh).history.drop_current()
    try:
        await fs.write_file(path, encode(text), 0o600)
        status = await script.run_text(
            sh, f"{editor or sh.get('FCEDIT') or sh.get('EDITOR') or 'nano'} {path}"
        )
        # An editor that was only suspended still needs its file.
        if sh.job_table and any(job.stopped and path in job.text for job in sh.job_table.jobs):
            return status
        text = decode(await fs.read_file(path))
        await fs.unlink(path)
    except OSError as failure:
        raise ShellError(f"{path}: {failure.strerror}") from None
    return 1 if status else await _run_again(sh, text.removesuffix("\n"))


async def _run_again(sh: Shell, text: str) -> int:
    session_of(sh).history.drop_current()
    remember(sh, text)
    sh.write_error(text + "\n")
    return await script.run_text(sh, text)
