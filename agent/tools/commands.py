"""Tools that run commands, and the one that ends a turn."""

import asyncio
import codecs
import secrets
from typing import Self

from agent.tools import Context, Parameter, ToolError, ToolResult, tool
from kernel.files import WRITE, File
from kernel.task import Task
from kernel.text import decode

DEFAULT_TIMEOUT = 120
MAX_TIMEOUT = 3600
KEPT_EACH_END = 12_000
MAX_SHOWN_LIVE = 256 * 1024


class Transcript:
    """A command's output for the model: all of it if short, or else its two ends, with the whole in a file."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._head = b""
        self._tail = b""
        self._path = f"/tmp/output-{secrets.token_hex(3)}.log"
        self._file: File | None = None
        self.size = 0

    async def add(self, data: bytes) -> None:
        self.size += len(data)
        if not self._file and self.size > 2 * KEPT_EACH_END:
            self._file = await self._task.fs.open(self._path, WRITE)
            await self._file.write(self._tail)
            self._head = (self._tail + data)[:KEPT_EACH_END]
        if self._file:
            await self._file.write(data)
        self._tail = (self._tail + data)[-2 * KEPT_EACH_END :]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.release()

    def text(self) -> str:
        if not self._file:
            return decode(self._tail)
        # Cut between lines where there are any, so that no half of a word or a secret is shown.
        head, tail = self._head, self._tail[-KEPT_EACH_END:]
        head, tail = head[: head.rfind(b"\n") + 1] or head, tail[tail.find(b"\n", 0, -1) + 1 :]
        note = f"[{self.size - len(head) - len(tail)} bytes left out. The whole output is in {self._path}]"
        return f"{decode(head).removesuffix(chr(10))}\n{note}\n{decode(tail)}"


async def run_script(
    context: Context, script: str, timeout: float, cwd: str | None = None
) -> tuple[str, int | None]:
    """A script's output and its status, which is `None` if it ran out of time."""
    session = context.desk.session
    run = session.submit(script, cwd)
    timer = asyncio.get_running_loop().call_later(timeout, session.abort, run)
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    try:
        with Transcript(context.desk.task) as transcript:
            while output := await run.read():
                for _, data in output:
                    if transcript.size < MAX_SHOWN_LIVE:
                        await context.print(decoder.decode(data))
                    await transcript.add(data)
        return transcript.text(), None if run.aborted else run.status
    finally:
        timer.cancel()
        session.abort(run)


@tool(
    "Run a Bash script and get its output and exit status. The shell lasts from call to call: its directory, "
    "variables and functions stay. Standard input is empty.",
    Parameter("command", str, "The script."),
    Parameter("timeout", int, f"Seconds until it is stopped; {DEFAULT_TIMEOUT} by default.", required=False),
    Parameter("background", bool, "Start it as a job, with its output going to a file.", required=False),
)
async def run_command(
    context: Context, command: str, timeout: int = DEFAULT_TIMEOUT, background: bool = False
) -> ToolResult:
    if not 0 < timeout <= MAX_TIMEOUT:
        raise ToolError(f"timeout is in seconds, from 1 to {MAX_TIMEOUT}.")
    if background:
        log = f"/tmp/job-{secrets.token_hex(3)}.log"
        command = f'{{ {command}\n}} >{log} 2>&1 & echo "Started as process $!, writing to {log}"'
    output, status = await run_script(context, command, timeout)
    ending = f"[stopped after {timeout} s]" if status is None else f"[exit status {status}]"
    return ToolResult(output + "\n" * (output[-1:] not in ("", "\n")) + ending, ok=status == 0)


@tool(
    "End your turn once the task is done, or cannot be done.",
    Parameter(
        "summary", str, "For the user: what you changed, how you checked it, and anything left undone."
    ),
)
async def task_complete(context: Context, summary: str) -> ToolResult:
    return ToolResult(summary, ends_turn=True)
