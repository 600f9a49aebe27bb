import pytest


class MemoryStorage(dict):
    """The browser's storage, as far as `app.storage.Storage` goes."""

    set = dict.__setitem__

    def remove(self, key):
        self.pop(key, None)


@pytest.fixture
def storage():
    return MemoryStorage()


@pytest.fixture
def tab_storage():
    return MemoryStorage()
