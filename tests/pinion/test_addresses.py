"""The default sources of packages that a site is built with."""

import json

from pinion.site import addresses
from pinion.site.toolchain import Toolchain


def test_they_are_the_tools_own_whatever_mirror_is_set(pytestconfig, monkeypatch):
    for variable in ("PIP_INDEX_URL", "npm_config_registry", "NPM_CONFIG_REGISTRY"):
        monkeypatch.setenv(variable, "https://mirror.test/")
    tools = Toolchain(pytestconfig.rootpath)
    tools.install()
    monkeypatch.setattr(tools, "cached", lambda inputs, make: make())
    (generated,) = addresses.default_addresses(tools).values()
    found = json.loads(generated)
    assert all(url.startswith("https://") and "mirror" not in url for url in found.values())
    assert found["index"].endswith("/simple")
    assert f"/v{json.loads(tools.lock)['packages']['node_modules/pyodide']['version']}/" in found["pyodide"]
