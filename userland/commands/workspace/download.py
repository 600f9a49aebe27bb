"""download: save files from the workspace through the browser."""

from kernel.task import Task
from userland.command import Command
from userland.options import Arguments, Option, UsageError
from userland.streams import Inputs


@Command(
    "download",
    "Save files, or standard input, to your computer.",
    options=[Option("-n, --name=NAME", "save under this name")],
    notes="For a folder: tar cz FOLDER | download -n FOLDER.tar.gz",
)
async def download(task: Task, args: Arguments) -> int:
    if "name" not in args and (not args.operands or "-" in args.operands):
        raise UsageError("standard input needs a name, given with -n")
    with Inputs(task, "download", args.operands) as inputs:
        async for reader in inputs:
            name = args.get("name", reader.name).rpartition("/")[2]
            await task.fs.write_file(f"/#download/{name}", await reader.read_all())
    return inputs.status
