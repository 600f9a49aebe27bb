"""Terminals, signals, limits, and what happens when a program or the frame dies."""


def test_the_repl(box):
    script = r"""
        see '>>>'; press '6 * 7\r'; see 42
        press 'import time; print("sl" + "eep"); time.sleep(60)\r'; see $'sleep\r'; press '\3'; see KeyboardInterrupt
        press 'import sys; "_pyrepl.readline" in sys.modules and 5 ** 5\r'; see 3125; press 'exit\r'"""
    assert box.on_terminal("python", script) == 0


def test_input_on_a_terminal(box):
    box.write(
        "main.py",
        """
        import getpass, os, sys
        print(sys.stdin.isatty(), *os.get_terminal_size(), input("name? ").upper(), getpass.getpass()[::-1])
        input()
        """,
    )
    script = r"""
        see 'name? '; press 'adx\177a\r'; see Password; press 'secret\r'; see 'True 80 24 ADA terces'
        press '\4'; see EOFError; ! grep secret screen"""
    assert box.on_terminal("python main.py", script) == 1


def test_ctrl_c_reaches_a_busy_loop(box):
    box.write("main.py", "try:\n print('go')\n while True: pass\nfinally: print('cleaned')")
    assert box.on_terminal("python main.py", r"see go; press '\3'; see cleaned; see KeyboardInterrupt") == 130


def test_stop_and_continue(box):
    box.write("main.py", "while True: print(flush=True); sum(range(100_000))")
    script = """
        python main.py > out & until [ -s out ]; do sleep 0.02; done
        kill -STOP $!; sleep 0.1; a=$(wc -c < out); sleep 0.2; [ $a = $(wc -c < out) ] && echo halted
        kill -CONT $!; while [ $a = $(wc -c < out) ]; do sleep 0.02; done; kill $!; wait $!; echo $?"""
    assert box.sh(script).out == "halted\n143\n"


def test_kill_ends_a_program_inside_c_code(box):
    box.write("main.py", "print(flush=True); sum(range(10**15))")
    script = """
        python main.py > out & until [ -s out ]; do sleep 0.02; done; kill -9 $!; wait $!; echo $?
        timeout 0.3 python main.py > out; echo $?; pgrep python"""
    assert box.sh(script).out == "137\n124\n"


def test_a_busy_program_does_not_hold_up_another(box):
    script = """
        python -c 'print(flush=True); sum(range(10**15))' > out & until [ -s out ]; do sleep 0.02; done
        python -c 'print("meanwhile")'; kill $!"""
    assert box.sh(script).out == "meanwhile\n"


def test_memory_is_capped(box):
    box.write(
        "main.py",
        """
        blocks = []
        try:
            while True: blocks.append(bytearray(1 << 20))
        except MemoryError: print(len(blocks))
        """,
    )
    assert 20 < int(box.output("PINION_MEMORY_MB=100 python main.py")) < 100
    assert "MemoryError" in box.sh("python -c 'bytearray(2**31 - 99)'").err


def test_deep_recursion_is_an_exception(as_cpython):
    as_cpython("""
        import functools
        class Deep:
            def __call__(self): self()
            def __getattr__(self, name): return self.other
        @functools.cache
        def cached(n): return cached(n + 1)
        a, b, c, d, nested, chain = [], [], {}, {}, [], None
        a.append(a); b.append(b); c[0], d[0] = (c,), (d,)
        for _ in range(100_000):
            nested, link = [{0: (nested,)}], Deep()
            link.next, chain = chain, link
        for work in (Deep(), lambda: Deep().x, lambda: cached(0), lambda: a == b, lambda: c == d, nested.__repr__):
            try: work()
            except RecursionError: print("caught")
        del nested, link, chain, work
        print("freed")
    """)


def test_a_job_that_waits_for_another_thread_fails(box):
    source = """
        import concurrent.futures, threading
        print(concurrent.futures.ThreadPoolExecutor().submit(threading.Event().wait).exception())
    """
    assert "no other threads" in box.python(source)


def test_a_crash_ends_only_that_program(box):
    box.write("main.py", "import json; json.loads('[' * 100_000)")
    result = box.sh("python -c 'import os; os.abort()'; echo $?; python main.py; echo $?")
    assert result.out == "134\n139\n"
    assert "Fatal Python error: the C stack overflowed" in result.err


def test_a_dead_frame_fails_its_programs_and_is_replaced(box):
    box.tab.evaluate(
        """async (cwd) => {
            const started = Promise.withResolvers();
            window.victim = box.exec("python -c 'print(flush=True); import time; time.sleep(99)'", {
                cwd, onOutput: started.resolve });
            await started.promise;
            document.querySelector("iframe").remove();
        }""",
        box.cwd,
    )
    ended = box.tab.evaluate("victim")
    assert ended["exitCode"] == 137
    assert "python: the sandbox stopped" in ended["stderr"]
    assert box.python("print('again')") == "again\n"
