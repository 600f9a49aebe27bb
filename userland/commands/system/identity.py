"""id, whoami, groups, hostname, uname and nproc: the one user and the one machine."""

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.options import Arguments, CommandError, Option, UsageError
from userland.printf.quoting import locale_quote

USER, USER_ID, HOST = "user", 1000, "pinion"

_SYSTEM = {
    "kernel-name": "Linux",
    "nodename": HOST,
    "kernel-release": "6.1.0-pinion",
    "kernel-version": "#1 Pinion",
    "machine": "wasm32",
    "processor": "unknown",
    "hardware-platform": "unknown",
    "operating-system": "GNU/Linux",
}


async def _say(task: Task, args: Arguments, line: str) -> int:
    if args.operands:
        raise UsageError(f"extra operand {locale_quote(args.operands[0])}")
    await task.write(encode(line + "\n"))
    return 0


async def _for_each_user(task: Task, names: list[str], line: str) -> int:
    status = 0
    for name in names or [USER]:
        if name in (USER, str(USER_ID)):
            await task.write(encode(line))
        else:
            await task.warn(f"{task.argv[0]}: {locale_quote(name)}: no such user")
            status = 1
    return status


@Command(
    "id",
    "Print the user's and the group's numbers and names.",
    usage="[OPTION]... [USER]...",
    options=[
        Option("-u, --user", "only the user"),
        Option("-g, --group", "only the group"),
        Option("-G, --groups", "only the list of groups"),
        Option("-n, --name", "a name instead of a number"),
        Option("-r, --real", "the real ID, which is the effective one"),
        Option("-z, --zero", "end with NUL"),
    ],
    differences=["There is one user, `user`, in one group of the same name."],
)
async def id_(task: Task, args: Arguments) -> int:
    chosen = sum(key in args for key in ("user", "group", "groups"))
    if chosen > 1:
        raise CommandError('cannot print "only" of more than one choice')
    if chosen:
        line = USER if "name" in args else str(USER_ID)
    elif "zero" in args:
        raise CommandError("option --zero not permitted in default format")
    elif args.given:
        raise CommandError("cannot print only names or real IDs in default format")
    else:
        line = " ".join(f"{field}={USER_ID}({USER})" for field in ("uid", "gid", "groups"))
    return await _for_each_user(task, args.operands, line + ("\0" if "zero" in args else "\n"))


@Command("whoami", "Print the user's name.", usage="")
async def whoami(task: Task, args: Arguments) -> int:
    return await _say(task, args, USER)


@Command("groups", "Print the groups that a user is in.", usage="[USER]...")
async def groups(task: Task, args: Arguments) -> int:
    return await _for_each_user(task, args.operands, f"{USER} : {USER}\n" if args.operands else f"{USER}\n")


@Command(
    "hostname",
    "Print the machine's name.",
    usage="[OPTION]",
    options=[Option("-s, --short", "up to the first dot"), Option("-f, --fqdn, --long", "in full")],
    differences=["The name cannot be changed, and the machine has no addresses."],
)
async def hostname(task: Task, args: Arguments) -> int:
    if args.operands:
        raise CommandError("the host name cannot be changed")
    return await _say(task, args, HOST)


@Command(
    "uname",
    "Describe the system.",
    usage="[OPTION]...",
    options=[
        Option("-a, --all", "all that is known"),
        *(
            Option(f"-{letter}, --{key}", "the " + key.replace("-", " "))
            for letter, key in zip("snrvmpio", _SYSTEM, strict=True)
        ),
    ],
    differences=["The system calls itself Linux on wasm32, so that scripts choose GNU's options."],
)
async def uname(task: Task, args: Arguments) -> int:
    if "all" in args:
        values = [value for value in _SYSTEM.values() if value != "unknown"]
    else:
        values = [value for key, value in _SYSTEM.items() if key in args]
    return await _say(task, args, " ".join(values) or _SYSTEM["kernel-name"])


@Command(
    "nproc",
    "Print the number of processors, or what OMP_NUM_THREADS asks for.",
    usage="[OPTION]...",
    options=[
        Option("--all", "count all that are installed"),
        Option("--ignore=N", "leave out N, keeping one"),
    ],
    differences=["All tasks share one processor."],
)
async def nproc(task: Task, args: Arguments) -> int:
    ignored = args.get("ignore", "0")
    if not ignored.isdecimal():
        raise CommandError(f"invalid number: {locale_quote(ignored)}")
    wanted = task.env.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    count = int(wanted[:18]) if wanted.isdecimal() and "all" not in args else 1
    return await _say(task, args, str(max(count - int(ignored[:18]), 1)))
