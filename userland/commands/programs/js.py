"""js: runs JavaScript in the browser's own engine, with the parts of Node.js that scripts most use."""

from kernel.runtimes.sandbox import run_sandboxed
from kernel.task import Task
from userland.choices import choose
from userland.command import Command
from userland.options import Arguments, Option, UsageError


@Command(
    "js",
    "Run JavaScript, in a sandbox of its own.",
    usage="[OPTION]... [FILE | -] [ARGUMENT]...\n[OPTION]... -e SCRIPT [ARGUMENT]...",
    options=[
        Option("-e, --eval=SCRIPT", "run SCRIPT"),
        Option("-p, --print", "show the value of the script, which may be the first operand"),
        Option("-c, --check", "check the syntax and run nothing"),
        Option("-r, --require=MODULE", "load MODULE first"),
        Option("--input-type=TYPE", "read -e or standard input as a `module` or as `commonjs`"),
        Option("-v, --version", "show the version"),
    ],
    notes="With no FILE, the script is standard input; at a terminal, each line is evaluated as it is typed.",
    differences=["It is not Node.js: docs/programs.md lists the modules that it has."],
    permute=False,
    failure=9,
)
async def js(task: Task, args: Arguments) -> int:
    operands, source = list(args.operands), args.get("eval")
    if "print" in args and source is None and operands:
        source = operands.pop(0)
    if "check" in args and source is not None:
        raise UsageError("either --check or --eval can be used, not both")
    kind = args.get("input-type")
    options = {
        "source": source,
        "file": operands[0] if source is None and operands and operands[0] != "-" else None,
        "operands": operands,
        "format": kind and choose("--input-type", kind, {"module": "module", "commonjs": "commonjs"}),
        "print": "print" in args,
        "check": "check" in args,
        "preload": args.all("require"),
    }
    return await run_sandboxed(task, "js", options)
