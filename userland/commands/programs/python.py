"""python, and sqlite3, which is written in it. Both read their own options, in the sandbox."""

from kernel.runtimes.sandbox import run_sandboxed
from kernel.task import Task
from userland.command import Command
from userland.options import Arguments


@Command(
    "python",
    "Run Python 3.14, in a sandbox of its own.",
    usage="[OPTION]... [-c COMMAND | -m MODULE | FILE | -] [ARGUMENT]...",
    notes="It takes all of CPython's options: see python --help.",
    differences=[
        "There are no threads, no `fork` and no sockets except for HTTP.",
        "`sys.platform` is `emscripten`, and pointers have 32 bits.",
    ],
    prepare=lambda _: [],
    failure=126,
)
async def python(task: Task, _: Arguments) -> int:
    return await run_sandboxed(task, "python")


@Command(
    "sqlite3",
    "Query and change SQLite databases.",
    usage="[OPTION]... [DATABASE [SQL]...]",
    notes="See sqlite3 -help for the options, and .help for the dot commands.",
    differences=["Only the dot commands that `.help` lists exist, and extensions cannot be loaded."],
    prepare=lambda _: [],
    failure=126,
)
async def sqlite3(task: Task, _: Arguments) -> int:
    return await run_sandboxed(task, "python", {"module": "_pinion.sqlite"})
