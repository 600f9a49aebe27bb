"""Who this program is, and the children that it starts, which are tasks of the kernel."""

import errno
import os
import posix
import signal
import stat
import subprocess
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

from .kernel import Kernel
from .patching import provide

USER = 1000
_SHELL = "/bin/sh"


def install(kernel: Kernel, pid: int, parent: int) -> None:
    _install_identity(kernel, pid, parent)
    _install_waiting(kernel)
    _install_starting(kernel)
    _install_subprocess(kernel)


def _install_identity(kernel: Kernel, pid: int, parent: int) -> None:
    def constant(name: str, value: object) -> None:
        def get() -> object:
            return value

        get.__name__ = name
        provide(os, posix)(get)

    for name in ("getuid", "geteuid", "getgid", "getegid"):
        constant(name, USER)
    constant("getpid", pid)
    constant("getppid", parent)

    @provide(os, posix)
    def getpgid(pid: int) -> int:
        return int(kernel.call("group", pid))

    @provide(os, posix)
    def getpgrp() -> int:
        return getpgid(0)

    @provide(os, posix)
    def setpgrp() -> None:
        kernel.call("new_group", False)

    @provide(os, posix)
    def setsid() -> None:
        kernel.call("new_group", True)


def _install_waiting(kernel: Kernel) -> None:
    @provide(os, posix)
    def waitpid(pid: int, options: int, /) -> tuple[int, int]:
        child, status, killer = kernel.call("wait", pid, not options & os.WNOHANG) or (0, 0, 0)
        return child, killer or status << 8

    @provide(os, posix)
    def wait() -> tuple[int, int]:
        return waitpid(-1, 0)

    @provide(os, posix)
    def pidfd_open(pid: int, flags: int = 0) -> int:
        """Return a descriptor that is ready to read once the process has ended."""
        return kernel.adopt(kernel.call("watch_exit", pid), stat.S_IFIFO)


def _launch(kernel: Kernel, env: Mapping[Any, Any] | None, fds: Mapping[int, int]) -> dict[str, Any]:
    return {
        "env": [
            [os.fsdecode(part) for part in item] for item in (os.environ if env is None else env).items()
        ],
        "fds": [(new, kernel.handle(old)) for new, old in fds.items()],
    }


def _inherited(kernel: Kernel) -> dict[int, int]:
    return {fd: fd for fd in kernel.inheritable()}


def _as_path(file: Any) -> str:
    """The kernel looks on PATH for a name with no slash."""
    path = os.fsdecode(file)
    return path if "/" in path else f"./{path}"


def _install_starting(kernel: Kernel) -> None:
    @provide(os, posix)
    def execve(path: Any, argv: Sequence[Any], env: Mapping[Any, Any] | None) -> NoReturn:
        how = _launch(kernel, env, _inherited(kernel)) | {"file": _as_path(path)}
        kernel.call("exec", [os.fsdecode(word) for word in argv], how)
        raise AssertionError("exec returned")

    @provide(os, posix)
    def execv(path: Any, argv: Sequence[Any], /) -> NoReturn:
        execve(path, argv, None)

    @provide(os, posix)
    def system(command: Any) -> int:
        how = _launch(kernel, None, _inherited(kernel)) | {
            "file": _SHELL,
            "default_signals": [signal.SIGPIPE],
        }
        child = kernel.call("spawn", ["sh", "-c", os.fsdecode(command)], how)
        interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            return os.waitpid(child, 0)[1]
        finally:
            signal.signal(signal.SIGINT, interrupt)


def _install_subprocess(kernel: Kernel) -> None:
    def fork_exec(*arguments: Any) -> int:
        """Takes what `subprocess` gives `_posixsubprocess.fork_exec`."""
        argv, candidates, close_fds, kept, cwd, env, stdin, _, _, stdout, _, stderr = arguments[:12]
        _, error_pipe, restore_signals, session, group, gid, groups, uid, umask, before = arguments[12:22]
        if {gid, uid} - {None, USER} or groups:
            raise PermissionError(errno.EPERM, "there is only one user")
        session, group = _instead_of_fork(before, bool(session), group)
        fds = {fd: fd for fd in kernel.inheritable() if fd < 3 or not close_fds}
        fds |= {fd: fd for fd in kept if fd != error_pipe}
        fds |= {new: old for new, old in enumerate((stdin, stdout, stderr)) if old != -1}
        how: dict[str, Any] = _launch(
            kernel, None if env is None else dict(item.split(b"=", 1) for item in env), fds
        ) | {
            "cwd": None if cwd is None else os.fsdecode(cwd),
            "umask": umask & 0o777 if umask >= 0 else None,
            "group": group if group >= 0 else None,
            "session": session,
            "default_signals": [signal.SIGPIPE] if restore_signals else [],
        }
        words = [os.fsdecode(word) for word in argv]
        if any("\0" in word for word in (*words, *(part for item in how["env"] for part in item))):
            raise ValueError("embedded null byte")
        return _spawn_first(kernel, words, candidates, how, cwd)

    vars(subprocess).update(_can_fork_exec=True, _fork_exec=fork_exec)
    safe = vars(subprocess)["_del_safe"]
    for name in ("waitpid", "waitstatus_to_exitcode", "WIFSTOPPED", "WSTOPSIG", "WNOHANG"):
        setattr(safe, name, getattr(os, name))
    safe.ECHILD = errno.ECHILD


def _instead_of_fork(before: Callable[[], object] | None, session: bool, group: int) -> tuple[bool, int]:
    if before not in (None, os.setsid, os.setpgrp):
        raise subprocess.SubprocessError("preexec_fn needs fork, which a browser lacks")
    return session or before is os.setsid, 0 if before is os.setpgrp else group


def _spawn_first(
    kernel: Kernel, argv: list[str], candidates: Sequence[bytes], how: dict[str, Any], cwd: Any
) -> int:
    reason = OSError(errno.ENOENT, os.strerror(errno.ENOENT))
    for candidate in candidates:
        try:
            return int(kernel.call("spawn", argv, how | {"file": _as_path(candidate)}))
        except OSError as failure:
            if reason.errno in (errno.ENOENT, errno.ENOTDIR):
                reason = failure
    reason.filename = cwd if cwd is not None and not os.path.isdir(cwd) else argv[0]
    raise reason
