from tests.browser.workbench import Workbench, expect
from tests.servers.model import ModelServer, Refuse, Say, call

STORED = "JSON.stringify([{...localStorage}, document.body.innerHTML])"


def test_settings_say_what_failed_and_keep_the_key_where_they_are_told(page):
    app = Workbench(page).visit("/?open=settings")
    settings = app.panel("settings")
    settings.get_by_label("Endpoint").fill("example")
    app.press("Save and check")
    expect(settings).to_contain_text("Not saved. The endpoint must be")

    with ModelServer() as model:
        settings.get_by_label("Endpoint").fill(model.base_url)
        settings.get_by_label("Model name").fill("scripted")
        settings.get_by_label("API key").fill("wrong-key-12345")
        app.press("Save and check")
        expect(settings.get_by_role("alert")).to_contain_text("key")

        app.use_model(model, keep="For this tab only")
        assert model.key not in page.evaluate(STORED)
        assert app.sh("agent -p hello 2>/dev/null").strip() == "OK."
        app.press("Forget the key")
        expect(settings).to_contain_text("forgotten")
        assert model.key not in page.evaluate("JSON.stringify({...sessionStorage})")


def test_a_conversation_streams_stops_fails_and_comes_back(page, site_url):
    script = [
        Say("OK."),
        Say("![x](/missing.png) <b>raw</b> **bold**", call("run_command", command="echo li''ve; sleep 100")),
        Refuse(400, "The model is asleep."),
        Say(
            "", call("run_command", command=f"touch /tmp/m; mount -t fetch {site_url}static/logo.svg /tmp/m")
        ),
        Say("Half of a reply that never ends", stall=3),
    ]
    app = Workbench(page).visit("/?open=agent")
    agent = app.panel("agent")
    expect(agent).to_contain_text("Connect a model")
    with ModelServer(script) as model:
        app.use_model(model)
        app.give_task("First task")
        expect(agent.locator(".card-output")).to_have_text("live")
        expect(agent.locator(".prose")).to_have_text("[image: x] <b>raw</b> bold")
        expect(agent).to_contain_text("100 in · 10 out")
        app.press("Stop")

        app.press("Continue")
        expect(agent.get_by_role("alert")).to_contain_text("The model is asleep.")

        app.press("New conversation")
        app.give_task("Second task")
        expect(agent).to_contain_text(f"The agent asks to reach {site_url.rstrip('/')}")
        app.press("Refuse")
        expect(agent).to_contain_text("Half of")
        expect(agent).to_contain_text("You refused.")
        page.keyboard.press("Escape")
        expect(agent.get_by_role("button", name="Send")).to_be_visible()

    app.reload()
    expect(agent.locator(".agent-task")).to_have_text("Second task")
    app.press("Past conversations")
    page.get_by_role("menuitem", name="First task").click()
    expect(agent.locator(".card")).to_contain_text("sleep 100")
