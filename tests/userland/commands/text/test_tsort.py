import pytest


@pytest.mark.parametrize("pairs", ["", "a b b c a d\ne e d c z a", "a b c", "a b b a"])
async def test_orders(agrees, pairs):
    await agrees("tsort", pairs)
