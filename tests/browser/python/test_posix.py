"""Programs that must print what they do on Linux."""

ATTEMPT = """
        import errno, os
        def attempt(call, *arguments):
            try: print(call(*arguments))
            except OSError as e: print(type(e).__name__, errno.errorcode[e.errno], e.filename)
"""


def test_files_and_descriptors(as_cpython):
    as_cpython(
        ATTEMPT
        + """
        import fcntl, mmap, stat, tempfile
        with open("f", "w") as f: f.write("hello\\n")
        reader = open("f", "rb", 0)
        print(reader.read(2))
        with open("f", "a") as f: f.write("more")
        print(reader.read(), reader.tell(), os.pread(reader.fileno(), 3, 1), reader.seek(-2, 2))
        fd = os.open("f", os.O_RDWR); twin = os.dup(fd)
        os.write(fd, b"J"); print(os.read(twin, 4), os.get_inheritable(twin)); os.ftruncate(fd, 8)
        with mmap.mmap(fd, 0) as view: view[1:3] = b"EL"
        os.link("f", "g"); os.symlink("g", "l"); os.chmod("l", 0o640); os.utime("l", ns=(5, 1_700_000_000_123_456_789))
        info = os.stat("f")
        print(open("l").read(), info.st_nlink, oct(info.st_mode), info.st_mtime_ns, os.path.samefile("f", "l"))
        print(sorted((e.name, e.is_symlink(), e.inode() == e.stat(follow_symlinks=False).st_ino) for e in os.scandir()))
        os.mkdir("d"); os.mkfifo("d/p"); print(stat.S_ISFIFO(os.stat("p", dir_fd=os.open("d", os.O_RDONLY)).st_mode))
        for call, *arguments in [(open, "no"), (open, "d"), (open, "f/x"), (open, "f", "x"), (os.rmdir, "d"),
                (os.listdir, "f"), (os.readlink, "f"), (os.close, 99), (os.access, "f", os.X_OK), (os.umask, 0o77),
                (os.write, reader.fileno(), b"x"), (os.lseek, os.pipe()[0], 0, 0), (os.link, "f", "g")]:
            attempt(call, *arguments)
        with tempfile.TemporaryFile() as t:
            for size in (10, 9 << 20):
                t.write(b"x" * size); t.seek(3); t.truncate(size - 2)
                print(len(t.read()), os.fstat(t.fileno()).st_size)
        with open("big", "wb+", 0) as f:
            f.write(b"ab" * (3 << 20)); print([len(os.pread(f.fileno(), n, 1)) for n in (1 << 20, 5 << 20, 7 << 20)])
        os.dup2(os.open("log", os.O_WRONLY | os.O_CREAT), 2)
        with open("/dev/stderr", "w") as f: f.write("redirected")
        print(open("log").read(), oct(os.stat("log").st_mode))
        """
    )


def test_attributes_are_never_stale(as_cpython):
    as_cpython("""
        import os, subprocess
        def size(): return os.path.getsize("f") if os.path.exists("f") else None
        print(size()); f = open("f", "wb", 0); print(size()); f.write(b"abc"); print(size())
        f.truncate(1); print(size()); os.system("echo more >> f"); print(size())
        os.mkdir("d"); print(size()); os.chdir("d"); print(size())
        os.symlink("../f", "f"); print(size(), os.path.islink("f"), os.path.realpath("f")[-3:] == "d/f")
        child = subprocess.Popen("sleep 0.1; rm ../f", shell=True)
        while os.path.exists("f"): pass
        child.wait()
    """)


def test_shutil_tempfile_and_archives(as_cpython):
    as_cpython("""
        import os, pathlib, shutil, tempfile
        with tempfile.TemporaryDirectory() as top:
            tree = pathlib.Path(top, "a/b"); tree.mkdir(parents=True)
            (tree / "x.sh").write_text("x"); (tree / "x.sh").chmod(0o755); (tree / "l").symlink_to("x.sh")
            os.utime(tree / "x.sh", (10**9, 10**9))
            shutil.copytree(f"{top}/a", "copy", symlinks=True)
            shutil.move(f"{top}/a", "moved")
        shutil.unpack_archive(shutil.make_archive("t", "gztar", "copy"), "unpacked", filter="data")
        for path in sorted(pathlib.Path().glob("*/b/*")):
            print(path, path.is_symlink(), oct(path.stat().st_mode), int(path.stat().st_mtime))
        shutil.rmtree("copy")
        print(os.path.exists(top), sorted(os.listdir()), shutil.disk_usage(".").free > 0)
    """)


def test_subprocesses(as_cpython):
    as_cpython(
        ATTEMPT
        + """
        import subprocess as sp, sys
        sys.stdout.reconfigure(line_buffering=True)
        print(sp.run(["sh", "-c", "tr a-z A-Z; echo $V >&2; pwd; exit 3"], input="hi\\n", text=True,
                     capture_output=True, env={"V": "v", "PATH": "/usr/bin:/bin"}, cwd="/usr"))
        print(len(sp.run("cat", input=b"x" * 3_000_000, stdout=sp.PIPE).stdout), os.system("echo sh; exit 2"))
        with sp.Popen(["yes"], stdout=sp.PIPE) as yes:
            print(sp.check_output(["head", "-2"], stdin=yes.stdout), os.popen("echo p").read())
        print(yes.returncode)
        code = "import os, sys; print(os.getppid() == int(input()), flush=True); os.execvp('echo', ['echo', 'became'])"
        sp.run([sys.executable, "-c", code], input=b"%d" % os.getpid())
        open("plain", "w").close()
        attempt(sp.run, ["nonesuch"]); attempt(sp.run, ["./plain"]); attempt(lambda: sp.run("ls", cwd="gone"))
        try: sp.run(["sleep", "20"], timeout=0.05)
        except sp.TimeoutExpired: print("timed out")
        child = sp.Popen(["sleep", "20"], start_new_session=True)
        print(child.poll(), os.getpgid(child.pid) == child.pid); os.killpg(child.pid, 15); print(child.wait())
        r, w = os.pipe()
        sp.run(["bash", "-c", f"echo passed >&{w}"], pass_fds=[w]); os.close(w)
        print(os.read(r, 99), os.read(r, 99)); attempt(os.waitpid, -1, 0)
        """
    )


def test_asyncio(as_cpython):
    as_cpython("""
        import asyncio, concurrent.futures, os, signal, time
        async def after(seconds):
            await asyncio.sleep(seconds); print(seconds)
        async def main():
            await asyncio.gather(after(0.2), after(0.01))
            try: await asyncio.wait_for(asyncio.sleep(20), 0.01)
            except TimeoutError: print("timeout")
            child = await asyncio.create_subprocess_shell("rev; exit 4", stdin=-1, stdout=-1)
            print(await child.communicate(b"abc\\n"), child.returncode, await asyncio.to_thread(pow, 2, 5))
            asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, (got := asyncio.Event()).set)
            os.kill(os.getpid(), signal.SIGUSR1); print(await got.wait())
        asyncio.run(main())
        with concurrent.futures.ThreadPoolExecutor() as pool: print(list(pool.map(abs, [-1, -2])))
        start = time.monotonic(); time.sleep(0.05); print(time.monotonic() - start >= 0.05)
    """)


def test_signals_and_polling(as_cpython):
    as_cpython(
        ATTEMPT
        + """
        import select, signal, socket, time
        def ring(*_): raise TimeoutError
        signal.signal(signal.SIGALRM, ring)
        r, w = os.pipe()
        def spin():
            while True: pass
        for wait in (lambda: time.sleep(20), lambda: os.read(r, 1), spin, signal.pause):
            try: signal.setitimer(signal.ITIMER_REAL, 0.05); wait()
            except TimeoutError: print("rang")
        signal.signal(signal.SIGALRM, lambda *_: os.write(w, b"resumed"))
        signal.setitimer(signal.ITIMER_REAL, 0.02); print(os.read(r, 9), signal.alarm(9), signal.alarm(0))
        print(select.select([r], [w], [], 0.01) == ([], [w], [])); os.set_blocking(r, False); attempt(os.read, r, 1)
        a, b = socket.socketpair(); a.sendall(b"ping"); a.shutdown(socket.SHUT_WR); print(b.recv(9), b.recv(9))
        """
    )


def test_local_time_follows_tz(as_cpython):
    as_cpython("""
        import datetime, os, time, zoneinfo
        for zone in ("UTC", "Europe/Berlin", "Australia/Sydney", "EST5EDT,M3.2.0,M11.1.0", "<+0530>-5:30"):
            os.environ["TZ"] = zone; time.tzset()
            for moment in (1_700_000_000, 1_720_000_000):
                local = time.localtime(moment)
                print(local, local.tm_zone, time.mktime(local), datetime.datetime.fromtimestamp(moment).astimezone())
            print(time.timezone, time.altzone, time.tzname, time.mktime((2024, 7, 32, 0, 0, 0, 0, 0, -1)))
        print(datetime.datetime(2024, 1, 1, tzinfo=zoneinfo.ZoneInfo("Asia/Tokyo")))
    """)


def test_two_programs_take_turns_with_a_database(as_cpython):
    as_cpython("""
        import fcntl, sqlite3, subprocess, sys
        other = '''if True:
            import fcntl, sqlite3
            try: sqlite3.connect("db", timeout=0, isolation_level=None).execute("insert into t values (2)")
            except sqlite3.OperationalError as e: print(e)
            try: fcntl.flock(open("db"), fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError: print("flocked")'''
        db = sqlite3.connect("db"); db.execute("create table t (x)"); db.execute("insert into t values (1)")
        fcntl.flock(held := open("db"), fcntl.LOCK_SH)
        print(subprocess.check_output([sys.executable, "-c", other])); db.commit(); held.close()
        print(subprocess.check_output([sys.executable, "-c", other]))
        print(db.execute("pragma journal_mode = wal").fetchone()); db.execute("insert into t values (3)"); db.commit()
        db.close(); print(sqlite3.connect("db").execute("select * from t").fetchall())
    """)


def test_what_pyodide_leaves_out(as_cpython):
    as_cpython("""
        import grp, hashlib, os, pwd
        print(hashlib.pbkdf2_hmac("sha256", b"password", b"salt", 100, 40).hex())
        user = pwd.getpwuid(os.getuid())
        print(pwd.getpwnam(user.pw_name) == user, grp.getgrgid(user.pw_gid).gr_gid == os.stat(".").st_gid)
    """)


def test_the_namespace_is_live_and_binds_hold(box):
    box.write("real/f", "one")
    box.write(
        "main.py",
        """
        import os
        print(open("view/f").read()); os.system("printf two > real/f"); print(open("view/f").read())
        try: open("view/f", "w")
        except OSError as e: print(e.strerror)
        """,
    )
    assert box.output("mkdir view; bind -r real view; python main.py") == "one\ntwo\nRead-only file system\n"
