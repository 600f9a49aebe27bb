from dataclasses import replace

import pytest

from app.errors import UserError
from app.presets import BUILT_IN, Preset, Presets

CRUSH = next(preset for preset in BUILT_IN if preset.name == "Crush")


@pytest.fixture
def presets(storage):
    return Presets(storage, pytest.fail)


def test_a_built_in_preset_is_overridden_and_reset(presets):
    presets.save(replace(CRUSH, directory="~/p"), "Crush")
    assert presets.all()["Crush"].directory == "~/p"
    presets.remove("Crush")
    assert list(presets.all().values()) == list(BUILT_IN)


def test_own_presets_are_made_renamed_and_deleted_but_never_overwritten(presets):
    presets.save(Preset("a", "x"))
    for taken in ("a", "Crush"):
        with pytest.raises(UserError, match="already"):
            presets.save(Preset(taken, "y"))
    presets.save(Preset("b", "x"), "a")
    assert list(presets.own()) == ["b"]
    presets.remove("b")
    assert not presets.own()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("{", "not valid JSON"),
        ("[" * 100_000, "brackets"),
        ('{"name": "a"}', "program"),
        ('{"name": "a", "program": "b", "args": []}', "args"),
        ('{"name": "a", "program": "b", "arguments": [1]}', "arguments"),
        ('{"name": "a", "program": "b", "runtime": "jvm"}', "runtime"),
        ('{"name": "a", "program": "b", "config_name": "../x"}', "relative"),
        ('{"name": "a", "program": "b", "environment": {"A B": ""}}', "variable"),
    ],
    ids=range(8),
)
def test_bad_json_is_explained(text, complaint):
    with pytest.raises(UserError, match=complaint):
        Preset.from_json(text).checked()
