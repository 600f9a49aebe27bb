import shutil
import zipfile
from pathlib import Path

from tests.browser.test_accessibility import AXE, SERIOUS
from tests.browser.workbench import Workbench, expect

MARKUP = "<img src=x onerror=alert(1)>\r.txt"
SPOOLED = """async () => {
  const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle("pinion-downloads");
  return Array.fromAsync(folder.values(), async (handle) => (await handle.getFile()).size);
}"""


def answer(app, text):
    app.dialog.get_by_role("textbox").fill(text)
    app.page.keyboard.press("Enter")


def test_managing_files(page):
    app = Workbench(page).visit("/?open=files")
    app.write(MARKUP, "markup")
    app.write("taken.txt", "precious")

    app.press("New folder")
    answer(app, "docs")
    expect(app.row("docs")).to_have_attribute("aria-selected", "true")
    app.press("New file")
    answer(app, "a.txt")
    expect(app.editor).to_be_focused()
    page.keyboard.type("unsaved")
    expect(app.row("a.txt")).to_have_attribute("aria-selected", "true")

    page.get_by_role("tree").press("F2")
    answer(app, "../taken.txt")
    expect(app.dialog).to_contain_text("already exists")
    answer(app, "b.txt")
    expect(app.tab("b.txt")).to_be_visible()
    expect(app.editor).to_have_text("unsaved")

    app.row("taken.txt").drag_to(app.row("docs"))
    expect(app.row("taken.txt")).to_have_attribute("aria-level", "2")
    with page.expect_download() as download:
        app.choose(app.row("docs"), "Download")
    with zipfile.ZipFile(download.value.path()) as archive:
        assert archive.read("docs/taken.txt") == b"precious"

    page.get_by_role("tree").press("End")
    expect(page.locator(".tree-row.current")).to_contain_text("<img src=x")
    page.keyboard.press("Delete")
    expect(page.get_by_role("treeitem")).to_have_count(3)
    app.press("Undo", app.toasts)
    expect(page.get_by_role("treeitem")).to_have_count(4)
    assert app.read(MARKUP) == b"markup"
    page.get_by_role("tree").press("Delete")
    expect(page.get_by_role("treeitem")).to_have_count(3)
    assert app.sh("ls . docs") == ".:\ndocs\n\ndocs:\nb.txt\ntaken.txt\n"

    app.sh("mkdir many; cd many; touch {1..3000}")
    app.row("many").click()
    expect(app.row("1")).to_be_visible()
    page.keyboard.press("End")
    expect(app.row("3000")).to_be_in_viewport()
    assert page.get_by_role("treeitem").count() < 100
    find_the_way(app)


def find_the_way(app):
    """The path field, the list, favourites, the info pane, search and the trash, all by keyboard."""
    page, rows = app.page, app.page.get_by_role("treeitem")
    page.evaluate(AXE.read_text())
    page.keyboard.press("Control+L")
    page.keyboard.type("~/docs\n")
    expect(rows).to_have_text(["b.txt", "taken.txt"])
    app.press("Favourite folder")
    app.press("Show as a list")
    app.press("Sort by size")
    expect(rows.first).to_contain_text("taken.txt")
    page.get_by_role("tree").press("Home")
    page.keyboard.press("Control+I")
    expect(page.get_by_role("group", name="Info")).to_contain_text("rw-r--r-- (644)")
    assert page.evaluate(SERIOUS) == []

    page.keyboard.press("Alt+ArrowUp")
    expect(app.row("docs")).to_have_attribute("aria-selected", "true")
    page.keyboard.press("Control+F")
    page.keyboard.type("PREC")
    expect(page.locator(".search-status")).to_have_text("1 line in 1 file")
    assert page.evaluate(SERIOUS) == []
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(app.editor).to_have_text("precious")
    app.press("Search in files")
    app.press("docs", page.get_by_role("group", name="Favourites and mounts"))
    expect(rows).to_have_count(2)

    app.command("Files: Trash")
    app.dialog.get_by_role("button", name="Restore <img").click()
    expect(app.dialog).to_contain_text("It is empty.")
    assert app.read(MARKUP) == b"markup"


def drop(page, paths):
    """Drop files from the disk on the tree, as the window system does."""
    box = page.get_by_role("tree").bounding_box()
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        event = {"type": step, "x": box["x"] + 20, "y": box["y"] + box["height"] - 20, "data": data}
        session.send("Input.dispatchDragEvent", event)


def test_uploads_replace_nothing_without_consent(page, tmp_path):
    folder, large = tmp_path / "folder", bytes(range(251)) * 40_000
    (folder / "empty").mkdir(parents=True)
    for name, content in {"large.bin": large, "blank": b"", "a.txt": b"new"}.items():
        (folder / name).write_bytes(content)
    app = Workbench(page).visit("/?open=files")
    app.write("folder/a.txt", "old")
    expect(app.row("folder")).to_be_visible()

    drop(page, [folder])
    expect(app.dialog).to_contain_text("folder/a.txt")
    app.press("Skip those")
    expect(app.toasts).to_contain_text("Uploaded 2 files")
    assert app.sh("cd folder; cat a.txt blank; ls -A; cd") == "olda.txt\nblank\nempty\nlarge.bin\n"

    app.row("folder").click()
    with page.expect_download() as download:
        app.choose(app.row("large.bin"), "Download")
    assert Path(download.value.path()).read_bytes() == large

    with page.expect_file_chooser() as chooser:
        app.choose(app.row("folder"), "Upload Files")
    chooser.value.set_files(folder / "a.txt")
    app.press("Replace")
    expect(app.toasts).to_contain_text("Uploaded 1 file to ~/folder")
    assert app.read("folder/a.txt") == b"new"

    drop(page, [shutil.make_archive(tmp_path / "packed", "zip", folder)])
    app.press("Unpack")
    expect(app.row("packed")).to_be_visible()
    assert app.sh("ls packed /var/tmp") == "/var/tmp:\n\npacked:\na.txt\nblank\nempty\nlarge.bin\n"

    # More than is gathered in memory.
    app.sh("head -c 34000000 /dev/zero > packed/zeros.gz")
    with page.expect_download() as download:
        app.choose(app.row("packed"), "Download")
    with zipfile.ZipFile(download.value.path()) as archive:
        assert (archive.testzip(), archive.read("packed/large.bin")) == (None, large)
    assert page.evaluate(SPOOLED) == [Path(download.value.path()).stat().st_size]
