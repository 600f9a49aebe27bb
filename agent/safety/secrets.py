"""Which files hold secrets, and which text in them is secret."""

import re
from collections.abc import Iterable

from kernel.text import decode

REDACTED = "[redacted secret]"
MAX_SECRET_FILE = 1 << 20
MIN_SECRET = 6
"""Shorter values, such as the placeholder key `x` or the password `test`, are everywhere in ordinary text."""

_always = re.compile(
    r"\.env([._-].*)?|.+\.env|\.envrc|\.dev\.vars|[._]netrc|\.pypirc|\.pgpass|\.git-credentials|\.htpasswd"
    r"|credentials(\.json)?|secrets?\.(json|ya?ml|toml)|.+\.(p12|pfx|jks|keystore|ppk|tfvars)"
    r"|id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$).*",
    re.IGNORECASE,
).fullmatch
_sometimes = re.compile(r".+\.(pem|key|p8|asc)|\.npmrc|.*(account|key).*\.json", re.IGNORECASE).fullmatch
_template = re.compile(
    r"[._-](example|sample|template|dist|defaults?)(\.\w+)?$|^(example|sample)\.", re.IGNORECASE
).search
_telltale = re.compile(rb"PRIVATE KEY( BLOCK)?-----|_auth(Token)?\s*=\s*[^\s$]|_password\s*=").search

_assignments = re.compile(
    r"""([\w.-]{1,200})["']?[ \t]*[=:][ \t]*(?:"((?:[^"\\\n]|\\.)*+)"|'([^'\n]*+)'|([^\s#]\S*+))"""
).findall
_sensitive_name = re.compile(
    r"key|token|secret|pass|pwd|credential|auth|private|dsn|salt|cookie", re.IGNORECASE
).search
_plain_setting = re.compile(r"true|false|none|null|\d{1,5}|\$\{?\w+\}?", re.IGNORECASE).fullmatch
_passwords = re.compile(r"://[^\s:/@]*:([^\s@/]{4,})@|\bpassword\s+(\S{4,})").findall
_random_looking = re.compile(r"(?<![\w+/-])(?=[\w+/-]*\d)(?=[\w+/-]*[A-Za-z])[\w+/-]{20,}").findall


def is_suspect(name: str) -> bool:
    """Whether a file of this name may hold secrets."""
    return bool(_always(name) or _sometimes(name)) and not _template(name)


def holds_secrets(name: str, data: bytes) -> bool:
    """For a suspect name. A certificate shares its endings with a private key, so there the contents decide."""
    return bool(_always(name) or _telltale(data))


def secret_values(data: bytes) -> set[str]:
    text = decode(data)
    values = {"".join(groups) for groups in _passwords(text)} | set(_random_looking(text))
    for name, *forms in _assignments(text):
        value = "".join(forms)
        if _sensitive_name(name) and not _plain_setting(value):
            values.add(value)
    return values


class Redactor:
    def __init__(self, values: Iterable[str] = ()) -> None:
        self._values = sorted((value for value in values if len(value) >= MIN_SECRET), key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for value in self._values:
            text = text.replace(value, REDACTED)
        return text
