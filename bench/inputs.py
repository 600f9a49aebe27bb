"""Input files that workloads share. Each function takes a size and gives the same text every time."""

import json
import random
import sysconfig
from pathlib import Path

WORDS = (
    "the of and a to in is that it for on with as at by from kernel shell pipe file task mount stream "
    "buffer signal socket thread window parser token branch commit Linux Python browser terminal"
)
FOREIGN_WORDS = "naïve café Straße señor привет мир файл 日本語 文字 東京 αλφα δέλτα"


def log(lines: int) -> dict[str, str]:
    """`app.log`, with lines like `2026-03-07 14:02:59 WARN 10.0.3.17 GET /api/users/412 404 5120 87ms`."""
    rng = random.Random(1)
    rows = (
        f"2026-03-{1 + n * 28 // lines:02} {n // 3600 % 24:02}:{n // 60 % 60:02}:{n % 60:02} "
        f"{rng.choices(['INFO', 'DEBUG', 'WARN', 'ERROR'], [70, 15, 10, 5])[0]} "
        f"10.0.{rng.randrange(8)}.{rng.randrange(64)} {rng.choice(['GET', 'GET', 'POST', 'PUT', 'DELETE'])} "
        f"/api/{rng.choice(['users', 'orders', 'items', 'search'])}/{rng.randrange(1000)} "
        f"{rng.choice([200, 200, 200, 201, 304, 404, 500])} {rng.randrange(20_000)} {rng.randrange(900)}ms\n"
        for n in range(lines)
    )
    return {"app.log": "".join(rows)}


def table(lines: int) -> dict[str, str]:
    """`data.csv`, without a header: id, user, city, quantity, price, as in `7,user412,Lima,3,19.90`."""
    rng = random.Random(2)
    cities = ["Lima", "Oslo", "Pune", "Kyoto", "Accra", "Quito", "Perth", "Turin"]
    rows = (
        f"{n},user{rng.randrange(500)},{rng.choice(cities)},{rng.randrange(1, 20)},{rng.uniform(1, 99):.2f}\n"
        for n in range(lines)
    )
    return {"data.csv": "".join(rows)}


def prose(lines: int) -> dict[str, str]:
    """`words.txt`: ASCII words, 3 to 12 a line."""
    return {"words.txt": _sentences(WORDS.split(), lines)}


def foreign_prose(lines: int) -> dict[str, str]:
    """`words.txt`, with Latin, Cyrillic, Greek and Japanese words mixed in."""
    return {"words.txt": _sentences(f"{WORDS} {FOREIGN_WORDS}".split(), lines)}


def records(count: int) -> dict[str, str]:
    """`data.json`: an array of `{id, name, active, score, tags: [...], owner: {team, level}}`."""
    rng = random.Random(4)
    items = [
        {
            "id": n,
            "name": f"item{n}",
            "active": rng.random() < 0.6,
            "score": rng.randrange(1000),
            "tags": rng.sample(WORDS.split(), 3),
            "owner": {"team": f"team{rng.randrange(12)}", "level": rng.randrange(5)},
        }
        for n in range(count)
    ]
    return {"data.json": json.dumps(items) + "\n"}


def source_tree(files: int) -> dict[str, str]:
    """`src/pkgA/subB/modN.py`: 60 lines each of real Python, cut from the standard library."""
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    lines = [line for path in library for line in path.read_text("utf-8").splitlines(keepends=True)]
    starts = (n * 60 % (len(lines) - 60) for n in range(files))
    return {
        f"src/pkg{n % 10}/sub{n // 10 % 5}/mod{n}.py": "".join(lines[start : start + 60])
        for n, start in enumerate(starts)
    }


def _sentences(words: list[str], lines: int) -> str:
    rng = random.Random(3)
    return "".join(" ".join(rng.choices(words, k=rng.randint(3, 12))) + "\n" for _ in range(lines))
