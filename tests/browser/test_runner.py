"""The launcher, with ShellGPT as PyPI has it and an agent written on the official ACP SDK."""

import json
import re

from tests.browser.test_github import forgive_statuses
from tests.browser.workbench import Workbench, expect
from tests.servers import sdk
from tests.servers.index import IndexServer, real_files
from tests.servers.model import ModelServer, Say, call

SHELL_GPT = (
    "annotated-doc==0.0.7 annotated-types==0.9.0 anyio==4.17.0 certifi==2026.10.19.post1 click==8.5.1 "
    "distro==1.9.0 h11==0.16.0 httpcore==1.0.9 httpx==0.29.0 idna==3.22 jiter==0.21.0 "
    "markdown-it-py==4.4.0 mdurl==0.1.2 openai==2.54.0 prompt-toolkit==3.0.53 pydantic==2.14.4 "
    "pydantic-core==2.50.5 pygments==2.21.1 rich==13.9.4 shell-gpt==1.5.1 shellingham==1.5.4 "
    "sniffio==1.3.1 tqdm==4.70.2 typer==0.35.0 typing-extensions==4.16.0 typing-inspection==0.4.5 "
    "wcwidth==0.9.7 "
)
PLACEHOLDER = "pinion-placeholder-key"


def test_agents_are_detected_installed_and_launched(page, console_errors):
    app = Workbench(page).visit()
    with ModelServer() as model, IndexServer() as index:
        app.use_model(model)
        app.use_index(index)
        app.launch("Launcher")
        expect(app.page.get_by_role("article", name="Crush")).to_contain_text("untried")
        a_built_in_preset_is_overridden_run_inline_and_reset(app)
        shell_gpt_is_installed(app, index)
        shell_gpt_runs_a_command(app, model)
        an_acp_agent_is_added_and_driven(app)
    forgive_statuses(console_errors)


def a_built_in_preset_is_overridden_run_inline_and_reset(app):
    card = app.page.get_by_role("article", name="Pinion agent")
    app.press("Edit Pinion agent")
    app.dialog.get_by_label("Arguments").fill("-p 'Say OK'")
    app.press("Save", app.dialog)
    expect(card).to_contain_text("edited")
    app.press("Launch here", card)
    expect(app.page.get_by_role("region", name="Output").locator(".verdict")).to_have_text("Finished")
    expect(app.screen).to_contain_text("OK.")
    app.pick("More for Pinion agent", "Reset")
    app.press("Reset", app.dialog)
    expect(card).not_to_contain_text("Say OK")


def shell_gpt_is_installed(app, index):
    card, output = (
        app.page.get_by_role("article", name="ShellGPT"),
        app.page.get_by_role("region", name="Output"),
    )
    expect(card).to_contain_text("not installed")
    app.press("Install", card)
    expect(output.locator(".verdict")).to_have_text("Failed with status 1")
    expect(output).to_contain_text("No matching distribution")
    for name, data in real_files(*SHELL_GPT.split()).items():
        index.add(name, data)
    app.press("Install", card)
    expect(output.locator(".verdict")).to_have_text("Installed")
    app.press("Close the output")


def shell_gpt_runs_a_command(app, model):
    look = "echo key=$OPENAI_API_KEY; ls $OPENAI_FUNCTIONS_PATH/*.py; echo made > made.txt"
    model.script = [Say("", call("execute_shell_command", shell_command=look)), Say("All done here.")]
    app.press("Launch", app.page.get_by_role("article", name="ShellGPT"))
    expect(app.tab("ShellGPT")).to_be_visible()
    for prompt, answer in ((">>>", "Make a file"), ("Run it? [y/N]", "y"), ("All done here.", "exit()")):
        expect(app.screen).to_contain_text(prompt, timeout=120_000)  # Its first start compiles openai.
        app.page.keyboard.insert_text(answer)
        app.page.keyboard.press("Enter")
    expect(app.screen).to_contain_text("It exited with status 0")
    # The server answers only to the real key, which the program never saw.
    assert model.results() == [f"Exit code: 0, Output:\nkey={PLACEHOLDER}\n/run/start.py\n"]
    assert app.sh("cat made.txt; [ -e /run/start.py ] || echo private") == "made\nprivate\n"


def an_acp_agent_is_added_and_driven(app):
    app.write("acp.mjs", sdk.bundle("acp-agent"))
    app.launch("Agent")
    app.pick("Agent and model", "Add an ACP Agent")
    app.dialog.get_by_label("Name", exact=True).fill("Scripted")
    app.dialog.get_by_label("Program", exact=True).fill("~/acp.mjs")
    app.dialog.get_by_label("Runtime").select_option("JavaScript")
    app.press("JSON")
    text = app.dialog.get_by_label("The preset as JSON")
    preset = json.loads(text.input_value())
    text.fill(json.dumps(preset | {"environment": []}))
    app.press("Save", app.dialog)
    expect(app.dialog.get_by_role("alert")).to_have_text(re.compile("environment"))
    text.fill(json.dumps(preset | {"environment": {"KEY": "{{api_key}}"}}))
    app.press("Save", app.dialog)

    app.press("Launch", app.page.get_by_role("article", name="Scripted"))
    agent = app.panel("agent")
    expect(agent.get_by_label("Agent and model: Scripted")).to_be_visible()
    app.give_task("write by-acp.txt")
    app.press("Allow")
    expect(agent).to_contain_text("Done.")
    assert app.read("by-acp.txt") == f"{PLACEHOLDER}\n".encode()
    app.press("Undo the last changes")
    app.press("Undo", app.dialog)
    expect(agent).to_contain_text("You undid a turn.")
    app.sh("[ ! -e by-acp.txt ]")
