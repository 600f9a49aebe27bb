"""The devices, used as people use them: from shell scripts."""

import pytest


async def test_a_script_makes_binds_starts_and_waits_for_a_task(sh):
    result = await sh(
        r"""set -e
        mkdir secret; echo hidden > secret/f
        t="#task/$(cat '#task/new')"
        echo "bash -c 'cat /mnt/f; echo \$WHO \$PWD; exit 3'" > "$t/cmd"
        echo WHO=me > "$t/env"; echo /tmp > "$t/dir"
        echo 'bind -r secret /mnt' > "$t/ctl"; echo 'open 1 write out' > "$t/ctl"
        grep State "$t/status"
        echo start > "$t/ctl"
        cat "$t/wait" "$t/exit" out; tail -1 "$t/ns"; ls /mnt"""
    )
    assert result.out == "State:\tnew\n3\n3\nhidden\nme /tmp\n/home/user/secret on /mnt type store (ro)\n"


async def test_a_script_kills_a_task(sh):
    result = await sh(
        "t=/proc/$(</proc/new); echo sleep 100 > $t/cmd; echo start > $t/ctl; echo kill KILL > $t/ctl; cat $t/wait"
    )
    assert result.out == "137\n"


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("dance", "unknown verb 'dance'"),
        ("start", "write a command"),
        ("start now", "wrong number"),
        ("kill LOUDLY", "not a signal"),
        ("bind /missing /mnt", "No such file"),
        ('bind "', "quotation"),
    ],
)
async def test_a_bad_control_write_fails_for_its_writer(sh, line, why):
    result = await sh(f"echo '{line}' > /proc/$(cat /proc/new)/ctl")
    assert result.status == 1
    assert why in result.err


async def test_pipes_and_memory_file_systems(sh):
    result = await sh(
        """p="#pipe/$(cat '#pipe/new')"; echo early > "$p/data"; cat "$p/data"; echo remove > "$p/ctl"; ls '#pipe'
        r="#ramfs/$(cat '#ramfs/new')"; bind "$r/root" /mnt; echo x > /mnt/f; ls "$r/root" """
    )
    assert result.out == "early\nnew\nf\n"


async def test_a_script_drives_a_program_on_a_terminal(sh):
    result = await sh(
        r"""t="#term/$(cat '#term/new')"; k=/proc/$(cat /proc/new)
        printf 'size 7 33\necho off\n' > "$t/ctl"
        echo "bash -c 'stty size; cat'" > $k/cmd
        printf '%s\n' "open 0 read $t/program" "open 1 write $t/program" start > $k/ctl
        head -1 "$t/data"; printf 'typed\r' > "$t/data"; head -1 "$t/data"
        printf '\3' > "$t/data"; cat $k/wait"""
    )
    assert result.out == "7 33\r\ntyped\r\n130\n"


async def test_a_name_that_is_no_device_is_an_ordinary_file(sh):
    assert (
        await sh("echo a > '#notes#'; echo b > './#task'; ls; cat './#task'")
    ).out == "#notes#\n#task\nb\n"


async def test_dev(same):
    await same(
        "bash",
        "-c",
        "head -c3 /dev/zero | od -c; echo x >/dev/full; echo $?; echo a | cat /dev/stdin /dev/null",
    )
