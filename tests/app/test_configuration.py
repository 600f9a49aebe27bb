import pytest

from app.configuration import Configuration, ModelKey, Settings
from app.storage import DamagedDataError, NewerDataError

URL = "https://models.example/v1"


@pytest.fixture
def problems():
    return []


@pytest.fixture
def load(storage, tab_storage, problems):
    return lambda: Settings(storage, tab_storage, problems.append)


def test_the_key_is_stored_apart_from_the_configuration(load, storage):
    load().set_model(URL, "small", ModelKey("secret", lasting=True))
    assert load().model().api_key == "secret"
    assert "secret" not in storage["configuration"]


def test_a_key_for_this_tab_leaves_no_lasting_copy(load, storage, tab_storage):
    load().set_model(URL, "small", ModelKey("secret", lasting=True))
    load().set_model(URL, "small", ModelKey("secret", lasting=False))
    assert "secret" not in str(storage)
    assert load().key_for(URL) == ModelKey("secret", lasting=False)
    load().set_model(URL, "small", None)
    assert not tab_storage


@pytest.mark.parametrize(
    "other", ["https://other.example/v1", "http://models.example/v1", "https://models.example:8/v1"]
)
def test_a_key_goes_to_no_other_service(load, other):
    settings = load()
    settings.set_model(URL, "small", ModelKey("secret", lasting=True))
    settings.update(model_url=other)
    assert settings.model().api_key == ""


@pytest.mark.parametrize("fields", ['"theme": 3', '"recent_files": [1]', '"model_url": null'])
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
