"""Times Python in the sandbox beside stock Pyodide. Run it as `python -m bench.python`."""

import argparse
import base64
import os
import platform
import re
import sys
import time
from pathlib import Path

from playwright.sync_api import Page

from bench import figures, startup
from pinion import layout
from pinion.site import Site, current_site
from pinion.site.bundles import pack
from pinion.site.toolchain import Toolchain
from tests.browser import driver
from tests.libraries import PYTEST, library_files

SETTLE_SECONDS = 2
"""Long enough for the next spare interpreter to be ready."""
TESTS = """
import json
import pytest

@pytest.mark.parametrize("number", range(15))
def test_round_trip(number):
    print(number)
    assert json.loads(json.dumps({"n": [number] * 50})) == {"n": [number] * 50}

@pytest.mark.parametrize("number", range(5))
def test_files(tmp_path, number):
    (tmp_path / "f").write_text("x" * number)
    assert (tmp_path / "f").stat().st_size == number
"""
TEST_FILES = 20

# Each run has a new interpreter. The second gets the first's files, with the bytecode that it wrote.
STOCK_WORKER = b"""
import { loadPyodide } from "./assets/stock/pyodide.mjs";
onmessage = async ({ data: archive }) => {
  const start = performance.now();
  const python = await loadPyodide();
  const load = performance.now() - start;
  python.FS.writeFile("/project.tar", archive);
  const run = python.runPython(`
import os, shutil, sys, time
shutil.unpack_archive("/project.tar", "/project", "zip" if open("/project.tar", "rb").read(2) == b"PK" else "tar")
os.chdir("/project")
sys.path.insert(0, "/project/lib")
sys.dont_write_bytecode = False
start = time.monotonic()
import pytest
assert pytest.main(["-q", "tests"]) == 0
elapsed = time.monotonic() - start
shutil.make_archive("/project", "tar", "/project")
elapsed * 1000`);
  postMessage({ load, run, archive: python.FS.readFile("/project.tar") });
};
"""
RUN_STOCK = """() => new Promise((resolve, reject) => {
    const worker = new Worker("stock-worker.js", { type: "module" });
    worker.onerror = reject;
    worker.onmessage = ({ data }) => {
        worker.terminate();
        window.archive = data.archive;
        resolve([data.load, data.run]);
    };
    worker.postMessage(archive);
})"""
TIMED = """async (script) => {
    const start = performance.now();
    const { exitCode, stderr } = await box.exec(script);
    if (exitCode) throw new Error(stderr);
    return performance.now() - start;
}"""
PYTEST_RUN = "PYTHONPATH=lib python -m pytest -q tests"
SPIN = "python -c 'print(flush=True); sum(range(10**15))' > out & until [ -s out ]; do sleep 0.02; done"
WORK = "python -c 'for _ in range(20_000_000): pass'"


def timed(page: Page, script: str) -> float:
    time.sleep(SETTLE_SECONDS)
    return float(page.evaluate(TIMED, script))


def resident_megabytes(page: Page) -> float:
    """What the browser's pages and workers hold, on Linux."""
    time.sleep(3 * SETTLE_SECONDS)
    assert page.context.browser
    processes = page.context.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")[
        "processInfo"
    ]
    reports = (Path(f"/proc/{p['id']}/status").read_text() for p in processes if p["type"] == "renderer")
    return sum(int(size) for text in reports for size in re.findall(r"RssAnon:\s*(\d+)", text)) / 1024


def one_round(page: Page) -> dict[str, float]:
    time.sleep(SETTLE_SECONDS)
    load, run = page.evaluate(RUN_STOCK)
    times = {"load": load, "bare": run, "launch": timed(page, "python -c pass")}
    times["loop"] = timed(page, "for _ in {1..20}; do python -c pass; done") / 20
    times["pytest"] = timed(page, PYTEST_RUN)
    timed(page, f"rm -f out; {SPIN}")
    times["kill"] = timed(page, "kill -9 $!; ! wait $!")
    times["one"] = timed(page, WORK)
    times["two"] = timed(page, f"{WORK} & {WORK}; wait")
    return times


def measure(page: Page, rounds: int) -> None:
    project = {f"lib/{name}": content for name, content in library_files(*PYTEST).items()}
    project |= {f"tests/test_{number}.py": TESTS.encode() for number in range(TEST_FILES)}
    page.evaluate(
        """async (zip) => {
            window.archive = Uint8Array.from(atob(zip), (letter) => letter.charCodeAt(0));
            window.box = await createSandbox({ workspace: "bench", files: { "project.zip": archive.slice() } });
        }""",
        base64.b64encode(pack(project)).decode(),
    )
    first = timed(page, "python -c pass")
    timed(page, f"unzip -q project.zip && {PYTEST_RUN}")
    page.evaluate(RUN_STOCK)
    results = [one_round(page) for _ in range(rounds)]
    times = {name: [result[name] for result in results] for name in results[0]}

    figures.heading("Case", "Pinion", "Compared with", "Ratio")
    for title, ours, other, theirs in [
        ("`python -c pass`, with a spare ready", "launch", "stock `loadPyodide()`", "load"),
        ("The same, in a loop of 20", "loop", "stock `loadPyodide()`", "load"),
        (f"A second `pytest` run, {20 * TEST_FILES} tests", "pytest", "bare Pyodide, once loaded", "bare"),
        ("Two busy programs at once", "two", "one", "one"),
    ]:
        ratio = figures.spread(figures.ratios(times[ours], times[theirs]), "", 2)
        figures.row(
            title,
            figures.spread(times[ours], " ms"),
            f"{other}: {figures.spread(times[theirs], ' ms')}",
            ratio,
        )
    figures.row("The first `python` in a tab", f"{first:.0f} ms", "", "")
    figures.row("`kill -9` in C code, until reaped", figures.spread(times["kill"], " ms"), "", "")
    before = resident_megabytes(page)
    timed(page, "for _ in {1..100}; do python -c pass; done")
    after = resident_megabytes(page)
    figures.row(
        "Memory after 100 launches", f"{after:.0f} MB", f"before: {before:.0f} MB", f"{after / before:.2f}"
    )


def main() -> int:
    parser = argparse.ArgumentParser("python -m bench.python", description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="timed runs of each case (default: 5)")
    rounds = parser.parse_args().rounds
    stock = startup.stock_files(Toolchain(layout.ROOT)) | {"stock-worker.js": STOCK_WORKER}
    with driver.serving(Site(current_site().files | stock)) as url, driver.chromium_on_disk() as context:
        version = context.browser.version if context.browser else ""
        print(f"Chromium {version}, {os.cpu_count()} cores, {platform.machine()}, {rounds} rounds")
        page = context.new_page()
        driver.open_blank_page(page, url)
        driver.make_kernel_snapshot(page)
        measure(page, rounds)
    return 0


if __name__ == "__main__":
    sys.exit(main())
