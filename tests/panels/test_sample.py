import subprocess
import sys
from pathlib import Path

SCRIPT = (Path(__file__).parents[2] / "static" / "sample.sh").read_text()


async def test_the_sample_is_a_clean_repository_with_one_failing_test_and_is_made_once(run, sh, fs, tmp_path):
    assert (await run("bash", stdin=SCRIPT)).err == ""
    assert (
        await sh("ls -A; cd sample; git status --short; git log --format=%s")
    ).out == "sample\nSplit a bill\n"
    for name in ("bill.py", "test_bill.py"):
        (tmp_path / name).write_bytes(await fs.read_file(f"sample/{name}"))
    tests = subprocess.run([sys.executable, "-m", "unittest"], cwd=tmp_path, capture_output=True, text=True)
    assert "Ran 4 tests" in tests.stderr
    assert "FAILED (failures=1)" in tests.stderr
    await fs.write_file("sample/bill.py", b"mine")
    assert (await run("bash", stdin=SCRIPT)).status == 0
    assert await fs.read_file("sample/bill.py") == b"mine"
