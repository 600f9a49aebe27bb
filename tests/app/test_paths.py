import pytest

from app.paths import abbreviated, resolved


@pytest.mark.parametrize(
    ("path", "expected"),
    [("~", "/home/user"), ("~/a", "/home/user/a"), ("~a", "/tmp/~a"), ("../../x/", "/x"), ("//etc", "/etc")],
)
def test_resolved(path, expected):
    assert resolved(path, "/tmp") == expected


def test_only_home_itself_is_abbreviated():
    assert [abbreviated(path) for path in ("/home/user/a", "/home/user2")] == ["~/a", "/home/user2"]
