"""Paths and web addresses, both carried as URLs."""

import posixpath
import re
from urllib.parse import quote, unquote, urlsplit

_SCHEME = re.compile(r"[a-z][a-z0-9+]*://|file:", re.IGNORECASE)


def is_url(text: str) -> bool:
    return _SCHEME.match(text) is not None


def is_local(url: str) -> bool:
    return url.startswith("file:")


def url_of(text: str, directory: str) -> str:
    """The URL for an address, or for a path that may be relative to `directory`."""
    if is_url(text) and not is_local(text):
        return text
    path, mark, fragment = text.partition("#") if is_local(text) else (text, "", "")
    path = posixpath.normpath(posixpath.join(directory, path_of(path) if is_local(text) else path))
    return f"file://{quote(path, errors='surrogateescape')}{mark}{fragment}"


def path_of(url: str) -> str:
    return unquote(urlsplit(url).path, errors="surrogateescape")


def without_password(url: str) -> str:
    return re.sub(r"(?<=://)[^/?#]*@", "", url, count=1)


def shown(url: str) -> str:
    return path_of(url) if is_local(url) else without_password(url)
