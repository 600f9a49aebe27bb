"""Starts the site and a browser to look at it with, for the tests, the corpus runner and the benchmark."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from socketserver import BaseServer
from typing import TypeVar

from playwright.sync_api import Browser, sync_playwright

from pinion.server import SiteServer
from pinion.site import Site

Server = TypeVar("Server", bound=BaseServer)

# A page that loads nothing, for work through pinion.js alone.
BLANK_PAGE = b'<!doctype html><title>Host</title><link rel="icon" href="data:,">'


@contextmanager
def running(server: Server) -> Iterator[Server]:
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def serving(site: Site) -> Iterator[str]:
    """Serve `site`, and `blank.html` beside it, under the real headers. Yield the root URL."""
    site = Site({**site.files, "blank.html": BLANK_PAGE})
    with running(SiteServer(0, lambda: site)) as server:
        yield server.url


def installed_chromium() -> str | None:
    """Find the machine's own Chromium. Without one, Playwright uses the copy that it downloaded."""
    names = [os.environ.get("PINION_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed_chromium())
