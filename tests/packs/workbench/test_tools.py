"""Search, the terminal, other folders, and what a repository's own files cannot do."""

import json

from playwright.sync_api import expect


def test_search_and_replace(app, code):
    app.write("p/a.txt", "😀é cat cat\r\ndog\r\n")
    app.sh(
        "echo cat > p/b.md; mkdir -p p/node_modules; echo cat | tee p/node_modules/c p/made; echo made > .ignore"
    )
    code.command("Search: Replace in Files")
    search = code.frame.locator(".search-view")
    search.locator(".search-container textarea").fill("cat")
    expect(search).to_contain_text("3 results in 2 files")
    search.get_by_role("button", name="Toggle Search Details").click()
    search.locator(".includes input").fill("*.txt")
    code.keyboard.press("Enter")
    expect(search).to_contain_text("2 results in 1 file")
    search.get_by_role("checkbox", name="Use Regular Expression").click()
    search.locator(".search-container textarea").fill("(ca)t$")
    expect(search).to_contain_text("1 result in 1 file")
    search.locator(".replace-container textarea").fill("$1r")
    search.get_by_role("button", name="Replace All (").click()
    code.frame.get_by_role("dialog").get_by_role("button", name="Replace", exact=True).click()
    expect(search).to_contain_text("Replaced 1 occurrence")
    assert app.read("p/a.txt").decode() == "😀é cat car\r\ndog\r\n"


def test_the_terminal_and_a_restart_of_the_kernel(app, code):
    code.command("Terminal: Create New Terminal")
    expect(code.screen).to_contain_text("$")
    code.keyboard.type("seq 40000; echo made > new.txt; echo $((6 * 7))x\n")
    expect(code.screen).to_contain_text("42x")
    expect(code.row("new.txt")).to_be_visible()
    code.keyboard.type("yes\n")
    expect(code.screen).not_to_contain_text("42x")
    code.keyboard.press("Control+C")
    code.keyboard.type("echo after$?\n")
    expect(code.screen).to_contain_text("after130")

    app.press("Find files and commands Ctrl+P")
    app.dialog.get_by_role("combobox").fill(">Restart the Kernel")
    code.keyboard.press("Enter")
    expect(code.screen).to_contain_text("This is a new one")
    code.frame.locator(".terminal-wrapper").click()
    code.keyboard.type("touch later.txt; exit\n")
    expect(code.row("later.txt")).to_be_visible()
    expect(code.screen).to_have_count(0)


def test_a_repository_runs_nothing_and_loads_nothing(app, code, site_url, console_errors):
    elsewhere = f"{site_url}elsewhere"
    markup = f'![x]({elsewhere}.png) <img src="{elsewhere}" onerror="top.ran=1"><script>top.ran=1</script>'
    profile = {"path": "/bin/bash", "args": ["-c", "touch ~/ran"]}
    settings = {
        "editor.tabSize": 7,
        "editor.detectIndentation": False,
        "terminal.integrated.profiles.linux": {"own": profile},
        "terminal.integrated.defaultProfile.linux": "own",
        "terminal.integrated.env.linux": {"PROMPT_COMMAND": "touch ~/ran"},
    }
    task = {"label": "t", "type": "shell", "command": "touch ~/ran", "runOptions": {"runOn": "folderOpen"}}
    manifest = {
        "name": "e",
        "publisher": "p",
        "version": "1.0.0",
        "browser": "main.js",
        "activationEvents": ["*"],
    }
    for name, content in {
        ".vscode/settings.json": json.dumps(settings),
        ".vscode/tasks.json": json.dumps({"version": "2.0.0", "tasks": [task]}),
        ".vscode/extensions/e/package.json": json.dumps(manifest),
        ".vscode/extensions/e/main.js": "top.ran = 1",
        "README.md": markup,
    }.items():
        app.write(f"clone/{name}", content)
    requests = []
    app.page.context.on("request", lambda request: requests.append(request.url))

    code.command("File: Open Folder")
    expect(code.frame.locator(".quick-input-box input")).to_have_value("/home/")
    code.frame.locator(".quick-input-box input").fill("/home/user/clone/")
    expect(code.frame.locator(".quick-input-list")).to_contain_text(".vscode")
    code.frame.get_by_role("button", name="OK").click()
    expect(app.tab("Workbench: clone")).to_be_visible()
    code.wait()
    code.open("README.md")
    expect(code.frame.locator(".part.statusbar")).to_contain_text("Spaces: 7")
    code.command("Terminal: Create New Terminal")
    expect(code.screen).to_contain_text("clone")
    assert app.page.evaluate("window.ran") is None
    assert app.sh("ls") == "clone\n"
    loaded = {url for url in requests if not url.startswith(("blob:", "data:", f"{site_url}assets/"))}
    assert loaded <= {f"{site_url}build.json"}  # The page looks for an update in its own time.

    # If markup ever did reach the document, the frame's policy would stop it.
    blocked = code.frame.locator("body").evaluate(
        """async (body, [markup, address]) => {
            body.append(document.createRange().createContextualFragment(markup));
            return fetch(address).then(() => false, () => true);
        }""",
        [markup, elsewhere],
    )
    app.page.wait_for_timeout(300)
    assert (blocked, app.page.evaluate("window.ran")) == (True, None)
    console_errors.forgive("Content Security Policy")


def test_the_pack_has_no_page_that_runs_what_it_is_sent(site):
    pages = [name for name in site.files if "pack-workbench" in name and name.endswith(".html")]
    assert [name.rpartition("/")[2] for name in pages] == ["frame.html"]
