"""Random arithmetic, against real Bash."""

import random

BINARY = [
    "+",
    "-",
    "*",
    "/",
    "%",
    "<<",
    ">>",
    "&",
    "|",
    "^",
    "&&",
    "||",
    "<",
    "<=",
    "==",
    "!=",
    ">",
    ">=",
    ",",
]
NUMBERS = ["0", "1", "2", "7", "63", "1073741824", "4294967296", "9223372036854775807", "0x7f", "017"]


def expression(rng, depth):
    if not depth:
        return rng.choice([*NUMBERS, "a", "b", "$c", "a++", "--b", "v[1]"])
    left, right, third = (expression(rng, rng.randrange(depth)) for _ in range(3))
    operator = rng.choice(BINARY)
    return rng.choice(
        [
            f"{left} {operator} ({right} | 1)" if operator in "/%" else f"{left} {operator} {right}",
            f"({left}) * ({right})",
            f"{rng.choice('-!~')}({left})",
            f"({left} ? {right} : {third})",
            f"({rng.choice(['a', 'b', 'v[1]'])} {rng.choice(['=', '+=', '*=', '^=', '>>='])} {left})",
        ]
    )


async def test_random_expressions(same):
    rng = random.Random(1)
    lines = [f"echo $(({expression(rng, 5)})) $a $b ${{v[1]}}" for _ in range(400)]
    await same("bash", "s", files={"s": "a=3 b=-5 c=-9 v=(1 2)\n" + "\n".join(lines)})
