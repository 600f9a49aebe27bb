"""Reads just enough of a WebAssembly module to tell which runtime provides its imports."""

import errno
from io import BytesIO

from kernel.errors import error
from kernel.files import File
from kernel.task import Task
from kernel.text import decode

_MODULE_HEADER = b"\0asm\1\0\0\0"
_IMPORT_SECTION = 2
_FUNCTION = 0
_MAX_IMPORT_BYTES = 1 << 20
_PROVIDERS = {"wasi_snapshot_preview1": "wasi", "gojs": "gojs", "go": "gojs"}


async def runtime_for(task: Task, file: File) -> str:
    """`wasi` or `gojs`. Raises `ENOEXEC`, with the reason, for a module that neither can run."""
    header = await file.read(len(_MODULE_HEADER))
    if header != _MODULE_HEADER:
        if header.startswith(b"\0asm") and header.endswith(b"\1\0"):
            raise _unrunnable("it is a WebAssembly component; build it for WASI preview 1 (wasip1)")
        raise _unrunnable("it is not a WebAssembly module")
    imports = BytesIO(await _import_section(task, file))
    needed = set()
    for _ in range(_number(imports)):
        module, name = _name(imports), _name(imports)
        if module not in _PROVIDERS or _number(imports) != _FUNCTION:
            raise _unrunnable(f"it imports {module}.{name}, which neither WASI preview 1 nor Go provides")
        _number(imports)
        needed.add(_PROVIDERS[module])
    if len(needed) > 1:
        raise _unrunnable("it imports from both WASI and Go's JavaScript host")
    return needed.pop() if needed else "wasi"


async def _import_section(task: Task, file: File) -> bytes:
    while head := await task.read(file, 6):
        reader = BytesIO(head[1:])
        size = _number(reader)
        file.unread(reader.read())
        if head[0] == _IMPORT_SECTION:
            return await file.read(min(size, _MAX_IMPORT_BYTES)) if size else b""
        if head[0] > _IMPORT_SECTION:
            break
        file.seek(size, 1)
    return b"\0"


def _number(reader: BytesIO) -> int:
    """An unsigned LEB128 of 32 bits."""
    value = 0
    for shift in range(0, 35, 7):
        if not (byte := reader.read(1)):
            break
        value |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return value
    raise _unrunnable("the WebAssembly module is damaged")


def _name(reader: BytesIO) -> str:
    length = _number(reader)
    name = reader.read(min(length, _MAX_IMPORT_BYTES))
    if len(name) < length:
        raise _unrunnable("the WebAssembly module is damaged")
    return decode(name)


def _unrunnable(why: str) -> OSError:
    return error(errno.ENOEXEC, f"cannot execute: {why}")
