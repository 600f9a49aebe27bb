import pytest

from kernel.guard import Forbidden
from kernel.network import Policy, Service, origin_of
from tests.servers.pages import PageServer


@pytest.fixture
def servers():
    with PageServer({"/": b"other"}) as other, PageServer({"/": b"home", "/away": other.origin}) as home:
        yield home, other


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("HTTPS://Example.org:443/a?b", "https://example.org"),
        ("http://user@[::1]:8080", "http://[::1]:8080"),
        ("https://bücher.example/", "https://xn--bcher-kva.example"),
    ],
)
def test_an_origin_has_one_spelling(url, origin):
    assert origin_of(url) == origin


@pytest.mark.parametrize(
    "url", ["example.org", "file:///x", "https://", "https://a.example\\@b.example", "http://a:x"]
)
def test_what_is_not_an_http_address_is_refused(url):
    with pytest.raises(ValueError):
        origin_of(url)


async def test_a_redirect_cannot_leave_the_policy(system, servers):
    home, other = servers
    client = system.kernel.gate.client(Policy(frozenset([home.origin])))
    assert (await client.get(home.origin)).text == "home"
    with pytest.raises(Forbidden):
        await client.get(f"{home.origin}/away")
    assert not other.requests


async def test_a_key_goes_only_to_its_origin_and_only_for_its_purpose(system, servers):
    home, other = servers
    policy = Policy(None, {"model": Service(home.origin, {"X-Key": "secret"})})
    assert (await system.kernel.gate.client(policy, "model").get(f"{home.origin}/away")).text == "other"
    await system.kernel.gate.client(policy).get(home.origin)
    assert [headers["X-Key"] for _, headers, _ in home.requests + other.requests] == ["secret", None, None]
    policy.origins = frozenset()
    with pytest.raises(Forbidden):
        await system.kernel.gate.client(policy).get(home.origin)
