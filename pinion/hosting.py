"""The header and rewrite rules of vercel.json, so that `pinion serve` answers as the deployed site does."""

import json
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Rules:
    headers: list[tuple[re.Pattern[str], dict[str, str]]]
    rewrites: list[tuple[re.Pattern[str], str]]

    @classmethod
    def read(cls, path: Path) -> "Rules":
        # Each source is a literal prefix and one group, which means the same to Vercel as to `re`.
        config = json.loads(path.read_text())
        return cls(
            [
                (re.compile(rule["source"]), {header["key"]: header["value"] for header in rule["headers"]})
                for rule in config["headers"]
            ],
            [(re.compile(rule["source"]), rule["destination"]) for rule in config["rewrites"]],
        )

    def headers_for(self, path: str) -> dict[str, str]:
        matching = (headers for source, headers in self.headers if source.fullmatch(path))
        return {key: value for headers in matching for key, value in headers.items()}

    def rewrite(self, path: str) -> str | None:
        return next((destination for source, destination in self.rewrites if source.fullmatch(path)), None)
