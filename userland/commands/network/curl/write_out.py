"""The report that curl's --write-out prints after each transfer."""

import json
import re
from collections.abc import Mapping

import httpx

from kernel.task import Task
from kernel.text import encode

_TOKEN = re.compile(r"%(header)?\{([^}]*)\}|%%|\\[nrt]|[^%\\]+|.", re.DOTALL)
_ESCAPES = {"%%": "%", "\\n": "\n", "\\r": "\r", "\\t": "\t"}

Value = str | int | float | None


async def write_out(task: Task, template: str, values: Mapping[str, Value], headers: httpx.Headers) -> None:
    fd = 1
    for token in _TOKEN.finditer(template):
        is_header, name = token.groups()
        if name is None:
            text = _ESCAPES.get(token[0], token[0])
        elif is_header:
            text = next(iter(headers.get_list(name)), "")
        elif name in ("stdout", "stderr"):
            fd, text = 1 if name == "stdout" else 2, ""
        elif name == "onerror":
            if not values["exitcode"]:
                return
            text = ""
        elif name in ("json", "header_json"):
            text = json.dumps(values if name == "json" else {key: headers.get_list(key) for key in headers})
        elif name in values:
            text = _shown(name, values[name])
        else:
            await task.warn(f"curl: unknown --write-out variable: '{name}'")
            continue
        await task.write(encode(text), task.file(fd))


def _shown(name: str, value: Value) -> str:
    if isinstance(value, float):
        return f"{value:.6f}"
    return f"{value:03}" if name.endswith("_code") else "" if value is None else str(value)
