"""curl, beside the real one."""

import pytest

from kernel.network import Service
from tests.servers.web import WebServer

REQUESTS = r"""
$U/echo ${U#http://}/echo/2 --url $U/
-d a=1 -d @note.txt --data-raw @x --data-binary @raw.bin $U/echo
-d '' $U/echo
-d @- $U/echo < note.txt
--data-urlencode 'a=b c&é~*' --data-urlencode n@note.txt --data-urlencode =x=y --data-urlencode 'p q' $U/echo
-G -d a=1 --data-urlencode 'b=x&y' "$U/echo?z=0"
--url-query 'q=a&b' $U/echo
--json '{"a":' --json '1}' $U/echo
-X PATCH -H 'Content-Type: text/x' -H 'Accept:' -H 'X-Empty;' -H 'X-A: 1' -H 'X-A:é' -d x $U/echo
-XDELETE $U/echo
-H @<(printf 'A: 1\r\nB: 2\n') $U/echo
-F a=1 -F f=@note.txt -F 'g=@raw.bin;type=x/y;filename=n.z' -F 't=<note.txt' --form-string 's=@x;type=a' $U/echo
-F 'j={"a": 1};type=application/json' -F 'q="a;b"' -H 'Content-Type: multipart/form-data' $U/echo
-F f=@absent $U/echo
-T note.txt $U/echo/
-u me:pa:ss -e here -b a=b $U/echo
--oauth2-bearer token $U/echo
${U/\/\//\/\/me:secret@}/echo
-I -d x $U/echo 2>/dev/null
-i $U/ $U/absent
-I $U/file
-D - -o /dev/null $U/
-D head -o body $U/file
-f $U/absent -o out
-fi $U/absent
--fail-with-body $U/absent
-f $U/absent $U/
-f --fail-early $U/absent $U/
"$U/go?to=/echo" -w '%{redirect_url} %{http_code}'
-iL "$U/go?to=/echo" -d a=1 -w '%{url_effective} %{num_redirects} %{method}'
-L "$U/go?to=/echo&code=307" -d a=1
-L "$U/go?to=/echo" -X PUT
-L --max-redirs 3 $U/go
-O "$U/file/a%20b.bin?x=1" -o second $U/ $U/echo
--remote-name-all --output-dir d/e --create-dirs $U/file/a $U/file/b
-OJ "$U/named?as=../../up.bin"
-OJ "$U/named?as=note.txt"
-o absent/out $U/
-r 10-19 $U/file
-C - -o note.txt $U/file
-C - -o note.txt $U/whole
-C 99999 -o note.txt $U/file
--compressed $U/packed
$U/packed
$U/cut -o part
$U/cut -o part --remove-on-error
$U/stream -m 0.3 -w '%{http_code} %{exitcode}'
$CLOSED -w '%{http_code}\n'
-f --retry 2 $U/flaky
--retry 2 $U/absent
$U/ -w '%{size_download}\t%{content_type} %header{content-length} 100%% %{stderr}%{url}%{stdout}%{onerror}no'
--proto =https --tlsv1.2 $U/
nonsense://x
'http://[bad'
-m soon $U/
--no-such $U/
$U/endless 2>&- | head -n 2
"""


@pytest.mark.parametrize("words", REQUESTS.strip().splitlines())
async def test_it_agrees(agrees, words):
    await agrees(f"curl -sS {words}")


async def test_output_streams_and_a_signal_ends_it(web, sh):
    script = "mkfifo p; curl -s $U/stream > p & { read line; echo $line; kill $!; wait $!; echo $?; } < p"
    assert (await sh(script)).out == "first\n143\n"


async def test_the_policy_holds_through_redirects_and_no_key_is_added(web, task, sh):
    task.network.services = {"model": Service(web.origin, {"Authorization": "Bearer key"})}
    assert "key" not in (await sh("curl $U/echo; wget -O- $U/echo")).out
    with WebServer() as other:
        for command in ("curl -L", "wget"):
            for address in (other.origin, f"$U/go?to={other.origin}"):
                result = await sh(f"{command} {address}")
                assert result.status in (4, 7)
                assert f"not allowed to reach {other.origin}" in result.err
        assert other.requests == []


async def test_a_header_cannot_smuggle_another(web, sh):
    assert (await sh("curl -H $'A: 1\\r\\nB: 2' $U/echo")).status == 43
    assert (await sh("curl -X É $U/echo")).status == 43
    assert web.requests == []
