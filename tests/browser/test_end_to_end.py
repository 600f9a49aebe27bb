"""A first session, from an empty profile: upload, search, edit, reload, run the agent and present."""

import re
import shutil
import subprocess
from pathlib import Path

import markdown_it

from tests.browser.workbench import Workbench, expect
from tests.servers.model import ModelServer, Say, call

PIPELINE = "grep -rn 'def ' . | cut -d: -f1 | sort | uniq -c | sort -rn | head > top.txt"
AGENT_SCRIPT = [
    Say("OK."),
    Say("I will **read** it first.", call("read_file", path="project/top.txt")),
    Say("", call("edit_file", path="project/top.txt", old_string="Most functions", new_string="Ranking")),
    Say("", call("run_command", command="wc -l < project/top.txt | sed 's/$/ lines/'")),
    Say("", call("task_complete", summary="Renamed the heading.")),
]


def test_a_first_session(page, tmp_path):
    project = tmp_path / "project"
    shutil.copytree(Path(markdown_it.__file__).parent, project, ignore=shutil.ignore_patterns("__pycache__"))
    app = Workbench(page).visit()

    with page.expect_file_chooser() as chooser:
        app.panel("home").get_by_role("button", name="Bring a project").click()
    chooser.value.set_files(project)
    expect(app.toasts).to_contain_text(f"Uploaded {sum(path.is_file() for path in project.rglob('*'))} files")
    app.row("project").click()

    app.launch("Terminal")
    app.type_command(f"cd project; {PIPELINE}")
    subprocess.run(
        ["bash", "-c", PIPELINE], cwd=project, env={"LC_ALL": "C.UTF-8", "PATH": "/usr/bin:/bin"}, check=True
    )
    expected = (project / "top.txt").read_bytes()
    app.row("top.txt").click()
    expect(app.editor.locator(".cm-line")).to_have_count(11)
    assert app.read("project/top.txt") == expected

    app.editor.press("Control+Home")
    page.keyboard.insert_text("Most functions\n")
    expect(page.locator(".unsaved")).to_be_visible()
    page.keyboard.press("Control+s")
    expect(page.locator(".unsaved")).to_have_count(0)

    kinds = ("files", "editor", "terminal")
    boxes = [app.panel(kind).bounding_box() for kind in kinds]
    app.reload()
    expect(app.editor).to_contain_text("Most functions")
    expect(app.row("top.txt")).to_be_visible()
    app.wait_for_prompt()
    assert [app.panel(kind).bounding_box() for kind in kinds] == boxes
    app.panel("terminal").click()
    page.keyboard.press("ArrowUp")
    expect(app.screen).to_contain_text("sort -rn | head")

    with ModelServer(AGENT_SCRIPT) as model:
        app.use_model(model)
        app.tab("top.txt").click()
        app.give_task("Rename the heading of project/top.txt")
        agent = app.panel("agent")
        expect(agent).to_contain_text("Renamed the heading.")
    expect(agent.locator(".diff .added")).to_have_text("+Ranking")
    expect(agent.locator(".card-output")).to_contain_text("11 lines")
    expect(app.editor).to_contain_text("Ranking")
    assert app.read("project/top.txt") == b"Ranking\n" + expected

    app.launch("Deck")
    expect(page.locator(".deck-stage")).to_be_focused()
    page.keyboard.press("f")
    page.wait_for_function("document.fullscreenElement")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".deck-position")).to_have_text(re.compile("^2 / "))
    expect(page.locator("section.present h2")).to_have_text("Nothing to install, and no server")
