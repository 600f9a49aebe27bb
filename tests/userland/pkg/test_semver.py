"""Ranges of versions, compared with the library inside this machine's npm."""

import json
import shutil
import subprocess
from itertools import product
from pathlib import Path

import pytest

from userland.pkg.semver import newest

VERSIONS = [".".join(numbers) + end for numbers in product("012", repeat=3) for end in ("", "-a.2", "-a.10")]
PARTS = ["*", "0", "1", "0.0", "0.1", "1.x", "1.1", "0.0.1", "0.1.1", "1.1.1", "1.1.1-a.3"]
RANGES = [sign + part for sign in ("", "=", "^", "~", "<", "<=", ">", ">= ") for part in PARTS]
RANGES += ["", "0.1 - 1", "1.0.1 - 1.2.0", "^0.1 || ~2.0", ">0.1.1 <1.1", "v1.0.0"]


def test_ranges_mean_what_they_do_to_npm():
    library = Path(shutil.which("npm")).resolve().parents[1] / "node_modules" / "semver"
    if not library.exists():
        pytest.skip("this npm keeps its libraries elsewhere")
    script = f"""const semver = require({json.dumps(str(library))})
        JSON.stringify({json.dumps(RANGES)}.map((r) => {json.dumps(VERSIONS)}.filter((v) => semver.satisfies(v, r))))"""
    expected = json.loads(subprocess.run(["node", "-p", script], capture_output=True, check=True).stdout)
    for wanted, fitting in zip(RANGES, expected, strict=True):
        assert [version for version in VERSIONS if newest([version], wanted)] == fitting, wanted
    assert newest(["1.9.0", "1.10.0", "2.0.0"], "^1") == "1.10.0"
