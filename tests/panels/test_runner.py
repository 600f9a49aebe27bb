from dataclasses import replace

import pytest

from app.presets import BUILT_IN, Preset
from panels.runner.form import from_texts, texts
from system.protocol.files import WriteFile
from system.protocol.session import Hello, ModelSettings
from system.protocol.shell import OpenTerminal

AWKWARD = Preset("a", "b", arguments=["", "it's", "two\nlines", "#\\"], environment={"A": "x\ny=z"})


@pytest.mark.parametrize("preset", [*BUILT_IN, AWKWARD], ids=lambda preset: preset.name)
def test_the_form_and_json_lose_nothing(preset):
    shown = texts(preset)
    shown["arguments"] = shown["arguments"].replace("\n", "")  # As a one-line field does.
    assert from_texts(shown, preset) == Preset.from_json(preset.as_json()) == preset.checked()


def test_typed_arguments_are_split_and_not_expanded():
    typed = texts(AWKWARD) | {"arguments": "-m {{model}} 'a b' $HOME #", "environment": "A=1=2\n\nB="}
    edited = from_texts(typed, AWKWARD)
    assert (edited.arguments, edited.environment) == (
        ["-m", "{{model}}", "a b", "$HOME", "#"],
        {"A": "1=2", "B": ""},
    )


async def test_crush_would_find_a_crushrc_that_is_a_sound_script(kernel):
    """Bash stands in for Crush, with its two commands printing their arguments."""
    crush = next(preset for preset in BUILT_IN if preset.name == "Crush")
    stand_in = (
        'provider() { printf "<%s>" "$@"; }; model() { provider "$@"; }; . "$CRUSH_GLOBAL_CONFIG/crushrc"'
    )
    await kernel.call(WriteFile("stand-in", stand_in.encode()))
    await kernel.call(Hello(model=ModelSettings("https://models.example/v1", "it's $(m)", "sk-real")))
    program, output = replace(crush, program="bash", arguments=["stand-in"], runtime="auto").launch(), []
    assert await kernel.call(OpenTerminal("k", 24, 80, program=program), lambda e: output.append(e.data)) == 0
    printed = b"".join(output).decode()
    assert "<--base-url><https://models.example/v1><--api-key><pinion-placeholder-key>" in printed
    assert printed.endswith("<large><pinion/it's $(m)>")
