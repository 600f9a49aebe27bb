"""The Agent panel's controls. One page serves them all, because starting it is the slow part."""

from pathlib import Path

from tests.browser.test_github import forgive_statuses
from tests.browser.workbench import Workbench, expect
from tests.servers.model import ModelServer, Refuse, Say, call

PASTE_IMAGE = """async (box) => {
    const canvas = new OffscreenCanvas(8, 8);
    canvas.getContext("2d").fillRect(0, 0, 8, 4);
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], "a.png", { type: "image/png" }));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
}"""


def run(command, text=""):
    return Say(text, call("run_command", command=command))


def done(summary):
    return Say("", call("task_complete", summary=summary))


def test_the_controls_of_the_agent_panel(page, site_url, console_errors):
    app = Workbench(page).visit("/?open=agent")
    agent = app.panel("agent")
    expect(agent).to_contain_text("Connect a model")
    app.sh("mkdir -p p/src; echo one > p/src/notes.txt; echo TOKEN=hunter2hunter2 > p/.env")
    with ModelServer() as model:
        app.use_model(model)
        app.work_in("~/p")
        streams_stops_and_fails(app, agent, model, site_url)
        plans_from_a_mention_and_an_image(app, agent, model)
        is_corrected_then_undone(app, agent, model)
        pauses_at_a_cap_and_reads_a_granted_secret(app, agent, model)
        keeps_one_of_two_forks(app, agent, model)
    app.pick("Past conversations", "First task")
    expect(agent.locator(".card").first).to_contain_text("sleep 100")
    with page.expect_download() as download:
        app.pick("More$", "Export as Markdown")
    assert download.value.suggested_filename == "first-task.md"
    assert "sleep 100" in Path(download.value.path()).read_text()
    forgive_statuses(console_errors)


def streams_stops_and_fails(app, agent, model, site_url):
    model.script = [
        run("echo li''ve; sleep 100", "![x](/missing.png) <b>raw</b> **bold**"),
        Refuse(400, "The model is asleep."),
        run(f"touch /tmp/m; mount -t fetch {site_url}pinion.js /tmp/m"),
        Say("Half of a reply that never ends", stall=3),
    ]
    app.give_task("First task")
    expect(agent.locator(".card-output")).to_have_text("live")
    expect(agent.locator(".prose")).to_have_text("[image: x] <b>raw</b> bold")
    expect(agent).to_contain_text("100 in · 10 out · $0.01")
    app.press("Stop")
    app.press("Continue")
    expect(agent.locator(".card-output")).to_have_text("live")
    expect(agent.get_by_role("alert")).to_contain_text("The model is asleep.")
    app.press("Continue")
    expect(agent).to_contain_text(f"The agent asks to reach {site_url.rstrip('/')}")
    app.press("Refuse")
    expect(agent).to_contain_text("Half of")
    expect(agent).to_contain_text("You refused.")
    app.page.keyboard.press("Escape")
    expect(agent.get_by_role("button", name="Continue")).to_be_visible()


def plans_from_a_mention_and_an_image(app, agent, model):
    model.script = [run("echo two > src/notes.txt"), Say("The plan: count on.")]
    app.press("New conversation")
    app.pick("Mode", "Plan")
    box = agent.get_by_label("Task")
    box.fill("🙂 Change @not")
    agent.get_by_role("option", name="notes.txt").wait_for()
    box.press("Enter")
    expect(box).to_have_value("🙂 Change @src/notes.txt ")
    box.evaluate(PASTE_IMAGE)
    agent.get_by_role("img", name="Image 1").wait_for()
    app.press("Send")
    expect(agent).to_contain_text("The plan: count on.")
    expect(agent.locator(".agent-task img")).to_be_visible()
    assert "data:image/png;base64," in str(model.requests[-1]["messages"])
    assert "Read-only" in model.results()[0]


def is_corrected_then_undone(app, agent, model):
    waits = "echo two > src/notes.txt; echo wai''ting; until [ -e go ]; do sleep 0.05; done"
    model.script = [run(waits), run("echo new > extra.txt"), done("Counted on.")]
    app.press("Carry out the plan")
    expect(agent.locator(".card-output").last).to_have_text("waiting")
    app.give_task("Add a file too")
    expect(agent.locator(".agent-pending")).to_contain_text("Read at the next step")
    # The note can be drawn before the page's queued task has sent the message.
    app.page.evaluate("new Promise((idle) => requestIdleCallback(() => idle()))")
    app.sh("touch p/go")
    expect(agent).to_contain_text("Counted on.")
    assert "Add a file too" in str(model.requests[-2]["messages"][-1])

    app.press("Undo the last changes")
    expect(app.dialog.locator(".diff .removed")).to_have_text(["-new", "-two"])
    app.press("Undo", app.dialog)
    expect(agent).to_contain_text("You undid a turn.")
    assert app.sh("cat p/src/notes.txt; ls p") == "one\ngo\nsrc\n"
    app.press("Redo", agent)
    app.press("Redo", app.dialog)
    expect(agent).to_contain_text("You redid a turn.")
    assert app.sh("cat p/src/notes.txt p/extra.txt") == "two\nnew\n"


def pauses_at_a_cap_and_reads_a_granted_secret(app, agent, model):
    model.script = [run("cat .env"), run("cat .env"), done("Read it.")]
    app.pick("More$", "Caps for Each Turn")
    app.dialog.get_by_label("US dollars").fill("0.005")
    app.press("Save", app.dialog)
    app.give_task("Read the secret")
    expect(agent).to_contain_text("This turn has cost $0.01")
    assert "hunter2" not in agent.inner_text()
    app.press("Caps", agent)
    app.dialog.get_by_label("US dollars").fill("5")
    app.press("Save", app.dialog)
    app.press("Secret files: 1 hidden")
    app.dialog.get_by_label(".env").check()
    app.press("Grant")
    expect(agent).to_contain_text("You allowed /home/user/p/.env")
    app.give_task("Again")
    expect(agent).to_contain_text("Read it.")
    assert "hunter2hunter2" in model.results()[-1]


def keeps_one_of_two_forks(app, agent, model):
    words = ["three", "drei"]

    def step(body):
        if body["messages"][-1]["role"] == "tool":
            return done("Tried it.")
        return Say("", call("write_file", path="src/notes.txt", content=f"{words.pop()}\n"))

    model.script = [step] * 4
    app.pick("Mode", "2 forks")
    app.give_task("Try two ways")
    for name in ("Fork 2", "Fork 1"):
        app.press(name)
        expect(agent.get_by_role("button", name=name)).to_have_attribute("aria-pressed", "true")
        expect(agent).to_contain_text("Tried it.")
    assert app.sh("cat p/src/notes.txt") == "two\n"
    app.press("Compare")
    expect(app.dialog.locator(".fork .added")).to_have_count(2)
    app.press("Keep this one", app.dialog.locator(".fork", has_text="+drei"))
    expect(agent).to_contain_text("You kept the work of this fork.")
    assert app.sh("cat p/src/notes.txt; agent list | grep -c 'Try two ways'") == "drei\n1\n"
