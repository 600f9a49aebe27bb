"""The subcommands of pip that write: install, uninstall, wheel and download."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace

from kernel.text import encode
from userland.commands.programs.pip.invocation import Invocation
from userland.options import UsageError
from userland.packages.environment import Environment, absolute, user_environment
from userland.packages.errors import PackageError
from userland.packages.installed import Distribution, breakages, installed_in
from userland.packages.installer import Installer, Plan
from userland.packages.locations import url_of
from userland.packages.metadata import BUILT_IN
from userland.packages.requests import Order
from userland.packages.resolver import Strategy
from userland.packages.transaction import changing


async def _order(run: Invocation) -> Order:
    args, order = run.args, Order(run.task, run.fetcher, run.sources)
    if not args.operands and not args.last_of("requirement", "editable", "group"):
        raise PackageError("You must give at least one requirement (see `pip --help`).")
    for text in args.operands:
        order.add(text)
    for key, value in ((key, value or "") for key, value in args.given):
        if key in ("requirement", "constraint"):
            await order.read(url_of(value, run.task.cwd), constraints=key == "constraint")
        elif key == "editable":
            order.add(value, editable=True)
        elif key == "group":
            await order.read_group(value)
    return order


async def _plan(run: Invocation, installed: Mapping[str, Distribution]) -> tuple[Installer, Plan]:
    args, order = run.args, await _order(run)
    if any(request.name == BUILT_IN for request in order.requests):
        await run.console.say(f"Requirement already satisfied: {BUILT_IN} (built in)")
    settings: dict[str, list[str]] = {}
    for key, equals, value in (setting.partition("=") for setting in args.all("config-settings")):
        if not equals:
            raise UsageError("--config-settings takes KEY=VALUE")
        settings.setdefault(key, []).append(value)
    installer = Installer(
        run.console,
        run.fetcher,
        run.sources,
        run.environment if "no-build-isolation" in args else None,
        {key: values if values[1:] else values[0] for key, values in settings.items()} or None,
    )
    eager = run.choice("upgrade-strategy", "only-if-needed", "eager") == "eager"
    strategy = Strategy("upgrade" in args, eager, "no-deps" not in args)
    return installer, await installer.plan(order, installed, strategy)


def _destination(run: Invocation) -> Environment:
    args, environment = run.args, run.environment
    if sum(key in args for key in ("user", "target", "prefix")) > 1:
        raise UsageError("only one of --user, --target and --prefix may be given")
    if directory := args.get("target"):
        return Environment(absolute(run.task, directory), ".", environment.python)
    if directory := args.get("prefix"):
        return replace(environment, prefix=absolute(run.task, directory))
    if "user" in args and environment.is_virtual:
        if not environment.also_sees:
            raise PackageError(
                "Can not perform a '--user' install: this environment does not see the user's packages."
            )
        return user_environment(run.task)
    return environment


async def install(run: Invocation) -> int:
    run.check_virtual()
    args, console, environment = run.args, run.console, _destination(run)
    afresh = args.last_of("force-reinstall", "ignore-installed")
    installer, plan = await _plan(run, {} if afresh else await installed_in(run.task, environment))
    if not plan.releases:
        return 0
    described = [release.wheel.metadata for release in plan.releases if release.wheel]
    versions = " ".join(f"{metadata.title}-{metadata.version}" for metadata in described)
    if "dry-run" in args:
        await console.say(f"Would install {versions}")
        return 0
    await console.say(f"Installing collected packages: {', '.join(metadata.title for metadata in described)}")
    for old in await installer.apply(plan, environment):
        await console.say(f"  Successfully uninstalled {old.metadata.title}-{old.metadata.version}")
    try:
        await _warn_of_consequences(run, plan, environment)
    except PackageError as flaw:  # In another package: this installation is done.
        await console.warn(str(flaw))
    await console.say(f"Successfully installed {versions}")
    return 0


async def _warn_of_consequences(run: Invocation, plan: Plan, environment: Environment) -> None:
    args, names = run.args, {release.name for release in plan.releases}
    installed, scripts = await installed_in(run.task, environment), f"{environment.prefix}/bin"
    if not args.last_of("no-deps", "no-warn-conflicts"):
        for breakage in breakages(installed):
            if names.intersection(breakage.names):
                await run.console.warn(breakage.text)
    on_path = scripts in map(posixpath.normpath, run.task.env.get("PATH", "").split(":"))
    if not (on_path or environment.is_virtual or args.last_of("no-warn-script-location", "target")):
        for name in sorted(names & installed.keys()):
            if scripts in map(posixpath.dirname, await installed[name].files(run.task)):
                await run.console.warn(f"The scripts of {name} are in '{scripts}', which is not on PATH.")


async def uninstall(run: Invocation) -> int:
    run.check_virtual()
    installed, chosen = await installed_in(run.task, run.environment), []
    for name, request in {request.name: request for request in (await _order(run)).requests}.items():
        if name not in installed:
            await run.console.warn(f"Skipping {request.text} as it is not installed.")
        elif installed[name].site != run.environment.site:
            await run.console.warn(
                f"Not uninstalling {name} at {installed[name].site}, outside this environment."
            )
        else:
            await run.console.say(f"Found existing installation: {installed[name].metadata}")
            if "yes" in run.args or await _confirm(run, installed[name]):
                chosen.append(installed[name])
    if chosen:
        async with changing(run.task, run.environment) as transaction:
            await transaction.remove(chosen, installed.values())
    for distribution in chosen:
        metadata = distribution.metadata
        await run.console.say(f"  Successfully uninstalled {metadata.title}-{metadata.version}")
    return 0


async def _confirm(run: Invocation, distribution: Distribution) -> bool:
    count = len(await distribution.files(run.task))
    while "no-input" not in run.args:
        await run.task.write(encode(f"  Would remove {count} files. Proceed (Y/n)? "))
        if not (line := await run.task.file(0).read_until(b"\n", 256)):
            break
        if (answer := line.strip().lower()) in (b"", b"y", b"yes", b"n", b"no"):
            return not answer.startswith(b"n")
    raise PackageError("There is nobody to ask. Give -y to uninstall without a question.")


async def save_wheels(run: Invocation) -> int:
    _, plan = await _plan(run, {})
    directory = run.args.get("dest") or run.args.get("wheel-dir") or "."
    await run.task.fs.makedirs(directory)
    for wheel in (release.wheel for release in plan.releases if release.wheel):
        path = posixpath.join(directory, posixpath.basename(wheel.filename))
        await run.task.fs.write_file(path, wheel.data)
        await run.console.say(f"Saved {path}")
    return 0
