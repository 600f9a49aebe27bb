import pytest

from app.accounts import Key, Services, ToolServer, github_lock, model_lock
from app.configuration import Settings
from app.storage import DamagedDataError
from system.protocol.session import GitHubSettings, McpServer, Program

URL = "https://models.example/v1"


@pytest.fixture
def problems():
    return []


@pytest.fixture
def load(storage, tab_storage, problems):
    return lambda: Settings(storage, tab_storage, problems.append).accounts


def test_every_key_reaches_the_kernel_and_is_stored_apart(load, storage):
    web, local = ToolServer("web", "https://tools.example/mcp"), ToolServer("local", argv=["js", "s.js"])
    secrets = {
        model_lock(URL): "secret-m",
        github_lock(Services.github_url): "secret-g",
        web.lock: "secret-w",
        local.lock: '{"A": "secret-l"}',
    }
    keys = {lock: Key(secret, lasting=True) for lock, secret in secrets.items()}
    load().update(keys, model_url=URL, model_name="m", context_window=8000, tool_servers=[web, local])
    hello = load().hello({})
    assert (hello.model.api_key, hello.model.context_window) == ("secret-m", 8000)
    assert hello.github == GitHubSettings(token="secret-g")
    assert hello.mcp == [
        McpServer("web", web.url, "secret-w"),
        McpServer("local", program=Program(local.argv, {"A": "secret-l"})),
    ]
    assert [name for name, text in storage.items() if "secret-" in text] == ["keys"]


def test_a_key_for_this_tab_leaves_no_lasting_copy(load, storage, tab_storage):
    for lasting in (True, False):
        load().update({model_lock(URL): Key("secret", lasting)})
    assert not storage
    assert load().keys == {model_lock(URL): Key("secret", lasting=False)}
    load().update({model_lock(URL): None})
    assert not tab_storage


@pytest.mark.parametrize(
    "other", ["https://other.example/v1", "http://models.example/v1", "https://models.example:8/v1"]
)
def test_a_key_goes_to_no_other_service(load, other):
    load().update({model_lock(URL): Key("secret", True)}, model_url=other, model_name="m", github_url=URL)
    assert (load().model().api_key, load().github().token) == ("", "")


@pytest.mark.parametrize(
    ("record", "fields"),
    [("accounts", '"model_url": null'), ("accounts", '"tool_servers": [{}]'), ("keys", '"keys": [3]')],
)
def test_a_damaged_record_gives_defaults_and_a_report(load, storage, problems, record, fields):
    storage[record] = f'{{"version": 1, {fields}}}'
    accounts = load()
    assert (accounts.services, accounts.keys) == (Services(), {})
    assert [type(problem) for problem in problems] == [DamagedDataError]
