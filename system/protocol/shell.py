"""Messages that run scripts and terminals."""

from dataclasses import dataclass, field

from system.protocol.frames import Message, Request
from system.protocol.session import Program


@dataclass
class Output(Message):
    fd: int
    data: bytes


@dataclass
class Finished(Message):
    status: int
    stdout: bytes
    stderr: bytes


@dataclass
class Exec(Request[Finished, Output]):
    """Run a script in the client's lasting shell, after any that came before. A cancel gives status 130."""

    script: str
    cwd: str | None = None
    env: dict[str, str] | None = None
    stdin: bytes = b""
    stream: bool = False
    """Send output as events while it is made, instead of in the result."""


@dataclass
class OpenTerminal(Request[int, Output]):
    """Run a program on a new terminal, and give its exit status. A cancel hangs the terminal up."""

    key: str
    """The client's own name for this terminal. Input may follow at once."""
    rows: int
    columns: int
    cwd: str | None = None
    argv: list[str] = field(default_factory=lambda: ["bash", "-l"])
    env: dict[str, str] = field(default_factory=dict)
    program: Program | None = None
    """Launch this instead of `argv`, lending it the model."""
    runtime: str = "auto"
    binds: list[list[str]] = field(default_factory=list)
    """`bind` and `mount` commands, for this terminal alone."""
    needs_cwd: bool = False
    """Fail if `cwd` is missing, instead of starting at home."""


@dataclass
class TerminalInput(Request[None, None]):
    key: str
    data: bytes


@dataclass
class ResizeTerminal(Request[None, None]):
    key: str
    rows: int
    columns: int
