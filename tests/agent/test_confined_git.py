"""Git inside an agent's namespace."""


async def test_ordinary_work_needs_no_write_to_the_configuration(seat, sh):
    await sh(
        "git init -q -b main; echo a > a; git add a; git commit -qm a; echo KEY=hunter2-dummy > .env; "
        "git remote add origin https://example.com/r.git; git update-ref refs/remotes/origin/dev HEAD"
    )
    outputs = await seat.shell(
        "git switch -qc topic && echo b > b && git add -A && git commit -qm b && echo c > a && git stash -qu"
        " && git switch -q main && git merge -q topic && git stash pop -q && git branch -qd topic"
        " && git switch -q dev && git clean -fdx && git status -s && git ls-tree --name-only main",
        "git config alias.x '!true'",
        "git init -q new && cd new && touch f && git add f && git commit -qm f && git log --format=%s",
    )
    assert outputs[0].endswith(" M a\na\nb\n[exit status 0]")
    assert "could not write config file" in outputs[1]
    assert outputs[2] == "f\n[exit status 0]"
    assert (await sh("cat .env")).out == "KEY=hunter2-dummy\n"
