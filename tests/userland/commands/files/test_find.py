"""find against GNU's."""

from tests.userland.twins import cases


@cases(r"""
    find && find d/ e -type d && find . -name '*.c' -o -iname 'B*' && find -L . -type f && find -H to-d broken
    find . -maxdepth 1 -mindepth 1 ! -type l && find . -path ./d -prune -o -type f -print && find d -depth
    find . -regex '.*\(one\|two\)\.c' && find . -regextype posix-extended -iregex '.*/[A-B](\.txt)?'
    find . -empty && find . -type f -size -1k && find . -type f -size +9 && find . -size 6c && find . -xtype l
    find . -perm 644 && find . -perm -u+x -type f && find . -perm /111 && find . -executable
        && find . -lname '*a'
    find . -newer d/sub && find . -newermt 2017-07-20 && find . -mtime +30 && find . -mmin -5
        && find . -samefile a
    touch -d '36 hours ago' a && find . -mtime 1 && find . -mtime -2 && find . -mtime +0 -name a
        && find . -mtime -1
    find d -printf '%p|%f|%h|%P|%H|%d|%y|%Y|%l|%m|%#m|%M|%-8f|%.2f|%%\t\101\n'
        && find d/ / d/sub -maxdepth 0 -printf '%f %h\n'
    find a b.txt -printf '%s %k %b %n %t %T@ %T+ %TY-%Tm-%Td %TT %u\n' && find a -printf 'x\cy'
        && find a -printf %z
    find d -type f -exec basename {} ';' && find d -name one.c -exec basename -a x {} +
        && find a -exec false {} +
    find d -exec grep -q . {} ';' -exec wc -c {} ';' 2>/dev/null && find d -type f -exec cp {} {}.bak ';'
    find d -name '*.c' -execdir realpath {} ';' && find d/sub -execdir ls -d {} + && find a -exec missing ';'
    find d -name '*.c' -delete && find d -delete && find . -type d -empty -delete && find e -prune -delete
    find d -name sub -exec rm -r {} ';' && find a b.txt -print -quit && find a -fprint out -fprintf out '%s\n'
    find a ( -false -o -true ) -print , -print0 && find a -not -not -name a && find a -print -false -o -print
    find missing a '' && find . -name && find . -odd && find . -type q && find . -name a b.txt
        && find . -maxdepth x
    find . -exec ls && find . -size 3q && find . -mtime x && find . -perm 9 && find . -newer missing
        && find . -o -true
    ln -s .. d/sub/back && find -L d && ln -s self self && find -L self
""")
async def test_matches_gnu(twins, command):
    await twins.check(command, ordered=False)


async def test_bad_nesting(twins):
    await twins.check(
        "find . ( -true && find . -true ) && find . ( ) && find . ! && find -true -o", messages=False
    )
    assert "nested" in (await twins.run("find", *["("] * 5000)).err


async def test_long_expression(twins):
    words = [word for index in range(3000) for word in ("-name", f"x{index}", "-o")]
    assert (await twins.run("find", *words, "-name", "a")).out == "./a\n"


async def test_deep_tree(run, fs):
    assert (await run("mkdir", "-p", "x/" * 1100)).status == 0
    assert (await run("cp", "-r", "x", "y")).status == 0
    assert (await run("find", "y")).out.count("\n") == 1100
    assert (await run("rm", "-r", "x", "y")).status == 0
    assert not await fs.try_stat("x")
