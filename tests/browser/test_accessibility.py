from pathlib import Path

from tests.browser.workbench import Workbench, expect
from tests.servers.model import ModelServer, Say, call

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)"""


def test_axe_finds_nothing_serious(page):
    app = Workbench(page).visit()
    page.emulate_media(reduced_motion="reduce")
    page.evaluate(AXE.read_text())
    found = []

    def check(*ready):
        for locator in ready:
            expect(locator).to_be_visible()
        found.extend(page.evaluate(SERIOUS))

    app.launch("Files")
    app.launch("Agent")
    check(app.panel("home"), page.get_by_text("This folder is empty"), page.get_by_text("The agent needs"))

    script = [Say("OK."), Say("```sh\nls # all\n```", call("write_file", path="a.md", content="# A\n[b](c)"))]
    with ModelServer(script) as model:
        app.use_model(model)
        app.give_task("Write")
        app.launch("Terminal")
        app.wait_for_prompt()
        check(page.locator(".diff"), app.row("a.md"))

    app.row("a.md").click()
    app.press("Preview")
    check(app.editor, app.panel("preview").get_by_role("heading"))
    app.press("Use the light theme")
    app.launch("Deck")
    check(page.locator(".present .slide"))
    page.keyboard.press("F1")
    check(app.dialog)
    page.keyboard.press("Escape")
    app.row("a.md").click(button="right")
    check(page.get_by_role("menu"))
    page.get_by_role("menuitem", name="Rename").click()
    check(app.dialog.get_by_role("textbox"))
    assert not found, "\n\n".join(dict.fromkeys(found))
