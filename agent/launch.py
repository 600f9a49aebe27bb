"""Gets a task ready to run someone else's agent: its configuration in memory, and a key that is not the real one."""

import json
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from kernel.binding import mount
from kernel.drivers.tree import memory
from kernel.errors import Refusal
from kernel.network import Service
from kernel.runtimes import Executable
from kernel.runtimes.foreign import find_as
from kernel.task import Task
from kernel.text import encode

PLACEHOLDER_KEY = "pinion-placeholder-key"
CONFIG_DIRECTORY = "/run"
_FILTERS: dict[str, Callable[[str], str]] = {"": str, "sh": shlex.quote, "json": json.dumps}
_placeholders = re.compile(r"\{\{(base_url|model|api_key|config|config_dir)(?:\|(sh|json))?\}\}").sub


@dataclass(frozen=True, slots=True)
class Launch:
    """`argv`, `env` and `config` may hold placeholders: `{{model}}`, or quoted, `{{model|sh}}` or `{{model|json}}`."""

    argv: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)
    runtime: str = "auto"
    config_name: str = ""
    """The configuration's path below `CONFIG_DIRECTORY`, which only this task and its children see."""
    config: str = ""
    name: str = ""


async def prepare(child: Task, launch: Launch, model: Service | None) -> Executable:
    """`child` has not started. Whatever it sends to `model`'s origin gets the real key from the gate."""
    if not launch.argv:
        raise Refusal("There is no program to launch.", "EINVAL")
    if launch.config_name.startswith(("/", "~")) or ".." in launch.config_name.split("/"):
        raise Refusal(f"The configuration file's name must be a path inside {CONFIG_DIRECTORY}.", "EINVAL")
    config = f"{CONFIG_DIRECTORY}/{launch.config_name}"
    values = {"api_key": PLACEHOLDER_KEY, "config": config, "config_dir": CONFIG_DIRECTORY}
    values |= {"base_url": model.url, "model": model.settings["name"]} if model else {}

    def value(match: re.Match[str]) -> str:
        if match[1] not in values:
            raise Refusal("This program needs a model. Set one up in Settings.", "EINVAL")
        return _FILTERS[match[2] or ""](values[match[1]])

    await mount(child, {"": memory(child.kernel.now)}, "configuration", CONFIG_DIRECTORY)
    if launch.config_name:
        await child.fs.makedirs(config.rpartition("/")[0])
        await child.fs.write_file(config, encode(_placeholders(value, launch.config)))
    child.env = {**child.env, **{name: _placeholders(value, text) for name, text in launch.env.items()}}
    child.network = replace(child.network, lent=model)
    argv = [_placeholders(value, word) for word in launch.argv]
    try:
        executable = await find_as(child, argv[0], launch.runtime)
    except OSError as failure:
        why = "it is not installed" if isinstance(failure, FileNotFoundError) else failure.strerror
        raise Refusal(f"{argv[0]} cannot be started: {why}.", "ENOENT") from None
    child.argv = executable.arguments(argv)
    return executable
