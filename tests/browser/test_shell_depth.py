"""Runaway scripts in the browser, where a deep stack would kill the kernel rather than raise an error."""

DEEP = "down() { if (($1)); then down $(($1 - 1)); else eval $bottom; fi; }; "
RUNAWAYS = {
    "f() { f; }; f": 1,
    "f() { f | cat; }; f": 0,
    "r='a[${!r}]'; a=(1); echo ${!r}": 1,
    "p='${p@P}'; echo ${p@P}": 1,
    DEEP + "bottom='exit 7'; down 4900": 7,
    DEEP + "bottom='kill $BASHPID'; (down 4900)": 143,
}


def test_the_kernel_outlives_runaway_scripts(host):
    host.evaluate("async () => void (window.box = await createSandbox({}))")
    for script, status in RUNAWAYS.items():
        assert host.evaluate("async (script) => (await box.exec(script)).exitCode", script) == status, script
    assert host.evaluate("async () => (await box.exec('echo alive')).stdout") == "alive\n"
