import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def pinion_sh(*arguments, stdin=b""):
    command = [sys.executable, "-m", "pinion", "sh", *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, cwd=ROOT, timeout=60)
    return done.stdout, done.returncode


def test_a_script_with_arguments_and_input():
    assert pinion_sh("-c", 'read -r a; echo "$1$a"; cat; exit 5', "sh", "x", stdin=b"1\n\xff") == (
        b"x1\n\xff",
        5,
    )


def test_a_file_of_this_computer_runs_on_files_in_memory(tmp_path):
    script = tmp_path / "s.sh"
    script.write_text(f"echo $1 > f; cat f; test -e {script}\n")
    assert pinion_sh(str(script), "hello") == (b"hello\n", 1)


def test_a_script_on_standard_input():
    assert pinion_sh(stdin=b"echo $((6 * 7))\n") == (b"42\n", 0)
