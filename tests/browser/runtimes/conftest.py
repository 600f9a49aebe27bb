"""A sandbox shared by these tests, each of which gets a new directory in it."""

import pytest

from tests.browser import driver
from tests.browser.python.conftest import Box
from tests.programs import c_program, go_program
from tests.servers.npm import NpmServer

BUILDS = {
    "c": lambda: c_program("probe.c"),
    "c-chdir": lambda: c_program("probe.c", "-DWITH_CHDIR", "-s"),
    "go-wasi": lambda: go_program("probe.go", "wasip1"),
    "go-js": lambda: go_program("probe.go", "js"),
}


@pytest.fixture(scope="package")
def registry():
    """The one server that the sandbox's policy allows."""
    with NpmServer() as server:
        yield server


@pytest.fixture(scope="package")
def open_box(site_url, registry):
    def open_box(tab, engine):
        driver.open_blank_page(tab, site_url)
        options = {"network": {"allow": [registry.origin]}, "env": {"NPM_CONFIG_REGISTRY": registry.origin}}
        tab.evaluate("async (options) => void (window.box = await createSandbox(options))", options)
        return Box(tab, engine)

    return open_box


@pytest.fixture(scope="package")
def shared_box(browser, open_box):
    with browser.new_context() as context:
        yield open_box(context.new_page(), "chromium")


@pytest.fixture
def box(shared_box):
    shared_box.enter_new_directory()
    return shared_box


@pytest.fixture
def install(registry):
    """`install(box, name)` puts one of `BUILDS` on the box's PATH, with pkg."""

    def install(box, name):
        registry.files[f"{name}.wasm"] = BUILDS[name]()
        box.output(f"type -P {name} || pkg install {registry.origin}/{name}.wasm")

    return install
