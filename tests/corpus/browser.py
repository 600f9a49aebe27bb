"""Runs cases in Chromium through pinion.js, each as `bash FILE` in an emptied /tmp."""

import json
import shlex

from pinion.site import current_site
from tests.browser import driver
from tests.corpus.cases import DIRECTORY, ENVIRONMENT, SCRIPT, SECONDS, Outcome

BATCH = 100
TIMED_OUT = -1
# Starting a kernel for each case would take an hour, so one serves a batch and is cleaned between cases.
CLEAN = f"kill -9 -1; cd /; chmod -R u+rwx /tmp; rm -rf /tmp/* /tmp/.[!.]* /tmp/..?*; mkdir {DIRECTORY}"
COMMAND = shlex.join(
    ["env", "-i", *(f"{name}={value}" for name, value in ENVIRONMENT.items()), "bash", SCRIPT]
)
RUN_BATCH = """async ({ scripts, clean, path, command, cwd, seconds, timedOut }) => {
    const outcomes = [];
    let box;
    for (const script of JSON.parse(scripts)) {
        try {
            box ??= await createSandbox();
            await box.exec(clean);
            await box.writeFile(path, script);
            const signal = AbortSignal.timeout(seconds * 1000);
            const { stderr, exitCode } = await box.exec(command, { cwd, signal });
            const stdout = [...(await box.readFile("/home/user/stdout"))];
            outcomes.push([stdout, stderr, signal.aborted ? timedOut : exitCode]);
        } catch (error) {
            outcomes.push([[], String(error), timedOut]);
            await box?.dispose();
            box = undefined;
        }
    }
    await box?.dispose();
    return JSON.stringify(outcomes);
}"""


def run(cases):
    # Output goes through a pipe into a file, as `exec` would turn invalid UTF-8 into U+FFFD.
    command = f"{COMMAND} | cat > /home/user/stdout; (exit $PIPESTATUS)"
    job = {"clean": CLEAN, "path": SCRIPT, "command": command, "cwd": DIRECTORY}
    job |= {"seconds": SECONDS, "timedOut": TIMED_OUT}
    with driver.serving(current_site()) as url, driver.chromium_on_disk() as context:
        page = context.new_page()
        driver.open_blank_page(page, url)
        driver.make_kernel_snapshot(page)
        for start in range(0, len(cases), BATCH):
            scripts = json.dumps([case.script for case in cases[start : start + BATCH]])
            for stdout, stderr, status in json.loads(page.evaluate(RUN_BATCH, {**job, "scripts": scripts})):
                yield Outcome(bytes(stdout).decode(errors="surrogateescape"), stderr, status)
