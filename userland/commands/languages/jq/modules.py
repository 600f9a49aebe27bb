"""Finds and loads the modules and data files that a program imports."""

import posixpath
from dataclasses import dataclass

from kernel.task import Task
from userland.commands.languages.jq.calls import define
from userland.commands.languages.jq.code import constant
from userland.commands.languages.jq.parser import parse
from userland.commands.languages.jq.reader import parse_all
from userland.commands.languages.jq.scope import Names
from userland.commands.languages.jq.syntax import CompileError, Import, Module
from userland.commands.languages.jq.values import Value

DEFAULT_SEARCH = ("~/.jq", "$ORIGIN/../lib/jq", "$ORIGIN/../lib")
MAX_IMPORT_DEPTH = 40


@dataclass(slots=True)
class Loader:
    task: Task
    search_list: list[str]
    globals: Names

    async def names_for(self, module: Module, directory: str, chain: tuple[str, ...] = ()) -> Names:
        """What a module's own code can see, its functions included."""
        names = dict(self.globals)
        for wanted in module.imports:
            names |= await self._import(wanted, directory, chain)
        return define(module.functions, names, 0)

    async def load_startup_file(self) -> None:
        path = self._expand("~/.jq", "")
        if (stat := await self.task.fs.try_stat(path)) and stat.is_file:
            self.globals |= await self._exports(path, "", ())

    async def metadata(self, name: str) -> Value:
        module = await self._parse(await self._find(Import(name, None, {}), ".jq", "."))
        dependencies = [
            it.metadata
            | ({"as": it.alias.lstrip("$")} if it.alias else {})
            | {"is_data": (it.alias or "").startswith("$"), "relpath": it.path}
            for it in module.imports
        ]
        return module.metadata | {"deps": dependencies, "defs": [it.signature for it in module.functions]}

    async def _import(self, wanted: Import, directory: str, chain: tuple[str, ...]) -> Names:
        alias = wanted.alias or ""
        is_data = alias.startswith("$")
        try:
            path = await self._find(wanted, ".json" if is_data else ".jq", directory)
        except CompileError:
            if wanted.metadata.get("optional") is True:
                return {}
            raise
        if not is_data:
            return await self._exports(path, alias and alias + "::", chain)
        data = await self.task.fs.read_file(path)
        values, error = (
            (data.decode("utf-8", "replace"), None) if wanted.metadata.get("raw") else parse_all(data)
        )
        if error:
            raise CompileError(f"cannot load data file {path}: {error}")
        return dict.fromkeys((alias, f"{alias}::{alias[1:]}"), constant(values))

    async def _exports(self, path: str, prefix: str, chain: tuple[str, ...]) -> Names:
        if path in chain or len(chain) > MAX_IMPORT_DEPTH:
            raise CompileError(f"circular import of {path}")
        module = await self._parse(path)
        names = await self.names_for(module, posixpath.dirname(path), (*chain, path))
        return {prefix + function.signature: names[function.signature] for function in module.functions}

    async def _parse(self, path: str) -> Module:
        module = parse((await self.task.fs.read_file(path)).decode("utf-8", "replace"), path)
        if module.main:
            raise CompileError("library should only have function definitions, not a main expression")
        return module

    def _expand(self, place: str, directory: str) -> str:
        if place.startswith("~/"):
            return self.task.env.get("HOME", "") + place[1:]
        return posixpath.join(directory, place.replace("$ORIGIN/", "/usr/bin/"))

    async def _find(self, wanted: Import, suffix: str, directory: str) -> str:
        name = wanted.path
        if ".." in name.split("/"):
            raise CompileError(f"Relative paths to modules may not traverse to parent directories ({name})")
        search = wanted.metadata.get("search", [])
        own = [it for it in (search if type(search) is list else [search]) if type(it) is str]
        places = [self._expand(it, directory) for it in own] or ["."]
        for place in places + [self._expand(it, "") for it in self.search_list]:
            for stem in (name, f"{name}/jq/main", f"{name}/{posixpath.basename(name)}"):
                path = posixpath.normpath(f"{place}/{stem}{suffix}")
                if await self.task.fs.try_stat(path):
                    return path
        raise CompileError(f"module not found: {name}")
