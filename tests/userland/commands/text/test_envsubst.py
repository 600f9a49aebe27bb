import pytest


@pytest.mark.parametrize("arguments", [[], ["$A"], ["-v", "$A and ${B}"], ["-v"]])
async def test_substitutes(same, arguments):
    await same("envsubst", *arguments, stdin="$A ${B}x $Bx ${A:-d} $1 $$A ${A\n", env={"A": "$B", "B": "é"})
