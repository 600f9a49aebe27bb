import pytest

from tests.userland.git.twin import Twin


@pytest.fixture
def twin(fs, sh, real, tmp_path):
    return Twin(fs, sh, real, tmp_path)
