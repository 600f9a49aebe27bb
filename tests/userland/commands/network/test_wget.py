"""wget, beside the real one."""

import pytest

SCRIPTS = r"""
wget -q $U/ "$U/file/a%20b%2Fc?x=1/2" $U/ $U/
wget -qO- $U/ $U/echo
wget -q -O out $U/ $U/file
wget -q -P a/b $U/file/x; stat -c %Y a/b/x
wget -q "$U/go?to=/file"
wget -q $U/go
wget -q $U/absent $U/
wget -q "$U/status?code=401"
wget -qO- --content-on-error $U/absent
wget -q $CLOSED $U/absent
wget -q nonsense://x
wget -q --spider $U/file; echo $?; wget -q --spider $U/absent
wget -q -nc $U/file/note.txt
wget -q -nc -O note.txt $U/file
wget -qc $U/file/note.txt; wget -qc $U/file/note.txt
wget -qc $U/whole/note.txt
wget -qN $U/file/x; head -c 10240 /dev/zero > x; wget -qN $U/file/x
touch -d 2001-01-01 note.txt; wget -qN $U/file/note.txt
wget -q --waitretry 0 $U/cut; wget -qO- --waitretry 0 $U/cut | md5sum
wget -q -t 1 $U/cut
wget -qO- -t 1 -T 0.3 $U/stream
wget -q --content-disposition "$U/named?as=../note.txt"
wget -qO- --post-data a=1 --header 'X-A: 1' --user me --password pw --auth-no-challenge $U/echo
wget -qO- --method put --body-file raw.bin --header 'Content-Type: x/y' $U/echo
printf '%s\r\n' $U/file/a $U/file/b | wget -nv -i -
wget -qS -O /dev/null $U/ 2>&1
wget -qO- $U/endless | head -n 2
wget >/dev/null 2>&1
"""


@pytest.mark.parametrize("script", SCRIPTS.strip().splitlines())
async def test_it_agrees(agrees, script):
    await agrees(script)


async def test_a_failure_leaves_the_output_file_alone(web, sh):
    assert (await sh("echo mine > out; wget -O out $U/absent; cat out")).out == "mine\n"
