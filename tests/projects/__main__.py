"""The command: `python -m tests.projects --help`."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from pinion.site import current_site
from tests.browser import driver
from tests.browser.firefox import firefox
from tests.projects.catalogue import MEASURED, PRACTICE
from tests.servers.index import PYTEST, IndexServer, real_files

PROJECTS = MEASURED | PRACTICE
SECONDS = 590
SCRIPT = """
    mkdir source && tar -xf "$ARCHIVE" -C source && cd source/* && pip install -q pytest $NEEDS -e . &&
    pytest -q --tb=short --continue-on-collection-errors --junitxml="$HOME/results.xml"
"""
IN_BROWSER = """async ({ index, archive, env, script, seconds }) => {
    const data = new Uint8Array(await (await fetch(`${index}/../files/${archive}`)).arrayBuffer());
    const files = { [`/home/user/${archive}`]: data };
    const box = await createSandbox({ workspace: archive, packageIndex: index, files, env });
    const { stdout, stderr } = await box.exec(script, { signal: AbortSignal.timeout(seconds * 1000) });
    const report = (await box.exec("cat ~/results.xml")).stdout;
    await box.dispose();
    return [stdout + stderr, report];
}"""


def on_cpython(python, index, archive, variables):
    with tempfile.TemporaryDirectory() as home:
        Path(home, archive).write_bytes(index.files[archive].data)
        subprocess.run([python, "-m", "venv", f"{home}/env"], check=True)
        env = {"HOME": home, "PATH": f"{home}/env/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "TZ": "UTC"}
        env |= {**variables, "PIP_INDEX_URL": index.url, "PIP_CONFIG_FILE": os.devnull}
        command = ["bash", "-c", f"exec 2>&1; {SCRIPT}"]
        done = subprocess.run(command, cwd=home, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        report = Path(home, "results.xml")
        return done.stdout.decode(errors="replace"), report.read_text() if report.exists() else ""


@contextmanager
def tab_in(browser, url):
    with firefox() if browser == "firefox" else driver.chromium_on_disk() as opened:
        tab = opened if browser == "firefox" else opened.new_page()
        driver.open_blank_page(tab, url)
        yield tab


def outcomes(report):
    """Each test's outcome and message, from pytest's JUnit file."""
    found = {}
    for case in ElementTree.fromstring(report).iter("testcase"):
        verdict = next((part for part in case if part.tag in ("failure", "error", "skipped")), None)
        if verdict is None:
            outcome = "passed", ""
        else:
            kind = "xfailed" if verdict.get("type") == "pytest.xfail" else verdict.tag
            outcome = kind, verdict.get("message", "").partition("\n")[0][:150]
        found[f"{case.get('classname')}::{case.get('name')}"] = outcome
    return found


def record(name, place, logs, run, *arguments):
    """Run a project's tests, keep their output, and print their counts."""
    started = time.monotonic()
    output, report = run(*arguments)
    (logs / f"{name}-{place}.txt").write_text(output)
    if not report:
        print(f"{name} on {place}: pytest did not finish\n{output[-3000:]}", flush=True)
        return {}
    found = outcomes(report)
    counts = ", ".join(
        f"{count} {kind}" for kind, count in Counter(k for k, _ in found.values()).most_common()
    )
    print(f"{name} on {place}: {counts} ({time.monotonic() - started:.0f} s)", flush=True)
    return found


def compare(name, options, url):
    """Print the tests whose results differ, and return whether there are none."""
    project = PROJECTS[name]
    sources = real_files(f"{name}=={project.version}", *project.needs, source=True)
    archive = next(iter(sources))
    env = {"ARCHIVE": archive, "NEEDS": " ".join(project.needs)}
    with IndexServer(real_files(*PYTEST, *project.backend) | sources) as index:
        expected = record(name, "cpython", options.logs, on_cpython, options.python, index, archive, env)
        job = {"index": index.url, "archive": archive, "env": env, "script": SCRIPT, "seconds": SECONDS}
        agreed = bool(expected)
        for browser in options.browser or ("chromium", "firefox"):
            with tab_in(browser, url) as tab:
                actual = record(name, browser, options.logs, tab.evaluate, IN_BROWSER, job)
            agreed &= bool(actual)
            for test in sorted(expected | actual) if actual else ():
                (theirs, _), (ours, why) = (each.get(test, ("absent", "")) for each in (expected, actual))
                if ours != theirs:
                    agreed = False
                    print(f"  {test}: {theirs} on CPython, {ours} here. {why}", flush=True)
    return agreed


def main():
    parser = argparse.ArgumentParser(
        prog="python -m tests.projects", description=sys.modules[__package__].__doc__
    )
    parser.add_argument("names", nargs="*", metavar="PROJECT", help=f"any of {', '.join(PROJECTS)}")
    parser.add_argument("--python", default="python3.14", help="the CPython to compare with")
    parser.add_argument("--browser", action="append", choices=("chromium", "firefox"), help="default: both")
    parser.add_argument(
        "--logs", type=Path, default=Path("build/projects"), help="where pytest's output goes"
    )
    options = parser.parse_args()
    if unknown := set(options.names) - set(PROJECTS):
        parser.error(f"there is no project {min(unknown)}")
    options.logs.mkdir(parents=True, exist_ok=True)
    with driver.serving(current_site()) as url:
        results = [compare(name, options, url) for name in options.names or MEASURED]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
