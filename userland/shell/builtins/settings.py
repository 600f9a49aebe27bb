"""`set`, `shopt`, `unset` and `let`."""

from userland.printf.quoting import ansi_c_quote, is_printable, trace_quote
from userland.shell.builtins.arguments import for_each, parse_options
from userland.shell.builtins.output import write_with_status
from userland.shell.errors import HelpRequest, ShellError, UsageError
from userland.shell.execution.functions import set_function
from userland.shell.execution.steps import Outcome
from userland.shell.options import INVOCATION_ONLY, LETTERS, SET_OPTIONS, SHOPT_OPTIONS
from userland.shell.state import Shell
from userland.shell.syntax.printer import function_text
from userland.shell.syntax.words import parse_reference
from userland.shell.variables.describe import assignment_text
from userland.shell.variables.values import ASSOCIATIVE, INDEXED, NAMEREF


def _listing_quote(text: str) -> str:
    return text and (trace_quote(text) if is_printable(text) else ansi_c_quote(text))


def variable_listing(sh: Shell) -> str:
    """Returns what `set` prints: every variable, then every function."""
    names = [name for name in sorted(sh.values) if name.isidentifier()]
    lines = [text for name in names if "=" in (text := assignment_text(sh, name, _listing_quote))]
    if "posix" not in sh.options:
        lines += [function_text(name, sh.functions[name].definition.body) for name in sorted(sh.functions)]
    return "".join(line + "\n" for line in lines)


def option_listing(sh: Shell, names: list[str], as_commands: bool) -> str:
    lines = []
    for name in names:
        enabled = name in sh.options
        if not as_commands:
            lines.append(f"{name:15}\t{'on' if enabled else 'off'}\n")
        elif name in SET_OPTIONS:
            lines.append(f"set {'-' if enabled else '+'}o {name}\n")
        else:
            lines.append(f"shopt {'-s' if enabled else '-u'} {name}\n")
    return "".join(lines)


def set_(sh: Shell, arguments: list[str]) -> Outcome:
    if not arguments:
        return sh.write(variable_listing(sh))
    if arguments[0] == "--help":
        raise HelpRequest
    rest = arguments[::-1]
    changes: list[tuple[str, bool]] = []
    listing, replaces_positional = "", False
    while rest and rest[-1].startswith(("-", "+")):
        word = rest.pop()
        if word in ("-", "--"):
            replaces_positional = word == "--"
            changes += [] if replaces_positional else [("xtrace", False), ("verbose", False)]
            break
        for letter in word[1:]:
            if letter != "o":
                if LETTERS.get(letter, "interactive") in INVOCATION_ONLY:
                    raise UsageError(f"{word[0]}{letter}: invalid option")
                changes.append((LETTERS[letter], word[0] == "-"))
            elif rest and rest[-1][:1] not in "-+":
                changes.append((rest.pop(), word[0] == "-"))
            else:
                listing = word[0]
    for name, enabled in changes:
        if name not in SET_OPTIONS:
            raise UsageError(f"{name}: invalid option name", shows_usage=False)
        sh.set_option(name, enabled)
    if rest or replaces_positional:
        sh.positional = rest[::-1]
    return sh.write(option_listing(sh, SET_OPTIONS, listing == "+")) if listing else 0


def shopt(sh: Shell, arguments: list[str]) -> Outcome:
    options, names = parse_options(arguments, "psuoq")
    if "s" in options and "u" in options:
        raise ShellError("cannot set and unset shell options simultaneously")
    known = SET_OPTIONS if "o" in options else SHOPT_OPTIONS
    valid = [name for name in names if name in known]
    for name in names:
        if name not in known:
            sh.warn(f"shopt: {name}: invalid {'' if 'o' in options else 'shell '}option name")
    status = int(valid != names)
    changing = "s" in options or "u" in options
    if names and changing:
        for name in valid:
            if name not in ("login_shell", "restricted_shell"):
                sh.set_option(name, "s" in options)
        return status
    if names:
        status = status or int(not sh.options.issuperset(valid))
    else:
        valid = [name for name in known if not changing or (name in sh.options) == ("s" in options)]
    return (
        status if "q" in options else write_with_status(sh, option_listing(sh, valid, "p" in options), status)
    )


def unset(sh: Shell, arguments: list[str]) -> int:
    options, names = parse_options(arguments, "fnv")
    if "f" in options and "v" in options:
        raise ShellError("cannot simultaneously unset a function and a variable")
    return for_each(sh, "unset", names, lambda name: _unset_one(sh, name, options))


def _unset_one(sh: Shell, text: str, options: dict[str, str]) -> None:
    reference = parse_reference(text)
    if "f" in options or (not options and not (reference and sh.is_declared(reference[0]))):
        if text in sh.functions:
            if sh.functions[text].readonly:
                raise ShellError(f"{text}: cannot unset: readonly function")
            set_function(sh, text, None)
        return
    if not reference:
        raise ShellError(f"`{text}': not a valid identifier")
    name, subscript = reference
    if "n" in options:
        if sh.flags.get(name, 0) & NAMEREF:
            sh.unset(name)
        return
    name, inner = sh.resolve(name)
    subscript = subscript or inner
    if subscript is None:
        sh.unset(name)
    elif subscript in ("@", "*") and not sh.attributes(name) & ASSOCIATIVE:
        if not sh.attributes(name) & INDEXED:
            raise ShellError(f"{name}: not an array variable")
        sh.assign_array(name, [])
    else:
        array = sh.lookup(name)
        literal = (
            sh.attributes(name) & ASSOCIATIVE
            and not isinstance(array, str | None)
            and subscript in array.items
        )
        sh.unset_element(name, subscript if literal and "$" not in subscript else sh.key(name, subscript))


def let(sh: Shell, arguments: list[str]) -> int:
    expressions = arguments[1:] if arguments[:1] == ["--"] else arguments
    if not expressions:
        raise ShellError("expression expected")
    return 0 if [sh.evaluate(expression) for expression in expressions][-1] else 1
