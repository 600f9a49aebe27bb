"""file: say what kind of data files hold."""

from stat import S_IFCHR, S_IFDIR, S_IFIFO

from kernel.task import Task
from userland.command import Command
from userland.commands.files.operands import listed_names, required
from userland.commands.files.signatures import Kind, by_signature
from userland.commands.files.text_kinds import by_text
from userland.options import Arguments, Option
from userland.report import Report
from userland.streams import open_input
from userland.width import display_width

_EXAMINED = 1 << 20
_SPECIAL = {
    S_IFDIR: Kind("directory", "inode/directory"),
    S_IFIFO: Kind("fifo (named pipe)", "inode/fifo"),
    S_IFCHR: Kind("character special", "inode/chardevice"),
}


@Command(
    "file",
    "Say what kind of data each file holds.",
    usage="[OPTION]... FILE...",
    options=[
        Option("-b, --brief", "leave out the names"),
        Option("-E", "treat a file that cannot be read as an error"),
        Option("-f, --files-from=FILE", "read names from FILE, one on each line"),
        Option("-F, --separator=TEXT", "put TEXT after each name, not a colon"),
        Option("-h, --no-dereference", "describe symbolic links themselves (the default)"),
        Option("-i, --mime", "print the media type and the encoding"),
        Option("--mime-type", "print the media type"),
        Option("--mime-encoding", "print the encoding"),
        Option("-L, --dereference", "follow symbolic links"),
        Option("-N, --no-pad", "do not line up the descriptions"),
        Option("-0, --print0", "put NUL after each name"),
    ],
    differences=["About fifty common formats are known, and most are described in less detail."],
)
async def file(task: Task, args: Arguments) -> int:
    listed = [name for source in args.all("files-from") for name in await listed_names(task, source, "\n")]
    names = listed + args.operands if "files-from" in args else required(args)
    labels = ["/dev/stdin" if name == "-" else name for name in names]
    width = 0 if "no-pad" in args else max(map(display_width, labels), default=0)
    separator = ("\0" if "print0" in args else "") + args.get("separator", ":")
    async with Report(task, "file") as report:
        for name, label in zip(names, labels, strict=True):
            try:
                answer = _answer(await _examine(task, name, args), args)
            except OSError as failure:
                what = "ERROR: cannot stat" if "E" in args else "cannot open"
                answer, report.status = f"{what} `{name}' ({failure.strerror})", int("E" in args)
            padding = " " * (width - display_width(label))
            await report.print(
                f"{answer}\n" if "brief" in args else f"{label}{separator}{padding} {answer}\n"
            )
    return report.status


def _answer(kind: Kind, args: Arguments) -> str:
    if "mime" in args or ("mime-type" in args and "mime-encoding" in args):
        return f"{kind.mime}; charset={kind.encoding}"
    return (
        kind.mime if "mime-type" in args else kind.encoding if "mime-encoding" in args else kind.description
    )


async def _examine(task: Task, name: str, args: Arguments) -> Kind:
    if name != "-":
        stat = await task.fs.stat(name, args.last_of("dereference", "no-dereference") == "dereference")
        if stat.is_link:
            broken = "" if await task.fs.try_stat(name) else "broken "
            return Kind(f"{broken}symbolic link to {await task.fs.readlink(name)}", "inode/symlink")
        if stat.kind in _SPECIAL:
            return _SPECIAL[stat.kind]
    head = b""
    with await open_input(task, name) as source:
        while len(head) < _EXAMINED and (block := await task.read(source)):
            head += block
    if not head:
        return Kind("empty", "application/x-empty" if name == "-" else "inode/x-empty")
    if len(head) == 1:
        return Kind("very short file (no magic)", "application/octet-stream")
    return (
        by_signature(head) or by_text(head, len(head) < _EXAMINED) or Kind("data", "application/octet-stream")
    )
