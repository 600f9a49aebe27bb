"""A preset as a form or as JSON text, and back."""

from collections.abc import Mapping

import htpy as h

from app.components import area_field, field, select_field
from app.presets import INSTALLERS, INTERFACES, RUNTIMES, Preset, read_variables, write_variables
from app.words import join_words, split_words

_PLAIN = (
    "name",
    "program",
    "description",
    "directory",
    "runtime",
    "interface",
    "installer",
    "config_name",
    "detect",
)
PLACEHOLDERS = (
    "Arguments, variables and this file may hold {{base_url}}, {{model}}, {{api_key}}, {{config}} and"
    " {{config_dir}}. Add |sh or |json to quote one: {{model|json}}."
)


def texts(preset: Preset) -> dict[str, str]:
    """What each control of the form holds."""
    return {name: getattr(preset, name) for name in (*_PLAIN, "config")} | {
        "arguments": join_words(preset.arguments),
        "environment": write_variables(preset.environment),
        "install": join_words(preset.install),
    }


def from_texts(typed: Mapping[str, str], before: Preset) -> Preset:
    """A field that was not touched stays as in `before`, since JSON can say what a one-line field cannot."""
    shown = texts(before)

    def same(name: str) -> bool:
        return typed[name].replace("\n", "") == shown[name].replace("\n", "")

    return Preset(
        **{name: typed[name].strip() for name in _PLAIN},
        arguments=before.arguments if same("arguments") else split_words(typed["arguments"], "The arguments"),
        environment=(
            before.environment
            if typed["environment"] == shown["environment"]
            else read_variables(typed["environment"])
        ),
        install=split_words(typed["install"], "What to install"),
        config=typed["config"],
    )


def form_fields(preset: Preset) -> h.Node:
    shown = texts(preset)

    def line(label: str, name: str, hint: str | None = None) -> h.Element:
        return field(label, f"preset-{name}", hint, value=shown[name], autocomplete="off")

    def area(label: str, name: str, hint: str) -> h.Element:
        return area_field(
            label, f"preset-{name}", shown[name], hint, rows=min(shown[name].count("\n") + 3, 16)
        )

    def choice(label: str, name: str, choices: Mapping[str, str]) -> h.Element:
        return select_field(label, f"preset-{name}", choices, shown[name])

    return [
        h.div(".pair")[line("Name", "name"), line("Description", "description")],
        h.div(".pair")[line("Program", "program"), line("Directory", "directory")],
        line("Arguments", "arguments", "Quoted as in a shell. Nothing is expanded."),
        h.div(".pair")[choice("Runtime", "runtime", RUNTIMES), choice("Opens in", "interface", INTERFACES)],
        area(
            "Variables",
            "environment",
            "Lines of NAME=value. Presets are stored openly: for the key, use {{api_key}}.",
        ),
        h.div(".pair")[choice("Installed by", "installer", INSTALLERS), line("What to install", "install")],
        line(
            "Detected by", "detect", "A command or a file that the installer makes. By default, the program."
        ),
        line(
            "Configuration path", "config_name", "Within {{config_dir}}, a folder in memory for one launch."
        ),
        area("Configuration text", "config", PLACEHOLDERS),
    ]


def json_field(preset: Preset) -> h.Node:
    return area_field("The preset as JSON", "preset-json", preset.as_json(), PLACEHOLDERS, rows=24)
