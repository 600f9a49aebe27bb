from tests.browser.workbench import Workbench, expect

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"/>'
HOSTILE = """
<script>document.title = "ran"</script><style>body { display: none }</style>
<p style="background: url(/missing.png)" data-action="switch-theme" class="toasts">Styled</p>
<img src="missing.png" onerror="document.title = 'ran'"><iframe src="/missing.html"></iframe>

![remote](SITE/missing.png) [link](javascript:alert(1))
"""


def test_a_workspace_file_is_presented_safely_and_live(page, site_url, console_errors):
    app = Workbench(page).visit("/?open=files")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    hostile = HOSTILE.replace("SITE/", site_url.rstrip("/") + "/")
    deck = f"---\ntitle: Talk\n---\n# One\n![](a%20b.svg)\n\n--\n```python\nif 1:\n---\n```\n---{hostile}"
    app.write("a b.svg", PICTURE)
    app.write("talk.md", "\ufeff" + deck.replace("\n", "\r\n"))

    app.choose(app.row("talk.md"), "Present as Slides")
    position = page.locator(".deck-position")
    expect(position).to_have_text("1 / 3")
    expect(page.locator(".present img")).to_have_js_property("naturalWidth", 40)
    page.get_by_role("tree").press("ArrowRight")
    page.locator(".deck-stage").press("ArrowRight")
    expect(position).to_have_text("2 / 3")
    expect(page.locator(".present .tok-keyword")).to_have_text("if")

    app.sh("printf '\\n---\\nMore' >> talk.md")
    expect(position).to_have_text("2 / 4")
    page.keyboard.press("Space")
    expect(page.locator(".present").get_by_text("remote (not loaded from the network)")).to_be_visible()
    assert (
        page.locator(".slide").get_by_text("Styled").evaluate("p => p.outerHTML") == '<p class="">Styled</p>'
    )

    app.choose(app.row("talk.md"), "Preview")
    expect(app.panel("preview").get_by_text("No such file")).to_be_visible()
    assert page.title() == "Pinion"
    assert not [url for url in requests if "missing" in url]
    # The browser remarks on the handler when DOMPurify parses it, in a document where nothing runs.
    console_errors[:] = [error for error in console_errors if "inline event handler" not in error]


def test_every_slide_of_the_tour_fits_and_its_commands_work(page):
    app = Workbench(page).visit("/?open=deck")
    expect(page.locator(".deck-stage")).to_be_focused()
    total = page.locator(".slide").count()
    for number in range(1, total + 1):
        expect(page.locator(".deck-position")).to_have_text(f"{number} / {total}")
        expect(page.locator(".deck-overflow")).to_be_hidden()
        page.keyboard.press("PageDown")
    scripts = page.locator(".language-bash").all_text_contents()
    assert len(scripts) > 1
    for script in scripts:
        if not script.startswith("agent "):
            assert app.sh(f"({script}) 2>&1 >/dev/null") == ""
