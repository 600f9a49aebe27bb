"""Works the app's page as a person does, for the tests of its panels."""

import re

from playwright.sync_api import expect

# Generous, because Python starts twice for every page, on a machine that may be busy.
expect.set_options(timeout=60_000)


class Workbench:
    def __init__(self, page):
        self.page = page
        self.toasts = page.locator(".toasts")
        self.banners = page.locator("#banners")
        self.dialog = page.get_by_role("dialog")
        self.editor = self.panel("editor").locator(".cm-content")

    def visit(self, address="/"):
        self.page.goto(address)
        self.page.wait_for_function("window.pinion")
        return self

    def reload(self):
        self.page.reload()
        self.page.wait_for_function("window.pinion")

    def panel(self, kind):
        return self.page.locator(f"[data-panel={kind}]:visible")

    def launch(self, title):
        self.page.get_by_role("navigation", name="Panels").get_by_role("button", name=title).click()

    def tab(self, title):
        return self.page.get_by_role("tab", name=title, exact=True)

    def row(self, name):
        return self.page.get_by_role("treeitem", name=name, exact=True)

    def press(self, label, within=None):
        (within or self.page).get_by_role("button", name=label, exact=True).click()

    def choose(self, target, item):
        target.click(button="right")
        self.page.get_by_role("menuitem", name=item).click()

    def command(self, title):
        self.page.keyboard.press("F1")
        self.dialog.get_by_role("combobox").fill(f">{title}")
        self.page.keyboard.press("Enter")

    def open_file(self, name):
        self.press("Find files and commands Ctrl+P")
        self.dialog.get_by_role("combobox").fill(name)
        self.dialog.get_by_role("option", name=name.rpartition("/")[2]).first.click()
        expect(self.tab(name.rpartition("/")[2])).to_be_visible()

    def sh(self, script):
        result = self.page.evaluate("script => pinion.exec(script)", script)
        assert result["exitCode"] == 0, result
        return result["stdout"]

    def write(self, path, content):
        data = list(content.encode() if isinstance(content, str) else content)
        self.page.evaluate("([path, data]) => pinion.writeFile(path, new Uint8Array(data))", [path, data])

    def read(self, path):
        return bytes(self.page.evaluate("async (path) => [...await pinion.readFile(path)]", path))

    @property
    def screen(self):
        return self.panel("terminal").locator(".xterm-rows")

    def wait_for_prompt(self):
        expect(self.screen).to_have_text(re.compile(r"\$\s*$"))

    def type_command(self, line):
        self.wait_for_prompt()
        self.panel("terminal").click()
        self.page.keyboard.insert_text(line)
        self.page.keyboard.press("Enter")

    def use_model(self, server, keep="In this browser"):
        self.launch("Settings")
        settings = self.panel("settings")
        settings.get_by_label("Endpoint").fill(server.base_url)
        settings.get_by_label("Model name").fill("scripted")
        settings.get_by_label("API key").fill(server.key)
        settings.get_by_label(keep).check()
        self.press("Save and check")
        expect(settings).to_contain_text("The service answers")

    def use_index(self, index):
        self.launch("Settings")
        self.panel("settings").get_by_label("Package index").fill(index.url)
        self.press("Use this index")
        expect(self.panel("settings")).to_contain_text(f"pip will use {index.url}")

    def work_in(self, folder):
        self.launch("Agent")
        self.panel("agent").get_by_label("Project:").click()
        self.dialog.get_by_label("Folder").fill(folder)
        self.press("Choose")
        expect(self.panel("agent").get_by_label(f"Project: {folder}")).to_be_visible()

    def pick(self, opener, item):
        """Choose from the menu of the button whose name begins with `opener`."""
        self.page.get_by_role("button", name=re.compile(f"^{opener}")).click()
        self.page.get_by_role("menuitem", name=item).click()

    def give_task(self, text):
        self.launch("Agent")
        self.panel("agent").get_by_label("Task").fill(text)
        self.page.keyboard.press("Enter")
