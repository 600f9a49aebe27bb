"""bind, unbind, mount and ns: change and show the namespace of the shell that runs them."""

from dataclasses import replace

from kernel import binding
from kernel.driver import Driver
from kernel.drivers.synthetic import inline
from kernel.drivers.tree import memory
from kernel.namespace import Access, Placement
from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.options import Arguments, CommandError, Option, UsageError

_HOW = [
    Option("-b, --before", "make a union, in which the source is searched first"),
    Option("-a, --after", "make a union, in which the source is searched last"),
    Option("-r, --read-only", "refuse changes"),
    Option("-c, --copy-on-write", "keep changes in memory, away from the source"),
]
_VOLUMES = ("http", "webdav", "github", "folder")
_SCOPE = "The change holds for this shell and for what it starts from now on."


def _how(args: Arguments) -> tuple[Placement, Access]:
    for one, other in (("before", "after"), ("read-only", "copy-on-write")):
        if one in args and other in args:
            raise UsageError(f"--{one} and --{other} exclude each other")
    placement: Placement = "before" if "before" in args else "after" if "after" in args else "replace"
    return placement, "ro" if "read-only" in args else "cow" if "copy-on-write" in args else "rw"


@Command(
    "bind",
    "Show a file or directory at another path.",
    usage="[OPTION]... SOURCE TARGET",
    options=_HOW,
    notes=_SCOPE,
    differences=["It changes the namespace, as in Plan 9. Bash's builtin of this name sets Readline keys."],
    in_shell=True,
)
async def bind(task: Task, args: Arguments) -> int:
    if len(args.operands) != 2:
        raise UsageError("needs a source and a target")
    source, target = args.operands
    await binding.bind(task, source, target, *_how(args))
    return 0


@Command("unbind", "Undo the latest bind or mount at a path.", usage="[SOURCE] TARGET", in_shell=True)
async def unbind(task: Task, args: Arguments) -> int:
    if len(args.operands) not in (1, 2):
        raise UsageError("needs a target")
    *source, target = args.operands
    try:
        await binding.unbind(task, target, *source)
    except OSError as failure:
        raise CommandError(f"{failure.filename or target}: {failure.strerror}") from None
    return 0


umount = replace(unbind.command, name="umount")(unbind.main)


@Command(
    "mount",
    "Start a driver and show it at a path; with no operands, list the namespace.",
    usage="[OPTION]... -t TYPE [SOURCE] TARGET",
    options=[Option("-t, --type=TYPE", "the driver to start"), *_HOW],
    notes=f"""
Types:
  ramfs, tmpfs   an empty directory in memory
  inline         a read-only file that holds the text SOURCE
  fetch          a read-only file with what is at the address SOURCE
  archive        the tar or zip file at the path or address SOURCE, read-only
  http           the directory at the address SOURCE, as its index pages list it, read-only
  webdav         the directory at the address SOURCE
  github         the repository OWNER/NAME[@REVISION], read-only
  folder         a folder on the disk that was mounted in the Files panel, by the name that ns shows

{_SCOPE}""",
    in_shell=True,
)
async def mount(task: Task, args: Arguments) -> int:
    if not args.operands and not args.given:
        await task.write(encode(binding.describe(task)))
        return 0
    kind = args.get("type", "")
    if kind not in ("ramfs", "tmpfs", "inline", "fetch", "archive", *_VOLUMES):
        raise UsageError(f"unknown type '{kind}'" if kind else "needs a type, given with -t")
    *sources, target = args.operands or [""]
    if len(sources) > 1 or not target or not (sources or kind in ("ramfs", "tmpfs")):
        raise UsageError("needs a source and a target")
    source, how = sources[0] if sources else "none", _how(args)
    try:
        driver = await _start(task, kind, source)
    except OSError as failure:
        raise CommandError(f"{source}: {failure.strerror}") from None
    await binding.mount(task, {"": driver}, "text" if kind == "inline" else source, target, *how)
    return 0


async def _start(task: Task, kind: str, source: str) -> Driver:
    if kind == "inline":
        return inline(encode(source))
    if kind in ("ramfs", "tmpfs"):
        return memory(task.kernel.now)
    if kind in _VOLUMES:
        from userland.commands.workspace.volumes import start_volume

        return await start_volume(task, kind, source)
    from kernel.drivers.archive import archive

    if kind == "archive" and not source.startswith(("http://", "https://")):
        return await archive(task, await task.fs.read_file(source))
    from kernel.drivers.fetched import fetch, fetched

    return await (fetched(task, source) if kind == "fetch" else archive(task, await fetch(task, source)))


@Command("ns", "List the binds of a task's namespace, in the order in which they apply.", usage="[PID]")
async def ns(task: Task, args: Arguments) -> int:
    if len(args.operands) > 1:
        raise UsageError(f"extra operand '{args.operands[1]}'")
    tasks = {str(pid): other for pid, other in task.kernel.tasks.items() if task.sees(other)}
    subject = tasks.get(args.operands[0]) if args.operands else task
    if subject is None:
        raise CommandError(f"{args.operands[0]}: No such process")
    await task.write(encode(binding.describe(subject)))
    return 0
