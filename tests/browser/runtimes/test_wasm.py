"""WASI and Go programs, built by the real toolchains."""

import shutil
import subprocess

import pytest

from tests.programs import HERE


def test_c_sees_files_as_it_does_on_linux(box, install, tmp_path):
    install(box, "c")
    subprocess.run([shutil.which("clang"), HERE / "probe.c", "-o", "native"], cwd=tmp_path, check=True)
    expected = subprocess.run(["./native", "files"], cwd=tmp_path, capture_output=True, text=True).stdout
    assert "WRONG" not in expected
    assert box.output("c files") == expected


def test_arguments_environment_status_and_bytes(box, install):
    install(box, "c")
    box.write("data", bytes(range(256)) * 300)
    script = """
        WHO=me c echo 'é x' 7; echo $?
        cat data | c copy /dev/stdin | c copy <(cat) | cmp - data && c copy /dev/zero | head -c 3 | wc -c
        bind -r . .; c copy data new; c abort; echo $?"""
    result = box.sh(script)
    assert result.out == "é x me\n7\n3\n134\n"
    assert "probe: Read-only file system" in result.err
    assert "c: WebAssembly trap: unreachable" in result.err


@pytest.mark.parametrize("name", ["c", "c-chdir"])
def test_paths_are_relative_to_the_task(box, install, name):
    install(box, name)
    script = f"""
        mkdir sub etc; echo here > a; echo mine > etc/group; cd sub
        {name} copy ../a b; {name} copy $PWD/b /tmp/{name}; {name} copy /tmp/{name}; {name} copy ./b usr; cat usr
        cd ..; {name} copy etc/group"""
    assert box.output(script) == "here\nhere\nmine\n"


def test_a_name_in_both_the_root_and_the_directory(box, install):
    install(box, "c")
    script = (
        "echo root > /tmp/x; c copy tmp/x 2>&1; mkdir tmp; echo near > tmp/x; c copy tmp/x; c copy /tmp/x"
    )
    assert box.output(script) == "probe: No such file or directory\nnear\nroot\n"


@pytest.mark.parametrize("name", ["go-wasi", "go-js"])
def test_go_uses_files_and_pipes(box, install, name):
    install(box, name)
    script = f"""
        touch nowhere; WHO={name} {name} files; echo $?; cat tmp/c /tmp/from-go; ls tmp
        seq 50000 | {name} copy | tail -1; {name} deadlock 2>&1 | grep -c 'all goroutines are asleep'"""
    expected = f"world 11 7 [tmp/b tmp/c tmp/deep] true {box.cwd}\n3\nhello world{name}b\nc\n50000\n1\n"
    assert box.output(script) == expected


@pytest.mark.parametrize(
    ("name", "greeting"), [("c", "tty 1 1, ready 0"), ("go-wasi", "device true"), ("go-js", "device true")]
)
def test_the_terminal(box, install, name, greeting):
    install(box, name)
    assert box.on_terminal(f"{name} terminal", rf"see '{greeting}'; press 'hx\177i\r'; see 'then 1: hi'") == 0


def test_go_can_bring_its_own_glue(box, install):
    install(box, "go-js")
    box.write(
        "glue.js", "Go = class extends Go { run(...all) { this.argv.push('copy'); super.run(...all) } }"
    )
    assert box.output("echo through | PINION_WASM_EXEC=glue.js go-js") == "through\n"


def test_memory_is_capped(box, install):
    install(box, "c")
    assert 28 <= int(box.output("PINION_MEMORY_MB=32 c hoard")) < 32
    assert "cannot execute: it needs more than the 0 MiB" in box.sh("PINION_MEMORY_MB=0 c hoard").err
    install(box, "go-js")
    assert "out of memory" in box.sh("PINION_MEMORY_MB=64 go-js hoard").err
    grow = (
        "const m = new WebAssembly.Memory({initial: 1}); m.grow(15); try { m.grow(1) } catch (e) { e.name }"
    )
    assert box.output(f"PINION_MEMORY_MB=1 js -p '{grow}'") == "RangeError\n"


@pytest.mark.parametrize("name", ["c", "go-js", "js ./main.js"])
def test_every_runtime_can_be_stopped(box, install, name):
    if not name.startswith("js"):
        install(box, name)
    box.write("main.js", "console.log('go'); while (process.argv[2] == 'spin'); setTimeout(() => {}, 1e6)")
    assert box.on_terminal(f"{name} spin", r"see go; press '\3'") == 130
    script = f"""
        {name} spin > out & until [ -s out ]; do sleep 0.02; done; kill -9 $!; wait $!; echo $?
        timeout 0.3 {name} sleep > out; echo $?; pgrep -x {name.split()[0]}"""
    assert box.sh(script).out == "137\n124\n"


def test_a_task_has_a_type(box, install):
    install(box, "c")
    script = """
        as() {
            k=/proc/$(cat /proc/new); echo $1 > $k/type; echo "$2" > $k/cmd; echo start > $k/ctl; cat $k/wait
        }
        cp -L ~/.local/bin/c plain; chmod -x plain; echo 'console.log(process.argv[2])' > j; echo 'print(6)' > p
        { as wasi 'plain echo a 4'; as js 'j b'; as python p; as gojs plain; } 2>&1
        cp j j.js; chmod +x j.js; ./j.js c"""
    expected = "a (null)\n4\nb\n0\n6\n0\nplain: this is a wasi program, not a gojs one\n126\nc\n"
    assert box.output(script) == expected
