"""The jq command: its options, and the wiring of reader, compiler and writer."""

import posixpath
import re
from collections.abc import Mapping

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.commands.languages.jq.code import Code, constant, pipe
from userland.commands.languages.jq.compiler import Compiler
from userland.commands.languages.jq.inputs import InputQueue
from userland.commands.languages.jq.machine import Runtime
from userland.commands.languages.jq.modules import DEFAULT_SEARCH, Loader
from userland.commands.languages.jq.parser import parse
from userland.commands.languages.jq.reader import (
    JsonReader,
    LineReader,
    Reader,
    SequenceReader,
    parse_all,
    parse_one,
)
from userland.commands.languages.jq.scope import Names, Scope
from userland.commands.languages.jq.session import Output, Session
from userland.commands.languages.jq.syntax import CompileError
from userland.commands.languages.jq.values import JqError, Value
from userland.commands.languages.jq.writer import COLORS, Style
from userland.options import Arguments, CommandError, Option, UsageError

LANGUAGE_VERSION = "jq-1.8.2"
_NAMED = ("--arg", "--argjson", "--slurpfile", "--rawfile")

OPTIONS = (
    Option("-n, --null-input", "use null as the only input"),
    Option("-R, --raw-input", "read each line as a string"),
    Option("-s, --slurp", "read all inputs into one array"),
    Option("-c, --compact-output", "write each value on one line"),
    Option("-r, --raw-output", "write strings without quotes or escapes"),
    Option("--raw-output0", "as -r, with NUL after each output"),
    Option("-j, --join-output", "as -r, with nothing after each output"),
    Option("-a, --ascii-output", "escape characters outside ASCII"),
    Option("-S, --sort-keys", "sort the keys of objects"),
    Option("-C, --color-output", "use colours, as on a terminal"),
    Option("-M, --monochrome-output", "use no colours"),
    Option("--tab", "indent with tabs"),
    Option("--indent N", "indent with N spaces, at most 7"),
    Option("--unbuffered", "write output before waiting for input, as is always done"),
    Option("-b, --binary", "leave line ends alone, as is always done"),
    Option("--stream", "read the input as [path, leaf] events"),
    Option("--stream-errors", "as --stream, with a parse error as a last event"),
    Option("--seq", "read and write application/json-seq"),
    Option("-f, --from-file", "take the filter from the file that FILTER names"),
    Option("-L, --library-path DIR", "search DIR for modules"),
    Option("--arg NAME VALUE", "set $NAME to a string"),
    Option("--argjson NAME JSON", "set $NAME to a JSON value"),
    Option("--slurpfile NAME FILE", "set $NAME to an array of the values in FILE"),
    Option("--rawfile NAME FILE", "set $NAME to the text of FILE"),
    Option("--args", "put the remaining operands in $ARGS.positional"),
    Option("--jsonargs", "the same, parsed as JSON"),
    Option("-e, --exit-status", "exit 1 if the last output is false or null, 4 if there is none"),
    Option("-V", "show the version"),
    Option("-h, --help", "show this help"),
)


def _prepare(words: list[str]) -> list[str]:
    """Bring jq's own conventions into getopt's.

    The two values of `--arg` are joined by NUL. Each operand gets a letter that says what it is, which also
    keeps a filter such as `-1` from being read as an option.
    """
    prepared, rest, role, options_ended = [], words[::-1], "f", False
    while rest:
        word = rest.pop()
        if options_ended or not re.match("-[-A-Za-z]", word):
            prepared.append(role + word)
        elif word in _NAMED:
            if len(rest) < 2:
                raise UsageError(f"{word} takes two parameters (e.g. {word} varname value)")
            prepared.append(f"{word}={rest.pop()}\0{rest.pop()}")
        elif word in ("--args", "--jsonargs"):
            role = "s" if word == "--args" else "j"
        elif word == "--":
            options_ended = True
        else:
            prepared.append("-V" if word == "--version" else word)
            if rest and re.fullmatch("--indent|--library-path|-[A-Za-z]*L", word):
                prepared.append(rest.pop())
    return prepared


def _text(word: str) -> str:
    return word if word.isascii() else encode(word).decode("utf-8", "replace")


def _json_argument(text: str, option: str) -> Value:
    try:
        return parse_one(text)
    except JqError:
        raise UsageError(f"invalid JSON text passed to --{option}") from None


async def _named_value(task: Task, option: str, name: str, text: str) -> Value:
    if option == "arg":
        return _text(text)
    if option == "argjson":
        return _json_argument(text, option)
    try:
        data = await task.fs.read_file(text)
        values, error = (data.decode("utf-8", "replace"), None) if option == "rawfile" else parse_all(data)
    except OSError as failure:
        error = f"Could not open {text}: {failure.strerror}"
    if error:
        raise CommandError(f"Bad JSON in --{option} {name} {text}: {error}")
    return values


async def _variables(task: Task, args: Arguments) -> Names:
    named: dict[str, Value] = {}
    for option, value in args.given:
        if "--" + option in _NAMED:
            name, _, text = (value or "").partition("\0")
            named.setdefault(_text(name), await _named_value(task, option, name, text))
    positional = [
        _text(word[1:]) if word[0] == "s" else _json_argument(word[1:], "jsonargs")
        for word in args.operands[1:]
        if word[0] != "f"
    ]
    values = {**named, "ARGS": {"positional": positional, "named": named}}
    return {"$" + name: constant(value) for name, value in values.items()}


def _indent(args: Arguments) -> str | None:
    layout = args.last_of("compact-output", "tab", "indent")
    width = args.get("indent", "2")
    if not re.fullmatch("-1|[0-7]", width):
        raise UsageError("--indent takes a number between -1 and 7")
    if layout == "compact-output":
        return None
    return "\t" if layout == "tab" or width == "-1" else " " * int(width)


async def _colors(task: Task, args: Arguments) -> tuple[str, ...] | None:
    on_terminal = 1 in task.fds and task.file(1).terminal and not task.env.get("NO_COLOR")
    if "monochrome-output" in args or not (on_terminal or "color-output" in args):
        return None
    wanted = task.env.get("JQ_COLORS", "")
    if not re.fullmatch("[0-9;:]*", wanted):
        await task.warn("Failed to set $JQ_COLORS")
        return COLORS
    chosen = tuple(wanted.removesuffix(":").split(":")) if wanted else ()
    return chosen + COLORS[len(chosen) :]


async def _output(task: Task, args: Arguments) -> Output:
    style = Style(_indent(args), "sort-keys" in args, "ascii-output" in args, await _colors(task, args))
    raw = not style.ascii and bool(args.last_of("raw-output", "raw-output0", "join-output"))
    after = "\0" if "raw-output0" in args else "" if "join-output" in args else "\n"
    return Output(task, style, raw, "\x1e" if "seq" in args else "", after)


def _inputs(task: Task, args: Arguments, output: Output) -> InputQueue:
    stream, slurp = "stream" in args or "stream-errors" in args, "slurp" in args
    reader: Reader
    if "raw-input" in args:
        reader = LineReader(slurp)
    elif "seq" in args:
        reader = SequenceReader(stream, lambda why: output.report(f"jq: ignoring parse error: {why}\n"))
    else:
        reader = JsonReader(stream, "stream-errors" in args)
    names = [word[1:] for word in args.operands[1:] if word[0] == "f"]
    return InputQueue(task, names, reader, ("raw" if "raw-input" in args else "json") if slurp else None)


def _without_nul(value: Value, env: object) -> Value:
    if type(value) is str and "\0" in value:
        raise JqError("Cannot dump a string containing NUL with --raw-output0 option")
    return value


async def _program(task: Task, args: Arguments) -> tuple[str, str]:
    """The filter's text, and the directory that its imports are relative to."""
    if not args.operands:
        if "from-file" in args or all(fd in task.fds and task.file(fd).terminal for fd in (0, 1)):
            raise UsageError("no filter given")
        return ".", task.cwd
    word = args.operands[0][1:]
    if "from-file" not in args:
        return _text(word), task.cwd
    source = (await task.fs.read_file(word)).decode("utf-8", "replace")
    return source, posixpath.dirname(posixpath.join(task.cwd, word))


def _environment(env: Mapping[str, str]) -> dict[str, str]:
    return {_text(name): _text(value) for name, value in env.items()}


@Command(
    "jq",
    "Transform JSON with a filter in the language of jq 1.8.",
    usage="[OPTION]... FILTER [FILE]...\n[OPTION]... --args FILTER [STRING]...",
    options=OPTIONS,
    prepare=_prepare,
    failure=2,
    differences=(
        "The Bessel functions y0, y1 and yn are missing, and j0, j1 and jn can differ in the last digits.",
        "The regex flag l, for the longest match, is rejected.",
        "A filter may nest 150 deep and recurse 200,000 deep, tail calls aside. A value may nest 1,000 deep.",
        "In a regular expression, a combining mark is not a word character.",
        "Only the first compile error is reported, and syntax errors name tokens in other words.",
        "With ?// in reduce or foreach, an error in the loop's body does not move on to the next pattern.",
    ),
)
async def jq(task: Task, args: Arguments) -> int:
    if "V" in args:
        await task.write(encode(LANGUAGE_VERSION + "\n"))
        return 0
    output = await _output(task, args)
    inputs = _inputs(task, args, output)
    loader = Loader(task, args.all("library-path") or list(DEFAULT_SEARCH), await _variables(task, args))
    source, origin = await _program(task, args)
    runtime = Runtime(
        inputs, _environment(task.env), output.report, loader.metadata, loader.search_list, origin
    )
    try:
        module = parse(source)
        if not module.main:
            raise CompileError('Top-level program not given (try ".")')
        await loader.load_startup_file()
        code = Scope(Compiler(runtime), await loader.names_for(module, origin)).compile(module.main)
    except (CompileError, RecursionError) as error:
        reason = error if isinstance(error, CompileError) else "program is nested too deeply"
        await task.warn(f"jq: error: {reason}\njq: 1 compile error")
        return 3
    if "raw-output0" in args:
        code = pipe(code, Code(_without_nul))
    with inputs.files:
        return await Session(code, runtime, inputs, output).run("null-input" in args, "exit-status" in args)
