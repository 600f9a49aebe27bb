"""Other people's agents: how each is installed, configured and started. The launcher and the Agent panel share them."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

from app.errors import UserError
from app.paths import HOME, resolved
from app.shapes import ShapeError, shaped
from app.storage import Record, Storage
from system.protocol.session import Program

RUNTIMES = {
    "auto": "By the file",
    "python": "Python",
    "js": "JavaScript",
    "wasi": "WASI",
    "gojs": "Go WebAssembly",
}
INSTALLERS = {"": "Nothing", "pip": "pip install", "pkg": "pkg install"}
INTERFACES = {"terminal": "A terminal", "acp": "The Agent panel (ACP)"}


@dataclass(frozen=True)
class Preset:
    """`arguments`, `environment` and `config` may hold the placeholders of `Program`."""

    name: str
    program: str
    description: str = ""
    arguments: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    directory: str = "~"
    runtime: str = "auto"
    interface: str = "terminal"
    installer: str = ""
    # The installer's arguments. If there are none, the user is asked for an address.
    install: list[str] = field(default_factory=list)
    config_name: str = ""
    config: str = ""
    # The command or file whose presence means that it is installed, if that is not `program`.
    detect: str = ""

    def launch(self) -> Program:
        argv = [from_home(self.program), *self.arguments]
        return Program(argv, self.environment, self.runtime, self.config_name, self.config, self.name)

    def check_choices(self) -> None:
        for name, choices in (("runtime", RUNTIMES), ("installer", INSTALLERS), ("interface", INTERFACES)):
            if getattr(self, name) not in choices:
                raise UserError(f"“{name}” must be one of: {', '.join(map(json.dumps, choices))}.")

    def checked(self) -> "Preset":
        self.check_choices()
        if not (self.name.strip() and self.program.strip()):
            raise UserError("A preset needs a name and a program.")
        if self.config and not self.config_name:
            raise UserError("The configuration file needs a name.")
        if self.config_name.startswith(("/", "~")) or ".." in self.config_name.split("/"):
            raise UserError("The configuration file’s name must be a relative path, without “..”.")
        check_variables(self.environment)
        return self

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=2, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "Preset":
        # Python's parser would overflow the browser's stack on deep nesting.
        if len(re.findall(r"[\[{]", re.sub(r'"(?:[^"\\]|\\.)*"?', "", text))) > 100:
            raise UserError("That JSON has far more brackets than a preset has.")
        try:
            return shaped(cls, json.loads(text))
        except ValueError as problem:
            raise UserError(f"That is not valid JSON: {problem}.") from None


def from_home(command: str) -> str:
    return resolved(command, HOME) if command.startswith("~/") else command


def check_variables(environment: dict[str, str]) -> None:
    for name in environment:
        if not (name.isascii() and name.isidentifier()):
            raise UserError(f"“{name}” cannot be the name of a variable.")


def read_variables(text: str) -> dict[str, str]:
    """Lines of NAME=value."""
    lines = [line for line in text.split("\n") if line.strip()]
    for number, line in enumerate(lines, 1):
        if "=" not in line:
            raise UserError(f"Variable {number} is not written as NAME=value.")
    environment = {name.strip(): value for name, _, value in (line.partition("=") for line in lines)}
    check_variables(environment)
    return environment


def write_variables(environment: dict[str, str]) -> str:
    return "\n".join(f"{name}={value}" for name, value in environment.items())


_SHELL_GPT_START = '''\
# Starts ShellGPT, which then loads this same file as its one tool.
import sys
import types

if __name__ == "__main__":
    # It imports readline, which this Python lacks, and never uses it.
    sys.modules.setdefault("readline", types.ModuleType("readline"))
    from sgpt import cli

    sys.exit(cli())

from sgpt.llm_functions.common import execute_shell


class Function(execute_shell.Function):
    """Runs a Bash command, if the user agrees, and returns its output."""

    @classmethod
    def execute(cls, shell_command):
        if input("Run it? [y/N] ").strip().lower() != "y":
            return "The user refused."
        return super().execute(shell_command)
'''
_CRUSHRC = """\
provider add pinion --type openai-compat --base-url {{base_url|sh}} --api-key {{api_key|sh}}
model add pinion/{{model|sh}} --context-window 128000
model large pinion/{{model|sh}}
"""
BUILT_IN = (
    Preset(
        "Pinion agent",
        "agent",
        "Pinion’s own agent, in a terminal.",
    ),
    Preset(
        "ShellGPT",
        "python",
        "A command-line assistant from PyPI. It runs the commands that you agree to.",
        # Its Markdown output needs a thread, and it imports click without depending on it.
        ["{{config}}", "--repl", "temp", "--no-md", "--no-cache"],
        {
            "API_BASE_URL": "{{base_url}}",
            "DEFAULT_MODEL": "{{model}}",
            "OPENAI_API_KEY": "{{api_key}}",
            "OPENAI_FUNCTIONS_PATH": "{{config_dir}}",
        },
        installer="pip",
        install=["shell-gpt==1.5.1", "click"],
        config_name="start.py",
        config=_SHELL_GPT_START,
        detect="sgpt",
    ),
    Preset(
        "Crush",
        "crush",
        "Charm’s coding agent. You supply the address of a build for GOOS=js GOARCH=wasm.",
        environment={"CRUSH_GLOBAL_CONFIG": "{{config_dir}}"},
        runtime="gojs",
        installer="pkg",
        config_name="crushrc",
        config=_CRUSHRC,
    ),
)
UNTRIED = ("Crush",)
"""Written from the program's documentation, and never run with its real binary."""


@dataclass(frozen=True)
class _Saved:
    presets: list[Preset] = field(default_factory=list)


class Presets:
    """Presets are known by name. One that the user saves under a built-in name overrides that."""

    def __init__(self, storage: Storage, report: Callable[[Exception], None]) -> None:
        self._record = Record(storage, "presets", "the launcher’s presets")
        self._report = report

    def all(self) -> dict[str, Preset]:
        return {each.name: each for each in BUILT_IN} | self.own()

    def own(self) -> dict[str, Preset]:
        try:
            return {each.name: each for each in shaped(_Saved, self._record.load() or {}).presets}
        except UserError as error:
            self._report(self._record.damaged() if isinstance(error, ShapeError) else error)
            return {}

    def save(self, preset: Preset, replacing: str = "") -> None:
        if preset.checked().name != replacing and preset.name in self.all():
            raise UserError(f"There is already a preset called “{preset.name}”.")
        own = self.own()
        own[replacing or preset.name] = preset
        self._store([each for each in own.values() if each not in BUILT_IN])

    def remove(self, name: str) -> None:
        """Delete one of the user's presets, or reset a built-in one."""
        self._store([each for each in self.own().values() if each.name != name])

    def _store(self, presets: list[Preset]) -> None:
        self._record.save(asdict(_Saved(presets)))
