"""`getopts`."""

from dataclasses import dataclass

from userland.shell.arithmetic.numbers import decimal
from userland.shell.builtins.arguments import parse_options
from userland.shell.errors import ShellError, UsageError
from userland.shell.state import Shell
from userland.shell.syntax.scanner import is_name
from userland.shell.variables.values import Computed


@dataclass(frozen=True, slots=True)
class _WithinWord(Computed):
    """OPTIND in the middle of a word such as `-abc`. The offset follows its scope, and any assignment ends it."""

    offset: int = 1


def _restart(sh: Shell, text: str) -> None:
    sh.values["OPTIND"] = text


def getopts(sh: Shell, arguments: list[str]) -> int:
    operands = parse_options(arguments, "")[1]
    if len(operands) < 2:
        raise UsageError
    letters, name, *given = operands
    words = given or sh.positional
    index = max(decimal(sh.get("OPTIND") or "") or 1, 1)
    stored = sh.values.get("OPTIND")
    offset = stored.offset if isinstance(stored, _WithinWord) else 1
    word = words[index - 1] if index <= len(words) else ""
    ended = word[:1] != "-" or offset >= len(word) or word == "--"
    if ended:
        result, value, index, offset = "?", None, min(index + (word == "--"), len(words) + 1), 1
    else:
        letter, attached = word[offset], word[offset + 1 :]
        takes_value = letter != ":" and letter + ":" in letters
        index, offset = (index, offset + 1) if attached and not takes_value else (index + 1, 1)
        result, value = letter, None
        if letter == ":" or letter not in letters:
            result, value = _complaint(sh, letters, "illegal option", "?", letter)
        elif takes_value and not attached and index > len(words):
            result, value = _complaint(sh, letters, "option requires an argument", ":", letter)
        elif takes_value:
            value, index = (attached, index) if attached else (words[index - 1], index + 1)
    sh.assign("OPTIND", str(index))
    if offset > 1:
        sh.values["OPTIND"] = _WithinWord(lambda _: str(index), _restart, offset)
    if value is None:
        sh.unset("OPTARG")
    else:
        sh.assign("OPTARG", value)
    if not is_name(name):
        raise ShellError(f"`{name}': not a valid identifier")
    sh.assign(name, result)
    return int(ended)


def _complaint(
    sh: Shell, letters: str, problem: str, quiet_result: str, letter: str
) -> tuple[str, str | None]:
    if letters.startswith(":"):
        return quiet_result, letter
    if sh.get("OPTERR") != "0":
        sh.write_error(f"{sh.name}: {problem} -- {letter}\n")
    return "?", None
