"""One kernel a workspace: election, takeover, and what happens when it crashes or hangs."""

import pytest

OPEN = "async (workspace) => void (window.box = await createSandbox({ workspace, env: { WHO: 'me' } }))"
WATCH = """async (bridges) => {
    const { connect } = await import(`${bridges}/connection.js`);
    window.states = [];
    window.link = connect({ workspace: "w", onFrame() {}, onState: (state) => states.push(state) });
}"""
REMEMBER_WORKER = """() => {
    Worker = class extends Worker {
        constructor(...args) { super(...args); window.worker ??= this; }
    };
}"""


def stdout(page, script):
    return page.evaluate("async (script) => (await box.exec(script)).stdout", script)


def wait_for_states(page, *states):
    page.wait_for_function("(count) => states.length >= count", arg=len(states), polling=50)
    assert page.evaluate("states") == list(states)


def kernels(page):
    return [worker for worker in page.workers if worker.evaluate("name") == "pinion"]


def test_tabs_share_one_kernel_and_one_takes_over(open_host, bridges):
    first, second, third = open_host(), open_host(), open_host()
    for page in (first, second, third):
        page.evaluate(OPEN, "w")
    second.evaluate(WATCH, bridges)
    assert [len(kernels(page)) for page in (first, second, third)] == [1, 0, 0]
    stdout(second, "echo shared > /tmp/t; echo saved > s")
    assert stdout(third, "cat /tmp/t") == "shared\n"

    third.evaluate("void (window.lost = box.exec('sleep 100').catch((error) => error.code))")
    first.close()
    assert third.evaluate("lost") == "ECONNRESET"
    wait_for_states(second, "starting", "ready", "restarting", "ready")
    assert stdout(third, "cat s; echo $WHO; ls /tmp") == "saved\nme\n"
    assert [len(kernels(page)) for page in (second, third)] == [1, 0]

    # The kernel ends the work of a tab that has gone.
    third.evaluate("void box.exec('sleep 777')")
    stdout(second, "until ps ax | grep -q 'slee[p] 777'; do sleep 0.02; done")
    third.close()
    stdout(second, "while ps ax | grep -q 'slee[p] 777'; do sleep 0.02; done")


def test_a_hang_is_reported_and_ended_but_a_long_sleep_is_no_hang(host, bridges):
    host.clock.install()
    host.evaluate(REMEMBER_WORKER)
    host.evaluate(WATCH, bridges)
    wait_for_states(host, "starting", "ready")
    for _ in range(3):
        host.clock.fast_forward("08:00:00")  # Fires each timer once, as waking a laptop does.
    assert host.evaluate("states") == ["starting", "ready"]

    # The worker spins until the page clears a flag in shared memory.
    kernels(host)[0].evaluate("void (onmessage = ({ data }) => { while (Atomics.load(data, 0)); })")
    host.evaluate("flag = new Int32Array(new SharedArrayBuffer(4)); flag[0] = 1; worker.postMessage(flag)")
    host.wait_for_timeout(200)
    host.clock.run_for(10_000)
    host.evaluate("flag[0] = 0")
    recovered = ("starting", "ready", "unresponsive", "responsive")
    wait_for_states(host, *recovered)

    host.evaluate("flag[0] = 1; worker.postMessage(flag)")
    host.wait_for_timeout(200)
    host.clock.run_for(40_000)
    wait_for_states(host, *recovered, "unresponsive", "restarting", "ready")


@pytest.mark.parametrize("workspace", ["w", None])
def test_after_a_crash_only_a_durable_sandbox_goes_on(host, workspace, console_errors):
    host.evaluate(OPEN, workspace)
    stdout(host, "echo saved > s")
    # An exception that unwinds through WebAssembly is fatal to Pyodide.
    kernels(host)[0].evaluate("void (Date.now = () => { throw new Error('broken clock'); })")
    run = "(script) => box.exec(script).then(({ stdout }) => stdout, (error) => error.message)"
    assert "The kernel crashed: broken clock" in host.evaluate(run, "date")
    after = host.evaluate(run, "cat s")
    assert after == "saved\n" if workspace else after.endswith("The files in memory are lost.")
    console_errors.clear()  # Pyodide logs the crash at length.


def test_a_download_that_fails_twice_is_explained_and_can_be_retried(host, console_errors):
    host.route("**/assets/stdlib-*", lambda route: route.fulfill(status=503), times=2)
    message = host.evaluate("createSandbox().catch((error) => error.message)")
    assert "Could not download assets/stdlib" in message and "503" in message
    assert "503" in console_errors.pop() and "503" in console_errors.pop()
    host.evaluate(OPEN, None)
    assert stdout(host, "echo fine") == "fine\n"
