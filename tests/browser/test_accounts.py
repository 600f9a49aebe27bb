"""Settings for the model, GitHub and MCP servers, and that they reach the kernel and `window.pinion`."""

from tests.browser.test_agent_panel import done
from tests.browser.test_github import forgive_statuses
from tests.browser.workbench import Workbench, expect
from tests.servers import sdk
from tests.servers.github import TOKEN, GitHubServer
from tests.servers.model import ModelServer, Say, call

LASTING = "JSON.stringify([{...localStorage}, document.body.innerHTML])"
FOR_TAB = "JSON.stringify({...sessionStorage})"


def test_accounts_are_checked_kept_used_and_forgotten(page, console_errors):
    app = Workbench(page).visit("/?open=settings")
    settings = app.panel("settings")
    with ModelServer() as model, GitHubServer() as github:
        each_failure_is_named(app, settings, model, github)
        openrouter_signs_in(app, settings, model)
        assert app.sh("agent -p hello 2>/dev/null").strip() == "OK."
        with sdk.mcp_over_http("newer") as url:
            mcp_servers_give_tools(app, model, url)
        secrets = (model.key, TOKEN, sdk.TOKEN, "private-note")
        assert [secret for secret in secrets if secret in page.evaluate(LASTING)] == []
        assert all(secret in page.evaluate(FOR_TAB) for secret in secrets)
        app.launch("Settings")
        for purpose in ("Model", "GitHub", "MCP server web", "MCP server local"):
            app.press(f"Forget the key: {purpose}")
        assert [secret for secret in secrets if secret in page.evaluate(FOR_TAB)] == []
        assert "refused the key" in app.sh("! agent -p hello 2>&1")
    forgive_statuses(console_errors)


def each_failure_is_named(app, settings, model, github):
    app.press("Ollama")
    expect(settings.get_by_label("Endpoint")).to_have_value("http://localhost:11434/v1")
    settings.get_by_label("Endpoint").fill("example")
    app.press("Save and check")
    expect(settings).to_contain_text("Not saved. The endpoint must be")

    settings.get_by_label("Endpoint").fill(model.base_url)
    app.press("Browse")
    expect(app.dialog).to_contain_text("1,000,000 tokens · $3.00 in, $15.00 out")
    app.dialog.get_by_role("searchbox").fill("scri")
    app.page.keyboard.press("Enter")
    expect(settings.get_by_label("Model name")).to_have_value("scripted")
    settings.get_by_label("API key").fill("wrong-key-12345")
    settings.get_by_label("GitHub API address").fill(github.origin)
    settings.get_by_label("GitHub token").fill(TOKEN)
    app.press("Save and check")
    expect(settings.locator("[data-check=model]")).to_contain_text("refused the key")
    expect(settings.locator("[data-check=github]")).to_contain_text("belongs to octo")
    github.token = "expired"


def openrouter_signs_in(app, settings, model):
    settings.get_by_label("For this tab only").check()
    settings.get_by_label("Kind of service").select_option("OpenRouter")
    app.press("Sign in with OpenRouter")
    expect(settings.locator("[data-check=model]")).to_contain_text("The service answers")
    expect(settings.locator("[data-check=github]").get_by_role("alert")).to_contain_text("token")
    assert model.sign_ins == {}


def mcp_servers_give_tools(app, model, url):
    app.write("server.mjs", sdk.bundle("mcp-older"))
    for name, place, secret in (("web", url, sdk.TOKEN), ("local", "js server.mjs", "NOTE=private-note")):
        app.press("Add a server")
        app.dialog.get_by_label("Name", exact=True).fill(name)
        app.dialog.get_by_label("Address or command").fill(place)
        app.dialog.get_by_label("Token or variables").fill(secret)
        app.dialog.get_by_label("For this tab only").check()
        app.press("Save", app.dialog)
    calls = call("mcp_web_add", a=1, b=2), call("mcp_local_note_write", path="note")
    model.script = [Say("", *calls), done("Both answered.")]
    app.give_task("Use the tools")
    for subject in ("add on web", "note.write on local"):
        expect(app.page.get_by_role("group", name="Approval")).to_contain_text(subject)
        app.press("Allow")
    expect(app.panel("agent")).to_contain_text("Both answered.")
    assert (model.results(), app.read("note")) == (["3", "written"], b"private-note")
    app.sh("agent -p again")
    assert {"mcp_web_add", "mcp_local_add"} <= {
        tool["function"]["name"] for tool in model.requests[-1]["tools"]
    }
