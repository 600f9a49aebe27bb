"""mktemp: make a file or a directory with a name that is not in use."""

from os import urandom

from kernel.files import O_CREAT, O_EXCL, O_WRONLY
from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.options import Arguments, CommandError, Option, UsageError
from userland.printf.quoting import locale_quote
from userland.trees.paths import join

_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_ATTEMPTS = 1000


@Command(
    "mktemp",
    "Make a temporary file or directory, and print its name.",
    usage="[OPTION]... [TEMPLATE]",
    options=[
        Option("-d, --directory", "make a directory"),
        Option("-u, --dry-run", "only print a name"),
        Option("-q, --quiet", "say nothing if it cannot be made"),
        Option("--suffix=SUFFIX", "add SUFFIX to TEMPLATE"),
        Option("-p DIR", "the same as --tmpdir=DIR"),
        Option("--tmpdir[=DIR]", "make it in DIR, or else in $TMPDIR or /tmp"),
        Option("-t", "make it in $TMPDIR, or else in the -p directory or /tmp"),
    ],
    notes="TEMPLATE holds at least three X's in a row. Without one, it is tmp.XXXXXXXXXX with --tmpdir.",
)
async def mktemp(task: Task, args: Arguments) -> int:
    prefix, count, suffix = _template(task, args)
    try:
        for attempt in range(_ATTEMPTS):
            name = prefix + "".join(_LETTERS[byte % len(_LETTERS)] for byte in urandom(count)) + suffix
            if "dry-run" in args:
                if not await task.fs.try_stat(name, follow=False):
                    break
                continue
            try:
                if "directory" in args:
                    await task.fs.mkdir(name, 0o700)
                else:
                    (await task.fs.open(name, O_WRONLY | O_CREAT | O_EXCL, 0o600)).release()
                break
            except FileExistsError:
                if attempt == _ATTEMPTS - 1:
                    raise
    except OSError as failure:
        if "quiet" in args:
            return 1
        what, template = "directory" if "directory" in args else "file", prefix + "X" * count + suffix
        message = f"failed to create {what} via template {locale_quote(template)}: {failure.strerror}"
        raise CommandError(message) from None
    await task.write(encode(name + "\n"))
    return 0


def _template(task: Task, args: Arguments) -> tuple[str, int, str]:
    """What comes before the random letters, how many they are, and what comes after."""
    if len(args.operands) > 1:
        raise UsageError("too many templates")
    template = args.operands[0] if args.operands else "tmp.XXXXXXXXXX"
    shown = locale_quote(template)
    if "suffix" in args and not template.endswith("X"):
        raise CommandError(f"with --suffix, template {shown} must end in X")
    end = template.rfind("X") + 1
    prefix, suffix = template[:end].rstrip("X"), args.get("suffix", template[end:])
    count = end - len(prefix)
    if end and "/" in suffix:
        raise CommandError(f"invalid suffix {locale_quote(suffix)}, contains directory separator")
    if count < 3:
        raise CommandError(f"too few X's in template {shown}")
    chosen = args.last_of("p", "tmpdir")
    given, inherited = args.get(chosen) if chosen else None, task.env.get("TMPDIR")
    if "t" in args:
        if "/" in template:
            raise CommandError(f"invalid template, {shown}, contains directory separator")
        prefix = join(inherited or given or "/tmp", prefix)
    elif chosen or not args.operands:
        if template.startswith("/"):
            raise CommandError(f"invalid template, {shown}; with --tmpdir, it may not be absolute")
        prefix = join(given or inherited or "/tmp", prefix)
    return prefix, count, suffix
