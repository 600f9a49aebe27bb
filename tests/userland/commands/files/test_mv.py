"""mv against GNU's."""

from tests.userland.twins import cases


@cases("""
    mv a new && mv -v new b.txt && mv b.txt empty e && mv -t e run.sh && mv d e && mv to-a link
    mv && mv a && mv missing x && mv a b.txt empty && mv a a && mv to-a a && mv a x/ && mv a missing/x
    mv d d/sub && mv d a && mv -T a d && mv -T e d && mv -T d e && mv e/ new/
    mv -n a b.txt && mv -u a b.txt && mv -i a b.txt && mv -if a empty && mv -u b.txt empty
    mv -vb a b.txt && mv --backup=t empty b.txt && mv -nb b.txt run.sh
    cp a e/one.c && mv d/one.c e/one.c d/sub
""")
async def test_matches_gnu(twins, command):
    await twins.check(command)
