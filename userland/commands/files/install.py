"""install: copy files and set their modes."""

from kernel.task import Task
from userland.command import Command
from userland.commands.files import targets
from userland.commands.files.attributes import is_user
from userland.commands.files.mkdir import make_parents
from userland.commands.files.operands import mode_option, required
from userland.options import Arguments, CommandError, Option
from userland.printf.quoting import locale_quote
from userland.report import Report, quote
from userland.trees.copy import Copier, CopyOptions
from userland.trees.paths import directory_name

_USUAL_MODE = 0o755


@Command(
    "install",
    "Copy files and set their modes, or make directories.",
    usage=targets.USAGE + "\n[OPTION]... -d DIRECTORY...",
    options=[
        Option("-c", "(ignored)"),
        Option("-C, --compare", "leave a target alone if its contents and mode are right"),
        Option("-d, --directory", "make each operand as a directory, with its parents"),
        Option("-D", "make the directories that the target needs"),
        Option("-g, --group=GROUP", "set the group"),
        Option("-m, --mode=MODE", "set the mode, as chmod does; by default rwxr-xr-x"),
        Option("-o, --owner=OWNER", "set the owner"),
        Option("-p, --preserve-timestamps", "keep the times of each source"),
        *targets.OPTIONS,
    ],
    differences=["`--strip` is not supported, and the only owner and group is `user`."],
)
async def install(task: Task, args: Arguments) -> int:
    for key in ("owner", "group"):
        if (name := args.get(key)) is not None and not is_user(name):
            raise CommandError(f"cannot change {key} to {locale_quote(name)}: Operation not permitted")
    given = mode_option(args, 0, "directory" in args, 0)
    mode = _USUAL_MODE if given is None else given
    announce = "install: creating directory" if "verbose" in args else ""
    async with Report(task, "install") as report:
        if "directory" in args:
            for name in required(args, "file operand"):
                if await make_parents(report, name, announce, 0o022):
                    await task.fs.chmod(name, mode)
            return report.status
        directory = args.get("target-directory")
        if directory is None and len(args.operands) == 2:
            directory = directory_name(args.operands[1])
        if not ("D" in args and directory) or await make_parents(report, directory, announce, 0o022):
            await _install_files(report, args, mode)
    return report.status


async def _install_files(report: Report, args: Arguments, mode: int) -> None:
    task, fs = report.task, report.task.fs
    preserve = frozenset({"timestamps"} if "preserve-timestamps" in args else ())
    options = CopyOptions(False, "always", preserve, unlink_first=True, verbose="verbose" in args)
    options.replacing = targets.replacing_from(task, args, None)
    copier = Copier(report, options)
    for source, target in await targets.pair_up(task, args):
        wanted, existing = await fs.try_stat(source), await fs.try_stat(target, follow=False)
        if wanted and wanted.is_dir:
            await report.fail(f"omitting directory {quote(source)}")
            continue
        alike = wanted and existing and (existing.mode, existing.size) == (wanted.kind | mode, wanted.size)
        if "compare" in args and alike and await fs.read_file(source) == await fs.read_file(target):
            continue
        failures = report.failures
        await copier.copy(source, target)
        if report.failures == failures:
            await fs.chmod(target, mode)
