"""The agent on a real repository, from a clone to a commit on the server: on a good day, then on a bad one."""

from tests.browser.test_agent_panel import done, run
from tests.browser.test_github import forgive_statuses
from tests.browser.test_source_control import use_github
from tests.browser.workbench import Workbench, expect
from tests.servers.github import GitHubServer
from tests.servers.index import PYTEST, IndexServer, real_files
from tests.servers.model import ModelServer, Refuse, Say, call

PROJECT = {
    "stats.py": "def mean(values):\n    return sum(values) / (len(values) - 1)\n",
    "test_stats.py": "from stats import mean\n\n\ndef test_mean():\n    assert mean([1, 2, 3]) == 2\n",
    ".gitignore": "__pycache__/\n",
}
REPORT = "".join(f"line {number}\n" for number in range(500))


def test_a_failing_test_is_fixed_and_a_bad_day_is_survived(page, console_errors):
    with GitHubServer() as github, ModelServer() as model, IndexServer(real_files(*PYTEST)) as index:
        repo = github.create(files=PROJECT, private=True)
        app = Workbench(page).visit()
        app.use_model(model)
        use_github(app, github)
        app.use_index(index)
        app.sh("git config --global user.name Tester; git config --global user.email t@example.org")
        app.sh(f"git clone -q {repo.url}; echo TOKEN=hunter2hunter2 > demo/.env")
        app.work_in("~/demo")
        good_day(app, model, repo)
        bad_day(app, model)
    forgive_statuses(console_errors)


def good_day(app, model, repo):
    agent = app.panel("agent")
    fix = call("edit_file", path="stats.py", old_string="(len(values) - 1)", new_string="len(values)")
    model.script = [
        run("pip install -q pytest && pytest -q", "First I will see it fail."),
        Say("", call("search", pattern="def mean"), call("read_file", path="stats.py")),
        Say("It divides by one too few.", fix, call("write_file", path="NEWS", content="Fixed mean.\n")),
        run("pytest -q"),
        Say("", call("git_commit", message="Divide by the number of values")),
        done("The test passes, and the fix is pushed."),
    ]
    app.give_task("Fix the failing test and push")
    approval = agent.get_by_role("group", name="Approval")
    expect(approval).to_contain_text("push to origin main")
    expect(approval.locator(".added")).to_have_text(["+Fixed mean.", "+    return sum(values) / len(values)"])
    assert repo.subjects() == ["Begin"]
    app.press("Allow")
    expect(agent).to_contain_text("the fix is pushed")
    failing, found, *_, passing, _ = model.results()
    assert ("1 failed" in failing, "stats.py:1:" in found, "1 passed" in passing) == (True, True, True)
    assert repo.subjects() == ["Divide by the number of values", "Begin"]
    assert repo.git("show", "--name-only", "--format=", "main").split() == ["NEWS", "stats.py"]
    repo.check()


def bad_day(app, model):
    write = call("write_file", path="report.txt", content=REPORT)
    model.script = [
        run("seq -f 'log entry %09g' 105000"),
        Refuse(429, "Slow down."),
        Say("", write, cut=20),
        run("echo once >> effects; echo wai''ting; sleep 1000"),
        Say("", write),
        done("Finished after all."),
    ]
    app.give_task("Write the report")
    agent = app.panel("agent")
    expect(agent.locator(".card-output").last).to_have_text("waiting")
    expect(agent.get_by_text("Trying again")).to_have_count(2)
    log = model.results()[-1]
    assert (len(log) < 25_000, "log entry 000000001" in log, "log entry 000105000" in log) == (
        True,
        True,
        True,
    )
    assert app.sh("ls demo | grep -c report || true") == "0\n"

    context = app.page.context
    app.page.close()
    app = Workbench(context.new_page()).visit()
    expect(app.panel("agent")).to_contain_text("Finished after all.")
    assert model.results()[-2].startswith("Interrupted.")
    assert (app.read("demo/effects"), app.read("demo/report.txt")) == (b"once\n", REPORT.encode())
    assert app.sh("git -C demo status --short") == "?? .env\n?? effects\n?? report.txt\n"
