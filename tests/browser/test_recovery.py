"""What the page says and does when its kernel hangs, goes away with another tab, or cannot start."""

import tarfile

from tests.browser.workbench import Workbench, expect

SPIN = "void setTimeout(() => { for (const end = Date.now() + 30_000; Date.now() < end; ); })"
NO_STORAGE = (
    "StorageManager.prototype.getDirectory = async () => { throw new DOMException('No', 'SecurityError'); };"
)


def test_a_second_tab_works_and_outlasts_the_first(page, context):
    first = Workbench(page).visit("/?open=files")
    first.write("f.txt", "one")
    first.row("f.txt").click()
    expect(first.editor).to_have_text("one")
    second = Workbench(context.new_page()).visit()
    expect(second.editor).to_have_text("one")

    second.editor.fill("two")
    page.close()
    expect(second.banners).to_contain_text("The tab that ran the kernel has closed.")
    second.editor.press("Control+s")
    expect(second.page.locator(".unsaved")).to_have_count(0)
    assert second.sh("mv f.txt g.txt; cat g.txt") == "two"
    expect(second.row("g.txt")).to_be_visible()
    expect(second.panel("editor")).to_contain_text("This file is not on disk.")


def test_a_hung_kernel_is_reported_and_can_be_restarted(page):
    app = Workbench(page).visit()
    app.write("kept", "yes")
    next(worker for worker in page.workers if worker.evaluate("name") == "pinion").evaluate(SPIN)
    expect(app.banners).to_contain_text("The kernel is not answering.")
    app.press("Restart it")
    expect(page.locator("#kernel-state")).to_have_text("Ready")
    assert app.read("kept") == b"yes"


def test_without_storage_files_are_in_memory_under_a_banner_and_can_be_exported(page, context):
    context.route(
        "**/opfs.js",
        lambda route: route.fulfill(response=(real := route.fetch()), body=NO_STORAGE + real.text()),
    )
    app = Workbench(page).visit("/?open=files&debug")
    expect(app.banners.get_by_role("alert")).to_contain_text("Nothing is being saved.")
    expect(app.banners.get_by_role("button", name="Dismiss")).to_have_count(0)
    expect(page.locator("#eruda .eruda-entry-btn")).to_be_visible()
    app.write("only-here", "text")
    expect(app.row("only-here")).to_be_visible()
    with page.expect_download() as download:
        app.press("Export the files")
    with tarfile.open(download.value.path()) as archive:
        assert archive.extractfile("files/home/user/only-here").read() == b"text"
    embed = "import('./pinion.js').then((m) => m.createSandbox({ workspace: 'default' })).catch(String)"
    assert "no storage" in page.evaluate(embed)
