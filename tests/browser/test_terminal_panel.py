import re
from pathlib import Path

from tests.browser import driver
from tests.browser.workbench import Workbench, expect


def test_a_terminal_at_work(page, context):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    app = Workbench(page).visit("/?open=terminal")
    driver.wait_for_mark(page, "pinion:prompt")
    app.type_command("mkdir d; cd d; seq 99 > n.txt; grep -Hn 77 n.txt; kept=$((6 * 7))")
    expect(app.tab("Terminal: ~/d")).to_be_visible()

    app.wait_for_prompt()
    app.screen.get_by_text("n.txt:77").hover(position={"x": 9, "y": 5}, force=True)
    expect(page.locator(".xterm-cursor-pointer")).to_be_attached()
    app.screen.get_by_text("n.txt:77").click(position={"x": 9, "y": 5}, modifiers=["Control"], force=True)
    expect(app.panel("editor")).to_contain_text("Ln 77")

    # Dockview drops before or after a tab. Its middle pixel is neither, and its rim docks to the window.
    app.tab("Terminal: ~/d").drag_to(app.tab("n.txt"), target_position={"x": 20, "y": 17})
    expect(page.get_by_role("tablist")).to_have_count(1)
    app.type_command("echo moved$kept")
    expect(app.screen).to_contain_text("moved42")

    app.wait_for_prompt()
    page.keyboard.press("Control+Shift+F")
    page.keyboard.type("moved42")
    expect(page.locator(".terminal-search output")).to_have_text("1 of 1")
    page.keyboard.press("Escape")
    app.screen.get_by_text("moved42").dblclick(position={"x": 9, "y": 5}, force=True)
    page.keyboard.press("Control+c")
    page.wait_for_function("navigator.clipboard.readText().then((text) => text === 'moved42')")
    page.keyboard.type("echo pasted-")
    page.keyboard.press("Control+v")
    expect(app.screen).to_contain_text("echo pasted-moved42")
    page.keyboard.press("Enter")

    app.type_command("yes flood")
    expect(app.screen).to_have_text(re.compile("(flood\\s*){9}"))
    page.keyboard.press("Control+c")

    with page.expect_download() as download:
        app.type_command("download n.txt")
    assert (download.value.suggested_filename, Path(download.value.path()).read_text()[:4]) == (
        "n.txt",
        "1\n2\n",
    )


def test_a_terminal_outlasts_its_shell_and_its_kernel(page):
    app = Workbench(page).visit("/?open=files&open=terminal")
    app.type_command("mkdir d; cd d")
    app.type_command("exit 3")
    expect(app.screen).to_contain_text("exited with status 3")
    page.keyboard.press("Enter")

    app.type_command("sleep 100")
    app.command("Restart the Kernel")
    expect(app.banners).to_contain_text("The kernel was restarted.")
    expect(app.screen).to_contain_text("The kernel stopped")
    app.type_command('touch "../back-in-${PWD##*/}"')
    expect(app.row("back-in-d")).to_be_visible()


# The test browser has only software GL, which Pinion would pass over. This has it give a card's name.
GRAPHICS_CARD = """{
  const { getContext } = HTMLCanvasElement.prototype, { getParameter } = WebGL2RenderingContext.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, options) {
    return getContext.call(this, kind, { ...options, failIfMajorPerformanceCaveat: false });
  };
  WebGL2RenderingContext.prototype.getParameter = function (name) {
    return name === 0x9246 ? "A card" : getParameter.call(this, name);
  };
}"""
LOSE_CONTEXT = "(canvas) => canvas.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()"


def test_the_shell_outlasts_webgl_and_takes_composed_text(page, context):
    page.add_init_script(GRAPHICS_CARD)
    app = Workbench(page).visit("/?open=terminal")
    canvas = app.panel("terminal").locator(".xterm-screen canvas:not([class])")
    expect(canvas).to_be_visible()
    expect(app.screen).to_have_count(0)
    page.keyboard.insert_text("kept=$((6 * 7))")
    page.keyboard.press("Enter")
    canvas.evaluate(LOSE_CONTEXT)

    app.wait_for_prompt()
    page.keyboard.type("echo $kept")
    input_method = context.new_cdp_session(page)
    input_method.send("Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3})
    expect(page.locator(".composition-view")).to_contain_text("にほん")
    input_method.send("Input.insertText", {"text": "日本"})
    expect(app.screen).to_contain_text("echo $kept日本")
    page.keyboard.press("Enter")
    expect(app.screen).to_contain_text("42日本")
    expect(app.screen).not_to_contain_text("にほん")
