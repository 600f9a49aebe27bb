"""`pinion serve` answers as vercel.json says, and follows the sources."""

import json

import httpx
import pytest

from pinion import layout
from pinion.server import SiteServer
from pinion.site import BuildError, Site
from tests.browser.driver import running


class Builds:
    def __init__(self):
        self.next = Site({"index.html": b"<p>one", "assets/a-1.wasm": b"\0asm", "static/a.css": b"p{}"})

    def __call__(self):
        if isinstance(self.next, Exception):
            raise self.next
        return self.next


@pytest.fixture
def builds():
    return Builds()


@pytest.fixture
def client(builds):
    with (
        running(SiteServer(0, builds)) as server,
        httpx.Client(base_url=server.url, trust_env=False) as client,
    ):
        yield client


def test_the_page_has_every_header_of_vercel_json(client):
    wanted = json.loads((layout.ROOT / "vercel.json").read_text())["headers"][0]["headers"]
    response = client.get("/?open=files")
    assert response.text == "<p>one"
    assert response.headers["Cross-Origin-Embedder-Policy"] == "require-corp"
    assert [{"key": header["key"], "value": response.headers[header["key"]]} for header in wanted] == wanted


def test_assets_are_cached_for_good_and_the_rest_is_revalidated(client):
    asset = client.get("/assets/a-1.wasm")
    assert asset.headers["Content-Type"] == "application/wasm"
    assert "immutable" in asset.headers["Cache-Control"]
    style = client.get("/static/a.css")
    assert style.headers["Cache-Control"] == "no-cache"
    assert client.get("/static/a.css", headers={"If-None-Match": style.headers["ETag"]}).status_code == 304


def test_a_route_gets_the_page(client):
    assert client.get("/settings").text == "<p>one"


@pytest.mark.parametrize(
    "path", ["/gone.js", "/assets/gone.wasm", "/assets/gone", "/%2e%2e/vercel.json", "/%00."]
)
def test_a_missing_file_is_never_html_and_never_cached(client, path):
    response = client.get(path)
    assert response.status_code == 404
    assert response.headers["Content-Type"].startswith("text/plain")
    assert response.headers["Cache-Control"] == "no-store"


def test_a_reload_gets_the_new_build_while_an_open_tab_keeps_its_assets(client, builds):
    client.get("/")
    builds.next = Site({"index.html": b"<p>two"})
    assert client.get("/").text == "<p>two"
    assert client.get("/assets/a-1.wasm").content == b"\0asm"
    assert client.get("/static/a.css").status_code == 404


def test_a_failed_build_is_explained(client, builds):
    builds.next = BuildError("install Node")
    response = client.get("/")
    assert (response.status_code, response.text) == (500, "The build failed: install Node\n")


def test_a_port_in_use_is_explained(client, builds):
    with pytest.raises(OSError, match="try another --port"):
        SiteServer(client.base_url.port, builds)
