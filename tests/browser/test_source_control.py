"""The Source Control panel, from a link to a push."""

from tests.browser.test_accessibility import AXE, SERIOUS
from tests.browser.workbench import Workbench, expect
from tests.servers.github import TOKEN, GitHubServer

ODD = "<b>é*.txt"


def use_github(app, github):
    app.launch("Settings")
    settings = app.panel("settings")
    settings.get_by_label("GitHub API address").fill(github.origin)
    settings.get_by_label("GitHub token").fill(TOKEN)
    settings.get_by_label("GitHub token").press("Enter")
    expect(settings).to_contain_text("belongs to octo")


def test_clone_change_commit_pull_and_push(page):
    with GitHubServer() as github:
        repo = github.create(files={"a.txt": "one\ntwo\n", "src/b.py": "b = 1\n"}, private=True)
        app = Workbench(page).visit()
        use_github(app, github)
        app.visit("/?repo=octo/demo")
        panel = app.panel("source-control")
        expect(app.dialog).to_contain_text("octo/demo")
        assert not github.count("/repos/")
        github.limit(seconds=2)
        app.press("Clone", app.dialog)
        expect(panel).to_contain_text("going on in 0:0")
        expect(panel).to_contain_text("Nothing has changed.")

        app.sh(f"cd ~/demo; sed -i s/two/mine/ a.txt; echo new > '{ODD}'; echo other > src/b.py")
        panel.get_by_title("a.txt, modified").click()
        expect(app.panel("diff").locator("td.line")).to_have_text(["one", "one", "two", "mine"])

        def use_tool(verb, path):
            # By keyboard, since a row that moves as the lists refresh leaves the pointer, and hides its tools.
            page.get_by_role("button", name=f"{verb} {path}", exact=True).press("Enter")

        use_tool("Discard", ODD)
        expect(panel).not_to_contain_text(ODD)
        app.press("Undo", app.toasts)
        use_tool("Stage", ODD)
        use_tool("Stage", "a.txt")
        expect(panel.get_by_role("region", name="Staged").get_by_role("listitem")).to_have_count(2)
        panel.get_by_label("Commit message").fill("Mine")
        page.keyboard.press("Control+Enter")
        expect(panel.get_by_role("region", name="History")).to_contain_text("Mine")

        repo.commit({"a.txt": "one\ntheirs\n"}, "Theirs")
        panel.get_by_title("Push").click()
        app.press("Pull", panel.get_by_role("alert"))
        expect(panel).to_contain_text("Conflicts")
        page.evaluate(AXE.read_text())
        assert page.evaluate(SERIOUS) == []
        app.press("Stage all", panel.get_by_role("region", name="Conflicts"))
        app.press("Cancel", app.dialog)
        app.write("/home/user/demo/a.txt", "one\nboth\n")
        use_tool("Stage", "a.txt")
        app.press("Finish the merge")
        expect(panel.get_by_role("region", name="History")).to_contain_text("Merge branch")
        panel.get_by_title("Push").click()
        expect(app.toasts).to_contain_text("Pushed main.")
        assert [repo.read(path) for path in ("a.txt", ODD, "src/b.py")] == [
            b"one\nboth\n",
            b"new\n",
            b"b = 1\n",
        ]

        app.press("Branch: main")
        page.get_by_role("menuitem", name="New Branch").click()
        app.dialog.get_by_label("Name").fill("topic")
        app.press("Create", app.dialog)
        expect(panel.get_by_role("button", name="Branch: topic")).to_be_visible()
        panel.get_by_title("Push").click()
        expect(app.toasts).to_contain_text("Pushed topic.")
        assert repo.id("topic") == repo.id("main")

        app.launch("Files")
        app.row("demo").click()
        app.row("src").click()
        expect(app.row("b.py")).to_have_attribute("aria-description", "modified")
