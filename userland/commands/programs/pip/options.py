"""The subcommands of pip, each with its options."""

from userland.command import Command
from userland.options import Option
from userland.packages.sources import FILE_OPTIONS, SOURCE_OPTIONS

GENERAL = (
    Option("-h, --help", "show this help"),
    Option("-V, --version", "show the version"),
    Option("--python=PATH", "work on the environment of this interpreter"),
    Option("-q, --quiet", "say less; twice to leave out warnings"),
    Option("-v, --verbose", "say more, such as a build's output"),
    Option("--isolated", "ignore pip.conf and the PIP_ variables"),
    Option("--require-virtualenv", "refuse to change anything outside a virtual environment"),
    Option("--no-input", "never ask"),
    Option("--timeout=SECONDS, --default-timeout", "give up on a silent server (default 60)"),
    Option("--retries=COUNT", "try a failed download again (default 3)"),
    Option("--no-cache-dir", "accepted: there is no cache"),
    Option("--no-color", "accepted: there is no colour"),
    Option("--disable-pip-version-check", "accepted: there is no check"),
)
_GATHERING = (
    *FILE_OPTIONS,
    Option("--group=[PATH:]NAME", "take a dependency group from pyproject.toml"),
    Option("--no-deps, --no-dependencies", "leave out dependencies"),
    Option("--no-build-isolation", "build source with the packages that are installed"),
    Option("-C, --config-settings=KEY=VALUE", "pass a setting to the build back end"),
    Option("--use-pep517", "accepted: source is always built that way"),
    Option("--progress-bar=WHEN", "on (the default) or off"),
    *SOURCE_OPTIONS,
)
_UNMANAGED = (
    Option("--break-system-packages", "accepted: there are no system packages"),
    Option("--root-user-action=ACTION", "accepted: there is no root user"),
)
_SELECTING = (
    Option("-l, --local", "leave out packages that are only seen from this environment"),
    Option("--user", "show only the user's packages"),
    Option("--path=DIR", "show the packages in DIR"),
    Option("--exclude=NAME", "leave out this package"),
    Option("--exclude-editable", "leave out editable packages"),
)
_REQUIREMENTS = "[OPTION]... [REQUIREMENT | PATH | URL]..."


def _subcommand(name: str, summary: str, usage: str, *options: Option) -> Command:
    return Command(f"pip {name}", summary, usage=usage, options=(*options, *GENERAL))


SUBCOMMANDS = {
    "install": _subcommand(
        "install",
        "Install packages.",
        _REQUIREMENTS,
        Option("-U, --upgrade", "take the newest version of what is named"),
        Option(
            "--upgrade-strategy=HOW", "only-if-needed (the default), or eager to upgrade dependencies too"
        ),
        Option("--force-reinstall", "install again what is already there"),
        Option("-I, --ignore-installed", "the same"),
        Option("--dry-run", "say what would be installed"),
        Option("--user", "install for the user (the default outside a virtual environment)"),
        Option("-t, --target=DIR", "put the packages straight into DIR"),
        Option("--prefix=DIR", "install into DIR/lib and DIR/bin"),
        Option("--no-warn-script-location", "do not warn of scripts that are not on PATH"),
        Option("--no-warn-conflicts", "do not warn of requirements that this breaks"),
        Option("--no-compile", "accepted: modules are compiled when first imported"),
        *_GATHERING,
        *_UNMANAGED,
    ),
    "uninstall": _subcommand(
        "uninstall",
        "Remove packages.",
        "[OPTION]... NAME...",
        FILE_OPTIONS[0],
        Option("-y, --yes", "do not ask"),
        *_UNMANAGED,
    ),
    "list": _subcommand(
        "list",
        "List installed packages.",
        "[OPTION]...",
        Option("--format=FORMAT", "columns (the default), freeze or json"),
        Option("-e, --editable", "show only editable packages"),
        Option("--not-required", "show only packages that no other needs"),
        Option("-o, --outdated", "show only packages that have a newer version"),
        Option("-u, --uptodate", "show only packages that have none"),
        *_SELECTING,
        *SOURCE_OPTIONS,
    ),
    "freeze": _subcommand(
        "freeze",
        "Print installed packages as requirements.",
        "[OPTION]...",
        Option("--all", "accepted: nothing is left out"),
        *_SELECTING,
    ),
    "show": _subcommand(
        "show",
        "Describe installed packages.",
        "[OPTION]... NAME...",
        Option("-f, --files", "list their files"),
    ),
    "check": _subcommand("check", "Check that installed packages have what they need.", "[OPTION]..."),
    "wheel": _subcommand(
        "wheel",
        "Save wheels of packages and their dependencies, building any that come as source.",
        _REQUIREMENTS,
        Option("-w, --wheel-dir=DIR", "save them in DIR"),
        *_GATHERING,
    ),
    "download": _subcommand(
        "download",
        "The same as wheel.",
        _REQUIREMENTS,
        Option("-d, --dest=DIR", "save them in DIR"),
        *_GATHERING,
    ),
    "index": _subcommand(
        "index", "List the versions of a project.", "versions [OPTION]... NAME", *SOURCE_OPTIONS
    ),
}
