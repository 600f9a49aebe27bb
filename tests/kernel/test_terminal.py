import asyncio
import os
import pty
import select
import termios

import pytest

from kernel.runtimes import launch
from kernel.signals import SIGTTIN, SIGWINCH
from kernel.terminal import RAW, Mode


@pytest.fixture
def terminal(system, task):
    task.terminal = terminal = system.terminals.create(task)
    terminal.foreground = task.pgid = task.pid
    task.handlers = dict.fromkeys((1, 2, 20), lambda _: None)
    task.fds = {fd: terminal.open() for fd in range(3)}
    return terminal


def on_linux(keys):
    """What a program reads, read by read, and what is echoed."""
    screen, program = pty.openpty()
    attributes = termios.tcgetattr(program)
    attributes[0] |= 0o40000  # IUTF8
    termios.tcsetattr(program, termios.TCSANOW, attributes)
    os.write(screen, keys)
    reads = []
    while select.select([program], [], [], 0.05)[0]:
        reads.append(os.read(program, 100))
    echoed = os.read(screen, 1000)
    os.close(screen)
    os.close(program)
    return reads, echoed


@pytest.mark.parametrize(
    "keys",
    [
        "one\rtwo\r",
        "ab\x7f\x7f\x7fc\r",
        "né\x7f\r",
        "gone\x15kept\r",
        "one two  \x17\r",
        "x\x04\x04y\r",
        "\x01\x7f\x1b\r",
    ],
)
async def test_cooked_mode_edits_and_echoes_as_linux_does(terminal, keys):
    terminal.feed(keys.encode())
    reads = list(iter(lambda: terminal.try_read(100), None))
    assert (reads, await terminal.read_output()) == on_linux(keys.encode())


async def test_raw_mode_passes_everything_and_keeps_what_was_typed_ahead(terminal):
    terminal.mode = Mode(echo=False)
    terminal.feed(b"ahead")
    assert terminal.try_read(100) is None
    terminal.mode = RAW
    terminal.feed(b"\x03\r\x7f")
    assert terminal.try_read(100) == b"ahead\x03\r\x7f"


async def test_control_keys_reach_the_foreground(task, terminal):
    child = await launch(task, ["cat"])
    terminal.feed(b"\x1a")
    assert await child.wait(stops=True) == 148
    child.signal(18)
    terminal.feed(b"\x03")
    assert await child.wait() == 130
    child = await launch(task, ["cat"])
    terminal.feed(b"\x04")
    assert await child.wait() == 0


async def test_a_background_reader_is_stopped(task, terminal):
    terminal.foreground = task.pid + 100
    terminal.feed(b"mine\r")
    task.handlers = {SIGTTIN: lambda _: None}
    child = await launch(task, ["cat"])
    assert await child.wait(stops=True) == 128 + SIGTTIN
    terminal.foreground = child.pgid
    child.signal(18)
    await asyncio.sleep(0.01)
    assert await terminal.read_output() == b"mine\r\nmine\r\n"


async def test_resizing_and_hanging_up_send_signals(task, terminal):
    heard = []
    task.handlers = {**task.handlers, SIGWINCH: heard.append}
    child = await launch(task, ["cat"])
    terminal.resize(10, 40)
    terminal.hang_up()
    assert (heard, await child.wait()) == ([SIGWINCH], 129)
