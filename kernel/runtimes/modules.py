"""Finds the file that a JavaScript `require` or `import` means, by the rules of Node.js."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from kernel import safe_json
from kernel.filesystem import FileSystem

_EXTENSIONS = (".js", ".json")
_FORMATS = {".mjs": "module", ".cjs": "commonjs", ".json": "json", ".node": "addon"}
_MAX_ALIASES = 16


class Unresolved(Exception):
    """`code` is the one that Node.js gives the same failure."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Resolver:
    def __init__(self, fs: FileSystem, importing: bool) -> None:
        """`importing` chooses the rules of `import` over those of `require`."""
        self._fs = fs
        self._importing = importing
        self._conditions = ("node", "import" if importing else "require", "default")

    async def resolve(self, specifier: str, directory: str) -> str:
        """The real path of a module that is asked for from `directory`, or else the `node:` name of one."""
        wanted = specifier
        for _ in range(_MAX_ALIASES):
            if not wanted.startswith("#"):
                break
            directory, package = await self._scope(directory)
            if (alias := self._match(package.get("imports"), wanted)) is None:
                raise Unresolved(
                    "ERR_PACKAGE_IMPORT_NOT_DEFINED", f"Package import '{wanted}' is not defined"
                )
            wanted = alias
        if wanted.startswith("node:"):
            return wanted
        if self._importing and wanted.startswith("file:"):
            wanted = urlsplit(wanted).path
        if wanted.startswith(("/", "./", "../")) or wanted in (".", ".."):
            relative = unquote(wanted.partition("?")[0].partition("#")[0]) if self._importing else wanted
            found = await self._file(_join(directory, relative))
        else:
            found = await self._in_package(wanted, directory)
        if found is None:
            code = "ERR_MODULE_NOT_FOUND" if self._importing else "MODULE_NOT_FOUND"
            raise Unresolved(code, f"Cannot find module '{specifier}'")
        return await self._fs.realpath(found)

    async def format(self, path: str) -> str | None:
        """`module`, `commonjs`, `json` or `addon`. `None` leaves it to the file's syntax."""
        if known := _FORMATS.get(posixpath.splitext(path)[1]):
            return known
        declared = (await self._scope(posixpath.dirname(path)))[1].get("type")
        return declared if declared in ("module", "commonjs") else None

    async def _in_package(self, specifier: str, directory: str) -> str | None:
        parts = specifier.split("/")
        count = 2 if specifier.startswith("@") else 1
        name, subpath = "/".join(parts[:count]), "/".join([".", *parts[count:]])
        root, own = await self._scope(directory)
        if own.get("name") == name and own.get("exports") is not None:
            return await self._exported(root, own["exports"], subpath)
        for above in _upwards(directory):
            root = posixpath.join(above, "node_modules", name)
            package = await self._package(root) or {}
            if package.get("exports") is not None:
                return await self._exported(root, package["exports"], subpath)
            if subpath == "." and self._importing:
                found = await self._entry(root)
            else:
                found = await self._file(_join(above, f"node_modules/{specifier}"))
            if found:
                return found
        return None

    async def _exported(self, root: str, exports: object, subpath: str) -> str | None:
        if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
            exports = {".": exports}
        target = self._match(exports, subpath)
        if target is None:
            message = f"Package subpath '{subpath}' is not defined by \"exports\" in {root}/package.json"
            raise Unresolved("ERR_PACKAGE_PATH_NOT_EXPORTED", message)
        if not target.startswith("./") or ".." in target.split("/"):
            raise Unresolved(
                "ERR_INVALID_PACKAGE_TARGET", f"Invalid target '{target}' in {root}/package.json"
            )
        return await self._first(_join(root, target))

    def _match(self, table: object, key: str) -> str | None:
        """Look `key` up in `exports` or `imports`, where the pattern with the longest prefix wins."""
        if not isinstance(table, dict):
            return None
        if key in table:
            return self._choose(table[key])
        for pattern in sorted(table, key=lambda pattern: (-pattern.find("*"), -len(pattern))):
            prefix, star, suffix = pattern.partition("*")
            if star and len(key) >= len(pattern) and key.startswith(prefix) and key.endswith(suffix):
                target = self._choose(table[pattern])
                return target and target.replace("*", key[len(prefix) : len(key) - len(suffix)])
        return None

    def _choose(self, target: object) -> str | None:
        if isinstance(target, dict):
            target = [value for condition, value in target.items() if condition in self._conditions]
        if isinstance(target, list):
            for option in target:
                if option is None or (chosen := self._choose(option)):
                    return None if option is None else chosen
        return target if isinstance(target, str) else None

    async def _file(self, path: str) -> str | None:
        if self._importing:
            return await self._first(path)
        return await self._first(path, *(path + end for end in _EXTENSIONS)) or await self._entry(path)

    async def _entry(self, directory: str) -> str | None:
        candidates = [posixpath.join(directory, f"index{end}") for end in _EXTENSIONS]
        if isinstance(main := (await self._package(directory) or {}).get("main"), str):
            main = _join(directory, main)
            candidates[:0] = [main + end for end in ("", *_EXTENSIONS, "/index.js", "/index.json")]
        return await self._first(*candidates)

    async def _first(self, *paths: str) -> str | None:
        for path in paths:
            if (stat := await self._fs.try_stat(path)) and not stat.is_dir:
                return path
        return None

    async def _scope(self, directory: str) -> tuple[str, dict[str, Any]]:
        """The nearest package.json, and its directory."""
        for above in _upwards(directory):
            if above.endswith("/node_modules"):
                break
            if (package := await self._package(above)) is not None:
                return above, package
        return directory, {}

    async def _package(self, directory: str) -> dict[str, Any] | None:
        path = posixpath.join(directory, "package.json")
        try:
            package = safe_json.loads((await self._fs.read_file(path)).decode("utf-8-sig"))
        except OSError:
            return None
        except ValueError as failure:
            raise Unresolved(
                "ERR_INVALID_PACKAGE_CONFIG", f"Invalid package config {path}: {failure}"
            ) from None
        return package if isinstance(package, dict) else {}


def _join(directory: str, name: str) -> str:
    """Keeps the mark of a name that can only be a directory."""
    path = posixpath.normpath(posixpath.join(directory, name))
    return path + "/" if name.rpartition("/")[2] in ("", ".", "..") else path


def _upwards(directory: str) -> Iterator[str]:
    yield directory
    while (above := posixpath.dirname(directory)) != directory:
        yield (directory := above)
