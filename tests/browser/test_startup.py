"""How the app starts: on a first visit, from snapshots, and when something is wrong."""

import gzip

import pytest
from playwright.sync_api import expect

from tests.browser import driver

RANDOM = "async () => (await pinion.exec('echo $RANDOM $RANDOM; shuf -i 1-1000000 -n 2')).stdout.split('\\n')"
DAMAGE = """async () => {
    const cache = await caches.open((await caches.keys())[0]);
    for (const key of await cache.keys()) await cache.put(key, new Response("not a snapshot!!"));
}"""


def visit(page):
    page.goto("/?open=terminal")
    driver.wait_for_mark(page, "pinion:prompt")
    page.wait_for_function("window.pinion")


@pytest.mark.parametrize("makes_snapshots", [True])
def test_first_visit_then_snapshots(page, site, site_url):
    asked, warnings = set(), []
    page.context.on("request", lambda request: asked.add(request.url))
    page.context.on("console", lambda message: "snapshot" in message.text and warnings.append(message.text))
    visit(page)
    assert [url for url in asked if not url.startswith((site_url, "data:", "blob:"))] == []
    fetched = (site.files.get(url.removeprefix(site_url), b"") for url in asked)
    assert 5e6 < sum(len(gzip.compress(content, 6)) for content in fetched) <= 12e6

    driver.wait_for_snapshots(page, 2)
    visit(page)
    first = page.evaluate(RANDOM)
    visit(page)
    second = page.evaluate(RANDOM)
    assert first[0] != second[0] and first[1:] != second[1:]
    assert warnings == []

    page.evaluate(DAMAGE)
    visit(page)
    assert "damaged" in warnings[0]


@pytest.mark.parametrize("makes_snapshots", [True])
def test_a_script_that_the_kernel_misses_once_costs_neither_the_visit_nor_the_snapshots(page, console_errors):
    visit(page)
    driver.wait_for_snapshots(page, 2)
    asked, warnings = [], []
    page.context.on("console", lambda message: "snapshot" in message.text and warnings.append(message.text))

    def drop_the_second(route):  # The page asks first, and then each kernel.
        asked.append(route.request.url)
        return route.abort() if len(asked) == 2 else route.continue_()

    page.route("**/assets/pyodide-asm-*.js", drop_the_second)
    visit(page)
    assert (len(asked), warnings) == (3, [])
    console_errors.forgive("ERR_FAILED", "Failed to fetch dynamically imported module")


def test_the_tab_survives_the_sampling_of_allocations(context):
    """Chromium does this unasked in some of its processes, though far less often."""
    for _ in range(3):
        with context.new_page() as page:
            page.goto("/blank.html")
            context.new_cdp_session(page).send("Memory.startSampling", {"samplingInterval": 16384})
            visit(page)
            assert page.evaluate("pinion.exec('seq 3 | tac')")["stdout"] == "3\n2\n1\n"


def test_a_failed_download_shows_on_the_loading_screen(page, console_errors):
    page.route("**/assets/*.wasm", lambda route: route.fulfill(status=404))
    page.goto("/")
    expect(page.get_by_role("alert")).to_contain_text("Could not download assets/pyodide", timeout=30_000)
    page.close()
    console_errors.forgive("404")
