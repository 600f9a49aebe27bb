"""Linux's signal numbers, and the exception that unwinds a task when a signal ends it."""

_CLASSIC = """HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT
    CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"""

NAMES = {
    **dict(enumerate(_CLASSIC.split(), 1)),
    34: "RTMIN",
    **{34 + step: f"RTMIN+{step}" for step in range(1, 16)},
    **{64 - step: f"RTMAX-{step}" for step in range(14, 0, -1)},
    64: "RTMAX",
}
NUMBERS = {name: number for number, name in NAMES.items()}

SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGPIPE, SIGALRM, SIGTERM = 1, 2, 3, 9, 13, 14, 15
SIGCHLD, SIGCONT, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH = 17, 18, 19, 20, 21, 22, 23, 28

STOPPING = frozenset({SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU})
HARMLESS = frozenset({0, SIGCHLD, SIGCONT, SIGURG, SIGWINCH})


def parse_signal(text: str) -> int | None:
    """The signal that `9`, `kill`, `KILL` or `SIGKILL` names; `0` is the null signal."""
    if text.isascii() and text.isdigit() and len(text) < 10:
        return int(text) if int(text) <= 64 else None
    return NUMBERS.get(text.upper().removeprefix("SIG"))


class Killed(BaseException):
    """Raised inside a task that a signal ends. Clean up in `finally` and let it pass."""

    def __init__(self, signal: int) -> None:
        super().__init__(signal)
        self.signal = signal
