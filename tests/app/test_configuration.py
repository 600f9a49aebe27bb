import pytest

from app.configuration import Configuration, Settings
from app.storage import DamagedDataError, NewerDataError


@pytest.fixture
def problems():
    return []


@pytest.fixture
def load(storage, tab_storage, problems):
    return lambda: Settings(storage, tab_storage, problems.append)


@pytest.mark.parametrize("fields", ['"theme": 3', '"recent_files": [1]'])
def test_a_damaged_configuration_gives_defaults_and_a_report(load, storage, problems, fields):
    storage["configuration"] = f'{{"version": 1, {fields}}}'
    assert load().current == Configuration()
    assert [type(problem) for problem in problems] == [DamagedDataError]


def test_a_newer_configuration_is_left_alone(load, storage):
    storage["configuration"] = newer = '{"version": 9}'
    settings = load()
    with pytest.raises(NewerDataError):
        settings.update(theme="light")
    assert (settings.current.theme, storage["configuration"]) == ("light", newer)


def test_recent_files_are_few_and_not_repeated(load):
    for name in "abcdefghijc":
        load().note_recent(name)
    assert "".join(load().current.recent_files) == "cjihgfed"
