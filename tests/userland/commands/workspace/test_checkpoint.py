async def test_create_diff_restore_and_undo(sh):
    result = await sh(
        """set -e; checkpoint create start
        echo two > a; rm gone; mkdir d; touch d/new
        checkpoint diff; checkpoint diff -p start | head -5
        checkpoint restore start; ls; cat a
        checkpoint restore 2 >/dev/null; cat a '#checkpoint/1/home/user/a'
        checkpoint list | cut -f1,3""",
        files={"a": "one\n", "gone": ""},
    )
    assert result.out.splitlines() == [
        "1",
        *["M\t/home/user/a", "A\t/home/user/d/", "A\t/home/user/d/new", "D\t/home/user/gone"],
        *["--- a/home/user/a", "+++ b/home/user/a", "@@ -1 +1 @@", "-one", "+two"],
        *["Restored checkpoint 1. To undo this: checkpoint restore 2", "a", "gone", "one"],
        *["two", "one"],
        *["1\tstart", "2\tbefore restoring 1", "3\tbefore restoring 2"],
    ]


async def test_working_in_a_fork(sh):
    result = await sh(
        """(bind "$(checkpoint fork "$(checkpoint create)" try)$HOME" ~; echo forked > a; mv a b)
        cat a; checkpoint diff 1 try; checkpoint delete try; ls '#fork'; checkpoint restore 9""",
        files={"a": "one\n"},
    )
    assert result.out == "one\nD\t/home/user/a\nA\t/home/user/b\n"
    assert result.err == "checkpoint: 9: no such checkpoint\n"
