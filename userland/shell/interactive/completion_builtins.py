"""The builtins complete, compgen and compopt."""

import re

from userland.options import Option, Parser
from userland.printf.quoting import single_quote, trace_quote
from userland.shell.builtins.arguments import parse_options
from userland.shell.errors import AbortError, FatalError, ShellError, UsageError
from userland.shell.execution.steps import settled
from userland.shell.interactive.candidates import ACTIONS, Place, generate, paths
from userland.shell.interactive.session import Specification, session_of
from userland.shell.state import Shell

_ACTION_LETTERS = {
    **{action[0]: action for action in ("alias", "builtin", "command", "directory", "export", "file")},
    **{action[0]: action for action in ("group", "job", "keyword", "service", "user", "variable")},
}
_OPTIONS = ("bashdefault", "default", "dirnames", "filenames", "noquote", "nosort", "nospace", "plusdirs")
_VALUE_LETTERS = "GWPSXCF"
_SPECIFYING = "".join(_ACTION_LETTERS) + "".join(letter + ":" for letter in "oA" + _VALUE_LETTERS)


def _options_in_order(words: list[str], letters: str) -> tuple[list[tuple[str, str]], list[str]]:
    """The builtins' own parser words the errors, but keeps only the last `-o` or `-A`."""
    operands = parse_options(words, letters)[1]
    options = [
        Option(f"-{letter}{' VALUE' * len(colon)}", "") for letter, colon in re.findall("(.)(:?)", letters)
    ]
    return [(key, value or "") for key, value in Parser(options, permute=False).parse(words).given], operands


def _checked(name: str, known: tuple[str, ...], kind: str) -> str:
    if name not in known:
        raise UsageError(f"{name}: invalid {kind} name", shows_usage=False)
    return name


def _specification(flags: list[tuple[str, str]]) -> Specification:
    specification = Specification()
    for letter, value in flags:
        if letter == "o":
            specification.options.add(_checked(value, _OPTIONS, "option"))
        elif letter in _VALUE_LETTERS:
            specification.values[letter] = value
        elif letter == "A" or letter in _ACTION_LETTERS:
            specification.actions.append(_ACTION_LETTERS.get(letter) or _checked(value, ACTIONS, "action"))
    return specification


def _names(flags: list[tuple[str, str]], operands: list[str]) -> list[str]:
    return ["-" + letter for letter, _ in flags if letter in "DEI"][:1] or operands


def _described(name: str, specification: Specification) -> str:
    actions, values = specification.actions, specification.values
    words = [f"-o {option}" for option in sorted(specification.options)]
    words += (f"-{letter}" for letter, action in _ACTION_LETTERS.items() if action in actions)
    words += (f"-A {action}" for action in sorted(set(actions) - set(_ACTION_LETTERS.values())))
    for letter in filter(values.__contains__, _VALUE_LETTERS):
        words.append(f"-{letter} {(trace_quote if letter == 'F' else single_quote)(values[letter])}")
    return " ".join(["complete", *words, trace_quote(name)]) + "\n"


def _report_unknown(sh: Shell, builtin: str, names: list[str]) -> int:
    unknown = [name for name in names if name not in session_of(sh).specifications]
    for name in unknown:
        sh.warn(f"{builtin}: {name}: no completion specification")
    return int(bool(unknown))


async def complete(sh: Shell, words: list[str]) -> int:
    flags, operands = _options_in_order(words, _SPECIFYING + "prDEI")
    known, letters = session_of(sh).specifications, {letter for letter, _ in flags}
    specification, names = _specification(flags), _names(flags, operands)
    if words and letters.isdisjoint("pr"):
        if not names:
            raise UsageError
        known.update((name, _specification(flags)) for name in names[1:])
        known[names[0]] = specification
        return 0
    status = _report_unknown(sh, "complete", names)
    for name in [name for name in names or known if name in known]:
        if "r" in letters and "p" not in letters:
            del known[name]
        else:
            await settled(sh.write(_described(name, known[name])))
    return status


async def compgen(sh: Shell, words: list[str]) -> int:
    flags, operands = _options_in_order(words, _SPECIFYING)
    specification, word = _specification(flags), operands[0] if operands else ""
    try:
        found = await generate(sh, specification, Place(word))
    except FatalError:
        raise
    except AbortError as failure:
        raise ShellError(failure) from None
    if not found and "default" in specification.options:
        found = list(await paths(sh, word))
    await settled(sh.write("".join(name + "\n" for name in found)))
    return int(bool(flags) and not found)


async def compopt(sh: Shell, words: list[str]) -> int:
    session, pending = session_of(sh), words[::-1]
    changes, rest = [], []
    while pending:
        word = pending.pop()
        if word in ("-o", "+o") and pending:
            changes.append((_checked(pending.pop(), _OPTIONS, "option"), word == "-o"))
        else:
            rest.append(word)
    names = _names(*_options_in_order(rest, "DEI"))
    targets = {name: session.specifications[name] for name in names if name in session.specifications}
    if not names:
        if not session.completing:
            raise ShellError("not currently executing completion function")
        targets = {"": session.completing}
    for name, specification in targets.items():
        for option, enabled in changes:
            (specification.options.add if enabled else specification.options.discard)(option)
        if not changes:
            states = (f"{'-' if option in specification.options else '+'}o {option}" for option in _OPTIONS)
            await settled(sh.write(f"compopt {' '.join(states)} {name}\n"))
    return _report_unknown(sh, "compopt", names)
