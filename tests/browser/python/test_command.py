"""The `python` command: how it is started, its streams, and how it ends."""

from tests.libraries import PYTEST


def test_the_ways_to_give_a_program(box):
    box.write("pkg/__main__.py", "import sys; print(__name__, __package__, sys.argv[1:])")
    box.write("tool", "#!/usr/bin/env python3\nimport sys; print(sys.argv, sys.path[0])\n")
    script = """
        python -c 'import sys; print(sys.argv)' a 'b c'; python3 -m pkg -x
        echo 'import sys; print(sys.argv)' | python - q; chmod +x tool; ./tool é; python --version"""
    assert box.output(script).splitlines() == [
        "['-c', 'a', 'b c']",
        "__main__ pkg ['-x']",
        "['-', 'q']",
        f"['./tool', 'é'] {box.cwd}",
        "Python 3.14.2",
    ]


def test_exit_statuses(box):
    result = box.sh("""
        python -c 'raise SystemExit(7)'; echo $?; python -c '1/0'; echo $?; python nothing.py; echo $?
        python -c 'import atexit, os; atexit.register(print, "bye"); f = open("f", "w"); f.write("kept ")'; cat f
        python -c 'import os; os._exit(3)'; echo $?
        python -c 'raise KeyboardInterrupt' 2>/dev/null & wait $!; echo $?""")
    assert result.out == "7\n1\n2\nbye\nkept 3\n130\n"
    assert "ZeroDivisionError: division by zero" in result.err
    assert f"can't open file '{box.cwd}/nothing.py'" in result.err


def test_options_and_variables_take_effect(box):
    box.write("extra/mine.py", "")
    box.write(
        "main.py",
        """
        import mine, os, sys, warnings
        assert False
        try: warnings.warn("w")
        except UserWarning: print(sys.flags.dev_mode, sys.stdout.write_through, sys.stdout.encoding, "é")
        """,
    )
    script = "PYTHONPATH=extra PYTHONIOENCODING=ascii:replace python -OBu -X dev -W error main.py; ls extra"
    assert box.output(script) == "True True ascii ?\nmine.py\n"


def test_each_start_is_fresh_and_random(box):
    box.write(
        "main.py", "import builtins, random; print(hasattr(builtins, 'x'), random.random()); builtins.x = 1"
    )
    first, second = (line.split() for line in box.output("python main.py; python main.py").splitlines())
    assert first[0] == second[0] == "False"
    assert first[1] != second[1]


def test_a_hash_seed_is_honoured(box):
    fnv_with_no_key = -468864544
    assert int(box.output("PYTHONHASHSEED=0 python -c 'print(hash(\"a\"))'")) == fnv_with_no_key


def test_streams_and_names_are_byte_exact(box):
    box.write("data", bytes(range(256)) * 40_000)
    box.write(
        "copy.py", "import shutil, sys; shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer, 6 << 20)"
    )
    script = r"""
        cat data | python copy.py | cmp - data
        V=$'\xfe' python -c 'import os, sys; open(sys.argv[1], "w").close()
print(os.environb[b"V"], os.listdir(b"."))' $'\xffé'"""
    assert box.output(script) == "b'\\xfe' [b'copy.py', b'data', b'\\xff\\xc3\\xa9']\n"


def test_output_streams_and_a_closed_pipe_is_an_error(box):
    result = box.sh("yes | python -c 'while True: print(input(), flush=True)' | head -2")
    assert result.out == "y\ny\n"
    assert "BrokenPipeError" in result.err


def test_a_users_module_wins_over_one_loaded_ahead_of_time(box):
    box.write("random.py", "MINE = True")
    assert box.python("import random; print(random.MINE)") == "True\n"


def test_user_packages_and_virtual_environments(box):
    box.write("show.py", "import sys, where; print(where.NAME, sys.prefix, sys.executable)")
    box.write("home/.local/lib/python3.14/site-packages/where.py", "NAME = 'user'")
    box.write("env/lib/python3.14/site-packages/more.pth", "../../../../source")
    box.write("source/where.py", "NAME = 'env'")
    box.write("env/pyvenv.cfg", "home = /usr/bin\ninclude-system-site-packages = false\n")
    script = """
        export HOME=$PWD/home; mkdir env/bin; ln -s /usr/bin/python env/bin
        python show.py; PATH=$PWD/env/bin:$PATH python show.py"""
    assert box.output(script) == f"user /usr /usr/bin/python\nenv {box.cwd}/env {box.cwd}/env/bin/python\n"


def test_bytecode_is_cached_and_follows_the_source(box):
    script = """
        echo 'X = 1' > m.py; python -c 'import m; print(m.X)'; ls __pycache__
        echo 'X = 22' > m.py; python -c 'import m; print(m.X)'"""
    assert box.output(script) == "1\nm.cpython-314.pyc\n22\n"


def test_the_standard_library_has_its_sources_and_tools(box):
    source = '''
        import doctest, inspect, json, os, pydoc, unittest
        def double(x):
            """
            >>> double(2)
            4
            """
            return 2 * x
        class Case(unittest.TestCase):
            def runTest(self): self.assertEqual(double(1), 2)
        print(doctest.testmod(), Case().run().wasSuccessful(), inspect.getsource(os.walk).split("(")[0])
        print("Serialize ``obj``" in pydoc.render_doc(json.dumps))
    '''
    assert box.python(source) == "TestResults(failed=0, attempted=1) True def walk\nTrue\n"


def test_pdb_reads_commands_from_standard_input(box):
    box.write("main.py", "x = 41\nbreakpoint()\nprint(x)\n")
    assert box.output("printf 'p x\\nx += 1\\nc\\n' | python main.py").endswith("(Pdb) 41\n(Pdb) (Pdb) 42\n")


def test_pytest_captures_and_reports(box):
    box.install(*PYTEST)
    box.write(
        "test_it.py",
        """
        import os
        def test_child_output(capfd, tmp_path):
            print("first"); os.system(f"echo second; touch {tmp_path}/f")
            assert capfd.readouterr().out == "first\\nsecond\\n" and (tmp_path / "f").exists()
        def test_fails():
            print("captured")
            assert 1 + 1 == 3
        """,
    )
    result = box.sh("PYTHONPATH=lib python -m pytest -q test_it.py")
    assert (result.status, result.err) == (1, "")
    assert all(text in result.out for text in ("assert (1 + 1) == 3", "\ncaptured\n", "1 failed, 1 passed"))


def test_sqlite3_runs_in_the_sandbox(box):
    script = """
        sqlite3 a.db 'create table t(x); insert into t values (1), (2)'
        echo 'select sum(x) as total from t;' | sqlite3 -json a.db"""
    assert box.output(script) == '[{"total":3}]\n'
