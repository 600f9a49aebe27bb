"""The gate's record of recent requests. It keeps no header, body, query or password."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from time import monotonic, time
from urllib.parse import quote

KEPT = 200
LONGEST_ADDRESS = 300
# Webhooks and signed links carry their secret in the path, as a long run of letters and digits.
_OPAQUE = re.compile(r"[A-Za-z0-9_%]{16,}")


@dataclass(slots=True)
class Exchange:
    number: int
    time_ms: int
    method: str
    address: str
    by: str
    """`agent`, or the service that was called (`model`, `github`), or empty."""
    began: float
    outcome: str = "waiting"
    """Then the status, `refused`, `failed` or `cancelled`."""
    milliseconds: int = 0
    """Until the head of the reply came."""

    def end(self, outcome: str) -> None:
        self.outcome, self.milliseconds = outcome, round((monotonic() - self.began) * 1000)


class RequestLog:
    def __init__(self) -> None:
        self.exchanges: deque[Exchange] = deque(maxlen=KEPT)
        self._count = 0

    def begin(self, method: str, origin: str, target: str, by: str, secrets: Iterable[str]) -> Exchange:
        """`target` is the path and the query, as they are sent."""
        path, has_query, _ = target.partition("?")
        for secret in secrets:
            origin = origin.replace(secret.lower(), "…")
            path = path.replace(secret, "…").replace(quote(secret, safe=""), "…")
        address = (origin + _OPAQUE.sub(_hide_if_opaque, path))[:LONGEST_ADDRESS] + (has_query and "?…")
        self._count += 1
        exchange = Exchange(self._count, int(time() * 1000), method, address, by, monotonic())
        self.exchanges.append(exchange)
        return exchange


def _hide_if_opaque(run: re.Match[str]) -> str:
    return run[0] if run[0].islower() and run[0].replace("_", "").isalpha() else "…"
