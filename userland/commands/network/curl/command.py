"""curl: pairs each address with its output, and reports how each transfer went."""

from contextlib import ExitStack

import httpx

from kernel.files import WRITE
from kernel.task import Task
from kernel.text import decode
from userland.commands.network.curl.options import CURL
from userland.commands.network.curl.request import contents, template_from
from userland.commands.network.curl.transfer import WRITE_ERROR, Transfer, warn
from userland.commands.network.curl.write_out import write_out
from userland.commands.network.exchange import dropped_headers
from userland.options import Arguments, CommandError, UsageError


@CURL
async def curl(task: Task, args: Arguments) -> int:
    addresses = [*args.all("url"), *args.operands]
    if not addresses:
        raise UsageError("no URL specified")
    template, report = await template_from(task, args), args.get("write-out", "")
    report = decode(await contents(task, report[1:])) if report.startswith("@") else report
    for warning in dropped_headers(template.own):
        await warn(task, args, warning)
    outputs = iter([value for key, value in args.given if key in ("output", "remote-name")])
    status = 0
    with ExitStack() as files:
        dump = task.file(1) if args.get("dump-header") == "-" else None
        if not dump and (name := args.get("dump-header")):
            try:
                dump = files.enter_context(await task.fs.open(name, WRITE))
            except OSError as problem:
                raise CommandError(
                    f"({WRITE_ERROR}) Failed to open {name}: {problem.strerror}", WRITE_ERROR
                ) from None
        for address in addresses:
            output = next(outputs, None if "remote-name-all" in args else "-")
            transfer = Transfer(task, args, template, address, output, dump)
            failure = await transfer.run()
            status = failure.code if failure else 0
            response = transfer.exchange.response
            await write_out(
                task, report, transfer.values(failure), response.headers if response else httpx.Headers()
            )
            if failure and "fail-early" in args:
                break
    return status
