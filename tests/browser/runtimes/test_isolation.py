"""What a `js` program cannot reach. In Firefox too, with one run of each other runtime."""

import json

import pytest

from tests.browser import firefox
from tests.servers.npm import NpmServer

ATTEMPTS = """
    const url = process.argv[2]
    const settle = (target, good) => new Promise((resolve, reject) => {
        target.addEventListener(good, resolve); target.addEventListener("error", reject)
    })
    const attempts = {
        opfs: () => navigator.storage.getDirectory(),
        indexedDB: () => settle(indexedDB.open("x"), "success"),
        caches: () => caches.keys(),
        localStorage: () => localStorage.length,
        page: () => document.title,
        parent: () => postMessage(1),
        worker: () => new Worker(URL.createObjectURL(new Blob([""]))),
        broadcast: () => new BroadcastChannel("x"),
        gate: () => fetch(url),
        nativeFetch: () => WorkerGlobalScope.prototype.fetch.call(self, url, { mode: "no-cors" }),
        xhr: () => { const request = new XMLHttpRequest(); request.open("GET", url, false); request.send() },
        socket: () => settle(new WebSocket(url.replace("http", "ws")), "open"),
        events: () => settle(new EventSource(url), "open"),
        nativeImport: () => (0, eval)(`imp${""}ort("${url}")`),
        importScripts: () => importScripts(url),
        rtc: () => new RTCPeerConnection(),
        otherProgram: () => leftBehind,
        control: () => 1,
    }
    setTimeout(() => {}, 60000)
    for (const [name, attempt] of Object.entries(attempts))
        try { await attempt(); console.log(name) } catch {}
    process.exit()
"""


def reached(box):
    """The attempts that succeed, and what a server outside the policy hears of them."""
    box.write("main.mjs", ATTEMPTS)
    with NpmServer() as outside:
        outside.files["x"] = b"1"
        return box.output(f"js -e 'leftBehind = 1'; js main.mjs {outside.origin}/x").split(), outside.requests


def test_only_the_kernel_can_be_reached(box):
    assert reached(box) == (["control"], [])


def test_a_redirect_cannot_leave_the_policy(box, registry):
    with NpmServer() as outside:
        registry.redirects["away"] = f"{outside.origin}/x"
        result = box.sh(f"""js -e 'fetch({json.dumps(registry.origin + "/away")})'""")
        assert (result.status, "fetch failed" in result.err, outside.requests) == (1, True, [])
    assert "/away" in registry.requests


def test_files_are_those_of_the_task(box):
    script = """
        mkdir private empty; echo key > private/key; bind -r empty private
        js -p 'fs.readdirSync("private")'; js -p 'try { fs.writeFileSync("private/x", "") } catch (e) { e.code }'"""
    assert box.output(script) == "[]\nEROFS\n"


def test_firefox(open_box, install):
    if not firefox.installed():
        pytest.skip("Firefox is not installed")
    with firefox.firefox() as tab:
        box = open_box(tab, "firefox")
        assert reached(box) == (["control"], [])
        install(box, "c")
        install(box, "go-js")
        script = """
            js -e 'fs.promises.writeFile("a", "text")'; c copy a | go-js copy
            js -e 'Promise.reject(new Error("why"))' 2>&1 | grep -c why; timeout 0.3 c spin > a; echo $?"""
        assert box.output(script) == "text1\n124\n"
