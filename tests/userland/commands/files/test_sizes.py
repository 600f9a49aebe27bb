"""stat, du, df, truncate, install and dd against GNU's."""

from tests.userland.twins import cases


@cases(r"""
    stat -c '%n %N %F %s %a %A %f %h %U %b %B' a empty to-a 'two words' && stat -Lc %F to-d
        && stat missing && stat
    stat -c '%y|%Y|%.3Y|%.Y|%15.2X|%-6s|%06s|%#a|%.2n|%q|%%|%' a && stat --printf '%s\t\x41\n' a
        && stat -c '\n' a
    du && du -a d && du -sh . && du -c d e && du -d1 -BK && du -b a b.txt && du -S d && du -s d d/sub
    du --exclude='*.c' -a && du -aL d && du --inodes && du -at 8K && du --time d/sub && du missing && du -ms .
    ln a e/same && du -c a e && du -lc a e && du --apparent-size -h 'two words' && du -sb d
    truncate -s 10 a new && truncate -s -3 b.txt && truncate -s %1K 'two words' && truncate -r a -s +1 empty
    truncate -cs 1 missing && truncate -s '<2' a && truncate a && truncate -s x a && truncate -s /0 a
        && truncate -s1 d
    install a x && install -vm 640 a b.txt e && install -Dv a p/q/r && install -dm 700 m/n && install -pDt t a
    install d x && install missing x && install -C a x && install -Cv a x && install -v b.txt x
        && install -b a x
""")
async def test_matches_gnu(twins, command):
    await twins.check(command, ordered=False)


@cases("""
    if=b.txt && if=b.txt bs=3 count=2 && if=b.txt ibs=3 obs=4 skip=1 && bs=4 skip=1 && if=a skip=9 && count=0
    if=a conv=ucase,swab bs=5 && if=a bs=4 conv=sync && conv=block cbs=4 && conv=unblock cbs=3 && count=3B
    if=a of=b.txt bs=2 seek=2 conv=notrunc && if=a of=empty bs=1K seek=1 && of=a oflag=append conv=notrunc
    if=/dev/zero of=z bs=1M count=2 && if=/dev/zero of=y bs=2x3 count=70000 && of=a count=0 seek=2 bs=1
    if=missing && of=a conv=excl && of=new conv=nocreat && bs=0 && count=x && odd && conv=odd && if=d
""")
async def test_dd(twins, command):
    commands = " && ".join(f"dd status=noxfer {operands}" for operands in command.split(" && "))
    await twins.check(commands, stdin=b"one\nthree  \nz")


async def test_df(run):
    heading, line = (await run("df", "-B1", "/tmp")).out.splitlines()
    assert heading.split() == ["Filesystem", "1B-blocks", "Used", "Available", "Use%", "Mounted", "on"]
    _, size, used, free, _, mount = line.split()
    assert (int(used) + int(free), mount) == (int(size), "/tmp")
    assert (await run("df", "missing")).err == "df: missing: No such file or directory\n"
