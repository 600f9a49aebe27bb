"""One run of pip: its options, wherever they were set, and what every subcommand makes from them."""

from __future__ import annotations

import configparser
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from kernel.task import Task
from kernel.text import decode
from userland.options import Arguments, Option, UsageError
from userland.packages.console import Console
from userland.packages.environment import Environment
from userland.packages.errors import PackageError
from userland.packages.fetcher import Fetcher
from userland.packages.sources import Sources
from userland.progress import ProgressBar

_LISTS = ("extra-index-url", "find-links", "constraint", "requirement", "trusted-host")
_NEVER_PRESET = ("help", "version", "python", "isolated")


@dataclass
class Invocation:
    task: Task
    args: Arguments
    environment: Environment

    @cached_property
    def console(self) -> Console:
        verbosity = len(self.args.all("verbose")) - len(self.args.all("quiet"))
        has_bar = verbosity >= 0 and self.args.get("progress-bar") != "off"
        return Console(self.task, ProgressBar(self.task, has_bar), verbosity)

    @cached_property
    def fetcher(self) -> Fetcher:
        try:
            return Fetcher(
                self.task, float(self.args.get("timeout", "60")), int(self.args.get("retries", "3"))
            )
        except ValueError:
            raise UsageError("--timeout and --retries take numbers") from None

    @cached_property
    def sources(self) -> Sources:
        index = self.task.network.services.get("packages")
        sources = Sources(index.url if index else None)
        for key, value in self.args.given:
            sources.apply(key, value or "", self.task.cwd)
        return sources

    def choice(self, key: str, *allowed: str) -> str:
        """The value of an option that has few. The first is the default."""
        value = self.args.get(key, allowed[0])
        if value not in allowed:
            raise UsageError(f"option --{key}: invalid choice: {value!r} (choose from {', '.join(allowed)})")
        return value

    def check_virtual(self) -> None:
        if "require-virtualenv" in self.args and not self.environment.is_virtual:
            raise PackageError("Could not find an activated virtualenv (required).")


async def preset_options(
    task: Task, environment: Environment, subcommand: str, options: Sequence[Option]
) -> list[tuple[str, str | None]]:
    """The options that pip.conf and the PIP_ variables give."""
    values = await _configured(task, environment, subcommand)
    values |= {
        name[4:].lower().replace("_", "-"): text for name, text in task.env.items() if name[:4] == "PIP_"
    }
    given: list[tuple[str, str | None]] = []
    for option in (option for option in options if option.key not in _NEVER_PRESET):
        for name, takes in option.names.items():
            value = values.get(name.removeprefix("--"), "")
            if takes != "none":
                given += ((option.key, v) for v in (value.split() if option.key in _LISTS else [value]) if v)
            elif value.lower() not in ("", "0", "no", "false", "off"):
                given.append((option.key, None))
    return given


async def _configured(task: Task, environment: Environment, subcommand: str) -> dict[str, str]:
    home = task.env.get("HOME", "")
    paths = [
        "/etc/pip.conf",
        f"{home}/.pip/pip.conf",
        f"{task.env.get('XDG_CONFIG_HOME') or home + '/.config'}/pip/pip.conf",
    ]
    paths += [f"{environment.prefix}/pip.conf", task.env.get("PIP_CONFIG_FILE", "")]
    settings = configparser.RawConfigParser()
    for path in paths:
        if path and await task.fs.try_stat(path):
            try:
                settings.read_string(decode(await task.fs.read_file(path)).removeprefix("\ufeff"), path)
            except configparser.Error as failure:
                raise PackageError(f"{path} is not a valid configuration file: {failure}") from None
    sections = filter(settings.has_section, ("global", subcommand))
    return {name.replace("_", "-"): value for section in sections for name, value in settings.items(section)}
