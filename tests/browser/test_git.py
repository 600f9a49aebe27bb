"""Git in the browser: the same script as under real git, and a repository that outlasts its sandbox."""

from pathlib import Path

from tests.userland.git.twin import ENVIRONMENT, PRELUDE, traced

SCRIPT = Path(__file__).parents[1] / "userland/git/scripts/replay.sh"
RUN = """async ([script, options]) => {
    const box = await createSandbox(options);
    const { stdout } = await box.exec(script);
    await box.dispose();
    return stdout;
}"""


def test_a_script_agrees_with_real_git(host, real):
    script = traced(SCRIPT.read_text())
    assert (
        host.evaluate(RUN, [script, {"env": ENVIRONMENT}]) == real("bash", "-c", script, env=ENVIRONMENT).out
    )


def test_a_packed_repository_is_read_after_a_restart(host, real):
    options = {"env": ENVIRONMENT, "workspace": "git"}
    first = PRELUDE + "for n in $(seq 150); do put d/é$n $n; done; save many; put d/é7 changed"
    second = PRELUDE + "git status -s; git diff; git log --shortstat"
    for script in (first, second):
        assert host.evaluate(RUN, [script, options]) == real("bash", "-c", script, env=ENVIRONMENT).out
