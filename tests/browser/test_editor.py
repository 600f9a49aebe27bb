from tests.browser.workbench import Workbench, expect


def append(app, text):
    app.editor.press("Control+End")
    app.page.keyboard.insert_text(text)
    expect(app.page.locator(".unsaved")).to_be_visible()


def save(app):
    app.page.keyboard.press("Control+s")
    expect(app.page.locator(".unsaved")).to_have_count(0)


def test_saving_changes_only_what_was_edited(page):
    app = Workbench(page).visit()
    original = "\ufeffdef f():\r\n    return '😀'\n\r\n".encode()
    app.write("mixed.py", original)
    app.write("latin.txt", b"caf\xe9\n")
    app.write("binary", b"\0\1AB")
    app.sh("chmod 750 mixed.py")

    app.open_file("mixed.py")
    expect(app.editor.locator(".tok-keyword").first).to_have_text("def")
    append(app, "f()\n")
    save(app)
    assert (app.read("mixed.py"), app.sh("stat -c %a mixed.py")) == (original + b"f()\r\n", "750\n")

    app.open_file("latin.txt")
    expect(app.panel("editor")).to_contain_text("not valid UTF-8")
    expect(app.editor).to_have_attribute("aria-readonly", "true")
    app.press("Edit as ISO-8859-1")
    expect(app.editor).to_contain_text("café")
    append(app, "ü")
    save(app)
    assert app.read("latin.txt") == b"caf\xe9\n\xfc"

    app.open_file("binary")
    app.press("Show the bytes")
    expect(app.panel("preview")).to_contain_text("00 01 41 42")


def test_neither_unsaved_text_nor_a_change_on_disk_is_lost(page):
    app = Workbench(page).visit()
    app.write("f.txt", "one\n")
    app.open_file("f.txt")
    expect(app.editor).to_have_text("one")
    app.sh("sed -i s/one/two/ f.txt")
    expect(app.editor).to_have_text("two")

    append(app, "mine")
    app.sh("echo theirs > f.txt")
    expect(app.panel("editor")).to_contain_text("changed on disk")
    page.keyboard.type("!")
    app.reload()
    expect(app.editor).to_have_text("twomine!")
    expect(app.panel("editor")).to_contain_text("changed on disk")
    app.editor.press("Control+s")
    expect(app.toasts).to_contain_text("was not saved")
    assert app.read("f.txt") == b"theirs\n"

    app.press("Compare")
    expect(app.dialog.locator(".removed").first).to_have_text("-theirs")
    app.press("Save mine over it", app.dialog)
    expect(page.locator(".unsaved")).to_have_count(0)
    assert app.read("f.txt") == b"two\nmine!"

    append(app, "?")
    app.tab("f.txt").press("Delete")
    app.press("Don’t save")
    expect(app.tab("f.txt")).to_have_count(0)
    app.open_file("f.txt")
    expect(app.editor).to_have_text("twomine!")
