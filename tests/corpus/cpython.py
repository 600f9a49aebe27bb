"""Runs cases on CPython, each as `bash FILE` in a new system."""

import asyncio
import signal

from kernel.files import Capture, SourceFile
from kernel.runtimes import launch
from kernel.text import decode, encode
from system.cpython import cpython_host
from system.wiring import boot
from tests.corpus.cases import DIRECTORY, ENVIRONMENT, SCRIPT, SECONDS, Outcome

TIMED_OUT = -1


async def _run(case):
    reports = []
    system = boot(cpython_host(reports.append))
    task = system.init.fork(["corpus"], listed=False)
    await task.fs.write_file(SCRIPT, encode(case.script))
    await task.fs.mkdir(DIRECTORY)
    await task.fs.chdir(DIRECTORY)
    with Capture() as stdout, Capture() as stderr:
        child = await launch(task, ["bash", SCRIPT], ENVIRONMENT, {0: SourceFile(), 1: stdout, 2: stderr})
    try:
        async with asyncio.timeout(SECONDS):
            status = await child.wait()
            await stdout.finished()
    except TimeoutError:
        status = TIMED_OUT
    await system.shut_down()
    return Outcome(decode(stdout.value()), decode(stderr.value()) + "".join(reports), status)


def _never_yielded(*_):
    raise RuntimeError("this case never yielded to the event loop")


def run(cases):
    signal.signal(signal.SIGVTALRM, _never_yielded)
    with asyncio.Runner() as runner:
        for case in cases:
            signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS + 1, 1)
            yield runner.run(_run(case))
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
