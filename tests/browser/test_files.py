import zipfile
from pathlib import Path

from tests.browser.workbench import Workbench, expect

MARKUP = "<img src=x onerror=alert(1)>\r.txt"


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
    app.press("Delete", app.dialog)
    expect(page.get_by_role("treeitem")).to_have_count(3)
    assert app.sh("ls . docs") == ".:\ndocs\n\ndocs:\nb.txt\ntaken.txt\n"

    app.sh("mkdir many; cd many; touch {1..3000}")
    app.row("many").click()
    expect(app.row("1")).to_be_visible()
    page.keyboard.press("End")
    expect(app.row("3000")).to_be_in_viewport()
    assert page.get_by_role("treeitem").count() < 100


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
