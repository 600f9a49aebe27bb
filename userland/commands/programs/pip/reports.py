"""The subcommands of pip that only read: list, freeze, show, check and index."""

import json
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from kernel.text import encode
from userland.commands.programs.pip.invocation import Invocation
from userland.options import UsageError
from userland.packages.environment import Environment, absolute, user_environment
from userland.packages.errors import PackageError, settle
from userland.packages.fetcher import for_each
from userland.packages.finder import Finder
from userland.packages.installed import Distribution, breakages, installed_in
from userland.packages.release import Release

_TITLES = {
    "name": "Package",
    "version": "Version",
    "latest_version": "Latest",
    "latest_filetype": "Type",
    "editable_project_location": "Editable project location",
    "location": "Location",
}


async def _print(run: Invocation, lines: Iterable[str]) -> None:
    await run.task.write(encode("".join(f"{line}\n" for line in lines)))


def _needs(distribution: Distribution) -> dict[str, str]:
    return {canonicalize_name(each.name): each.name for each in distribution.metadata.requires()}


async def _selected(run: Invocation) -> dict[str, Distribution]:
    args, environment = run.args, run.environment
    if paths := [absolute(run.task, path) for path in args.all("path")]:
        environment = Environment(paths[0], ".", also_sees=tuple(paths[1:]))
    installed = await installed_in(run.task, environment)
    excluded: set[str] = set(map(canonicalize_name, args.all("exclude")))
    if "not-required" in args:
        excluded.update(*map(_needs, installed.values()))
    site = (
        user_environment(run.task).site if "user" in args else environment.site if "local" in args else None
    )
    return {
        name: each
        for name, each in installed.items()
        if name not in excluded
        and site in (None, each.site)
        and ("exclude-editable" if each.editable_at else "editable") not in args
    }


async def _releases(run: Invocation, names: Iterable[str]) -> dict[str, list[Release]]:
    finder, found = Finder(run.task, run.console, run.fetcher, run.sources), {}

    async def look_up(name: str) -> None:
        found[name] = await settle(partial(finder.releases, name, SpecifierSet()))

    await for_each(names, look_up)
    return found


async def list_packages(run: Invocation) -> int:
    style, age = run.choice("format", "columns", "freeze", "json"), run.args.last_of("outdated", "uptodate")
    installed = await _selected(run)
    releases = await _releases(run, installed if age else ())
    records = []
    for name, each in installed.items():
        record = {"name": each.metadata.title, "version": str(each.metadata.version)}
        latest = next(iter(releases.get(name, ())), None)
        if age and (not latest or (latest.version > each.metadata.version) != (age == "outdated")):
            continue
        if latest and age == "outdated":
            record["latest_version"] = str(latest.version)
            record["latest_filetype"] = "sdist" if latest.is_source else "wheel"
        record |= {"editable_project_location": each.editable_at} if each.editable_at else {}
        records.append(record | ({"location": each.site} if "verbose" in run.args else {}))
    if style == "columns":
        await _print(run, _table(records))
    else:
        await _print(
            run, [json.dumps(records)] if style == "json" else map("{name}=={version}".format_map, records)
        )
    return 0


def _table(records: Sequence[Mapping[str, str]]) -> list[str]:
    if not records:
        return []
    keys = [key for key in _TITLES if any(key in record for record in records)]
    widths = {key: max(len(record.get(key, "")) for record in (_TITLES, *records)) for key in keys}
    rows = [_TITLES, {key: "-" * width for key, width in widths.items()}, *records]
    return [" ".join(row.get(key, "").ljust(widths[key]) for key in keys).rstrip() for row in rows]


async def freeze(run: Invocation) -> int:
    await _print(run, map(_as_requirement, (await _selected(run)).values()))
    return 0


def _as_requirement(distribution: Distribution) -> str:
    metadata, origin = distribution.metadata, distribution.origin
    if distribution.editable_at:
        return f"# Editable install ({metadata.title}=={metadata.version})\n-e {origin['url']}"
    if not origin:
        return f"{metadata.title}=={metadata.version}"
    url, fragment = origin["url"], {**origin.get("archive_info", {}).get("hashes", {})}
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    fragment |= {"subdirectory": origin["subdirectory"]} if "subdirectory" in origin else {}
    return f"{metadata.title} @ {url}#{'&'.join(f'{key}={fragment[key]}' for key in fragment)}".rstrip("#")


async def show(run: Invocation) -> int:
    if not run.args.operands:
        raise PackageError("Please provide a package name or names.")
    installed = await installed_in(run.task, run.environment)
    names = list(map(canonicalize_name, run.args.operands))
    if missing := sorted(name for name in names if name not in installed):
        await run.console.warn(f"Package(s) not found: {', '.join(missing)}")
    found = [await _describe(run, installed[name], installed) for name in names if name in installed]
    if found and run.console.verbosity >= 0:
        await _print(run, ["\n---\n".join(found)])
    return 0 if found else 1


async def _describe(run: Invocation, each: Distribution, installed: Mapping[str, Distribution]) -> str:
    metadata = each.metadata
    pages = (url.partition(",") for url in metadata.fields("Project-URL"))
    home = next((url.strip() for label, _, url in pages if label.lower().replace("-", "") == "homepage"), "")
    licence = "License-Expression" if metadata.field("License-Expression") else "License"
    users = (other.metadata.title for other in installed.values() if metadata.name in _needs(other))
    fields = {
        "Name": metadata.title,
        "Version": str(metadata.version),
        "Summary": metadata.field("Summary"),
        "Home-page": metadata.field("Home-page") or home,
        **{name: metadata.field(name) for name in ("Author", "Author-email", licence)},
        "Location": each.site,
        **({"Editable project location": each.editable_at} if each.editable_at else {}),
        "Requires": ", ".join(sorted(_needs(each).values(), key=str.lower)),
        "Required-by": ", ".join(sorted(users, key=str.lower)),
    }
    lines = [f"{name}: {value}" for name, value in fields.items()]
    if "verbose" in run.args:
        for title, name in (("Classifiers", "Classifier"), ("Project-URLs", "Project-URL")):
            lines += [f"{title}:", *(f"  {value}" for value in metadata.fields(name))]
    if "files" in run.args:
        lines += [
            "Files:",
            *sorted(f"  {posixpath.relpath(p, each.site)}" for p in await each.files(run.task)),
        ]
    return "\n".join(lines)


async def check(run: Invocation) -> int:
    problems = [breakage.text for breakage in breakages(await installed_in(run.task, run.environment))]
    await _print(run, problems or ["No broken requirements found."])
    return 1 if problems else 0


async def index(run: Invocation) -> int:
    match run.args.operands:
        case ["versions", given]:
            name = canonicalize_name(given)
        case _:
            raise UsageError("the form is: pip index versions NAME")
    versions = [str(release.version) for release in (await _releases(run, [name]))[name]]
    if not versions:
        raise PackageError(f"No matching distribution found for {given}")
    await _print(run, [f"{given} ({versions[0]})", f"Available versions: {', '.join(versions)}"])
    return 0


SUBCOMMANDS = {"list": list_packages, "freeze": freeze, "show": show, "check": check, "index": index}
