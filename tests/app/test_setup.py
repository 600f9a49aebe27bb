import json
from pathlib import Path

import pytest

from app.errors import UserError
from app.setup import Binding, Setup, Setups, TaskDefinition
from panels.settings.preset_library import BUILT_IN, Preset, PresetLibrary
from panels.settings.setup_text import Manifest, as_text, read_manifest, read_setup, switched_off

PANELS = ["home", "files", "terminal", "agent", "deck"]
# As the first version stored it.
STORED = {
    "version": 1,
    "startup_panels": ["files"],
    "profiles": [{"name": "Py", "icon": "code", "command": "python", "directory": "~/a", "env": {"A": "1"}}],
    "tasks": [{"name": "Build", "command": "~/b.py 'a b'", "runtime": "python", "autostart": True}],
    "groups": [{"name": "Work", "panels": ["deck"], "tasks": ["Build"]}],
    "system_binds": [{"type": "bind", "source": "~/a", "target": "/opt", "placement": "before"}],
    "task_binds": [{"type": "ramfs", "target": "~/scratch"}],
    "any_origin": False,
    "origins": ["https://example.org:8443"],
}


def test_a_stored_setup_is_read_and_survives_json_with_a_byte_order_mark_and_crlf(storage):
    storage["setup"] = json.dumps(STORED)
    setup = Setups(storage, pytest.fail).current
    assert setup.tasks[0].argv() == ["/home/user/b.py", "a b"]
    assert setup.system_binds[0].command() == ["bind", "--before", "--", "/home/user/a", "/opt"]
    assert setup.allowed_origins() == ["https://example.org:8443"]
    assert read_setup("\ufeff" + as_text(setup).replace("\n", "\r\n"), PANELS) == setup
    assert read_manifest(as_text(Manifest("Mine", setup))) == Manifest("Mine", setup)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{\n "pet": true,,\n}', "Line 2, column 14"),
        ("[]", "must be an object"),
        pytest.param("[" * 100_000, "more than 2,000", id="deep"),
        ('{"pet": true, "pet": false}', "“pet” is given twice"),
        ('{"version": 2}', "newer Pinion"),
        ('{"pets": true}', "“pets” is not a field"),
        ('{"pet": 1}', "must be true or false"),
        ('{"launcher": ["nope"]}', "“nope” is not a panel"),
        ('{"tasks": [{"name": "a"}]}', r"tasks\[0\].*command is needed"),
        ('{"tasks": [{"name": "a", "command": "x", "runtime": "perl"}]}', "must be one of: shell"),
        ('{"tasks": [{"name": "a", "command": "\'x", "runtime": "js"}]}', "No closing quotation"),
        ('{"profiles": [{"name": "a", "env": {"A B": ""}}]}', "A B"),
        ('{"profiles": [{"name": "a", "env": {"A": "\\u0000"}}]}', "holds a character"),
        ('{"profiles": [{"name": "a"}, {"name": "a"}]}', "Two profiles"),
        ('{"groups": [{"name": "g", "tasks": ["t"]}]}', "not a task"),
        ('{"task_binds": [{"source": "/a", "target": "b"}]}', "must begin with /"),
        ('{"origins": ["https://a.test/path"]}', "not an origin"),
        ('{"origins": ["https://a.test:99999"]}', "not an origin"),
    ],
)
def test_wrong_json_is_refused_with_its_place(text, complaint):
    with pytest.raises(UserError, match=complaint):
        read_setup(text, PANELS)


@pytest.mark.parametrize("text", ["{", '{"version": 1, "tasks": 3}', '{"version": 9}'])
def test_an_unreadable_setup_is_kept_and_closes_the_network(storage, text):
    storage["setup"], reports = text, []
    setups = Setups(storage, reports.append)
    assert (setups.current.allowed_origins(), len(reports)) == ([], 1)
    with pytest.raises(UserError, match="could not be read"):
        setups.update(pet=True)
    assert storage["setup"] == setups.unreadable == text


async def test_binds_are_commands_that_the_shell_knows(run):
    for binding in (
        Binding("inline", "-r; $(text)\n", "~/f", access="read-only"),
        Binding("ramfs", "", "/opt", "after"),
        Binding("bind", "~", "/mnt", access="copy-on-write"),
    ):
        done = await run(*binding.command())
        assert (done.status, done.err) == (0, "")


def test_the_manual_s_example_is_valid():
    manual = (Path(__file__).parents[2] / "docs" / "workspaces.md").read_text()
    assert read_setup(manual.split("```json")[1].split("```")[0], [*PANELS, "runtime"]).groups


def test_switching_off_leaves_nothing_that_acts_by_itself():
    setup = switched_off(read_setup(json.dumps(STORED), PANELS))
    assert not any(each.enabled for each in setup.system_binds + setup.task_binds)
    assert [(task.name, task.autostart) for task in setup.tasks] == [("Build", False)]


def test_presets_are_valid_and_the_user_s_own_last(storage):
    for preset in BUILT_IN:
        assert read_setup(as_text(preset.setup), PANELS) == preset.setup
    mine = Preset("Mine", "", Setup(tasks=[TaskDefinition("t", "true")]))
    PresetLibrary(storage).add(mine)
    library = PresetLibrary(storage)
    assert library.all()["Mine"] == mine
    with pytest.raises(UserError, match="already"):
        library.add(Preset("Standard"))
    library.remove("Mine")
    assert library.own() == []
