"""pkg: installs, removes and lists WebAssembly and JavaScript programs."""

import posixpath
from dataclasses import replace
from functools import partial

from kernel.task import Task
from kernel.text import encode
from userland.command import Command
from userland.options import Arguments, CommandError, Option, UsageError
from userland.packages.addresses import defaults
from userland.packages.errors import PackageError
from userland.pkg.installer import Installer, catalogue
from userland.pkg.manifest import Manifest
from userland.pkg.prefix import Prefix

_ABOUT_ONE = ("name", "hash", "bin")


@Command(
    "pkg",
    "Install WebAssembly and JavaScript programs.",
    usage="install [OPTION]... PROGRAM...\nremove NAME...\nlist [--available]\nshow NAME",
    options=[
        Option("--name=NAME", "call the package this, and its command too if it is a single file"),
        Option("--hash=HASH", "refuse a download that lacks this hash: sha256:HEX or sha512-BASE64"),
        Option("--bin=COMMAND=PATH", "provide COMMAND from a file in the package; may be repeated"),
        Option("--registry=URL", "the npm registry (default: $NPM_CONFIG_REGISTRY, or npm's own)"),
        Option("--prefix=DIRECTORY", "where programs go (default: $PYTHONUSERBASE, or ~/.local)"),
        Option("-a, --available", "list the catalogue"),
    ],
    notes="""
A PROGRAM is a name from the catalogue, npm:PACKAGE[@VERSION], or the address or path of
a program, an archive or a manifest (.json). `show` prints the manifest of what is installed,
with every version and hash, from which the same files can be installed again.
""",
)
async def pkg(task: Task, args: Arguments) -> int:
    verb, *names = args.operands or [""]
    root = args.get("prefix") or task.env.get("PYTHONUSERBASE") or f"{task.env.get('HOME', '')}/.local"
    prefix = Prefix(task, posixpath.normpath(posixpath.join(task.cwd, root)))
    try:
        if verb == "install" and names:
            await _install(task, args, prefix, names)
        elif verb in ("remove", "uninstall") and names:
            for name in names:
                await prefix.remove(name)
                await _announce(task, f"Removed {name}")
        elif verb == "list" and not names:
            await _list(task, catalogue() if "available" in args else await prefix.installed())
        elif verb == "show" and len(names) == 1:
            if not (manifest := (catalogue() | await prefix.installed()).get(names[0])):
                raise PackageError(f"{names[0]} is not installed")
            await task.write(manifest.to_json())
        else:
            raise UsageError("expected install PROGRAM, remove NAME, list or show NAME")
    except (PackageError, ValueError) as failure:
        raise CommandError(str(failure)) from None
    return 0


async def _install(task: Task, args: Arguments, prefix: Prefix, programs: list[str]) -> None:
    if len(programs) > 1 and args.last_of(*_ABOUT_ONE):
        raise UsageError("--name, --hash and --bin apply to one program at a time")
    installer = Installer(task, args.get("registry") or task.env.get("NPM_CONFIG_REGISTRY") or defaults().npm)
    for program in programs:
        manifest = _adjusted(await installer.manifest(program, args.get("hash")), args)
        manifest.check()
        await prefix.install(manifest, partial(installer.fill, manifest))
        await _announce(task, f"Installed {manifest.name} {manifest.version}: {' '.join(manifest.bin)}")
    if prefix.bin not in task.env.get("PATH", "").split(":"):
        await task.warn(f"pkg: {prefix.bin} is not on PATH")


def _adjusted(manifest: Manifest, args: Arguments) -> Manifest:
    name = args.get("name", manifest.name)
    pairs = [given.partition("=") for given in args.all("bin")]
    if not all(path for _, _, path in pairs):
        raise UsageError("--bin takes COMMAND=PATH")
    first = manifest.sources[0].into if manifest.sources else "."
    commands = {command: posixpath.normpath(posixpath.join(first, path)) for command, _, path in pairs}
    single = len(manifest.sources) == 1 and manifest.sources[0].url and list(manifest.bin) == [manifest.name]
    return replace(
        manifest, name=name, bin=commands or ({name: manifest.bin[manifest.name]} if single else manifest.bin)
    )


async def _announce(task: Task, line: str) -> None:
    await task.kernel.sync()
    await task.write(encode(line + "\n"))


async def _list(task: Task, manifests: dict[str, Manifest]) -> None:
    rows = [(each.name, each.version, " ".join(each.bin), each.description) for each in manifests.values()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)
    await task.write(encode("".join(lines)))
