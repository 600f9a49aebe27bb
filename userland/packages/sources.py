"""Where to look for packages and which files to take, as the command line and requirements files say."""

from dataclasses import dataclass, field

from packaging.utils import canonicalize_name

from userland.options import Option
from userland.packages.addresses import defaults
from userland.packages.locations import url_of

FILE_OPTIONS = (
    Option("-r, --requirement=FILE", "take requirements from FILE"),
    Option("-c, --constraint=FILE", "limit versions as FILE says, without installing what it names"),
    Option("-e, --editable=PATH", "install a project so that changes to its source take effect at once"),
    Option("--require-hashes", "insist on a --hash for everything"),
)
SOURCE_OPTIONS = (
    Option("-i, --index-url=URL", "use this package index"),
    Option("--extra-index-url=URL", "use this index as well"),
    Option("--no-index", "use no index"),
    Option("-f, --find-links=PLACE", "look for files in this directory or on this page"),
    Option(
        "--pyodide-url=URL", "where Pyodide's distribution is, for compiled packages that the index lacks"
    ),
    Option("--pre", "take pre-releases too"),
    Option("--only-binary=NAMES", "never build these projects (or :all:) from source"),
    Option("--no-binary=NAMES", "always build these projects (or :all:) from source"),
    Option("--prefer-binary", "take an older wheel before newer source"),
    Option("--trusted-host=HOST", "accepted: plain HTTP needs no leave, and the browser checks certificates"),
)


@dataclass(slots=True)
class Sources:
    index: str | None
    extra_indexes: list[str] = field(default_factory=list)
    find_links: list[str] = field(default_factory=list)
    no_index: bool = False
    pyodide_url: str | None = None
    pre: bool = False
    prefer_binary: bool = False
    require_hashes: bool = False
    no_binary: set[str] = field(default_factory=set)
    only_binary: set[str] = field(default_factory=set)

    @property
    def indexes(self) -> list[str]:
        return [] if self.no_index else [*filter(None, [self.index]), *self.extra_indexes]

    @property
    def pyodide(self) -> str | None:
        """Someone who names their own index may not want others asked, so the default goes only with PyPI."""
        return self.pyodide_url or (defaults().pyodide if defaults().index in self.indexes else None)

    def apply(self, key: str, value: str, directory: str) -> None:
        """Take note of an option, if it is one of these. Paths are relative to `directory`."""
        match key:
            case "index-url":
                self.index = url_of(value, directory).rstrip("/")
            case "extra-index-url":
                self.extra_indexes.append(url_of(value, directory).rstrip("/"))
            case "pyodide-url":
                self.pyodide_url = url_of(value, directory).rstrip("/")
            case "find-links":
                self.find_links.append(url_of(value, directory))
            case "no-index" | "pre" | "prefer-binary" | "require-hashes":
                setattr(self, key.replace("-", "_"), True)
            case "no-binary":
                _choose(value, self.no_binary, self.only_binary)
            case "only-binary":
                _choose(value, self.only_binary, self.no_binary)

    def takes(self, name: str, wheel: bool) -> bool:
        against, insisting = (self.no_binary, self.only_binary)[:: 1 if wheel else -1]
        return name in insisting or not against & {name, ":all:"}


def _choose(names: str, chosen: set[str], opposite: set[str]) -> None:
    for name in map(canonicalize_name, names.split(",")):
        if name == ":none:":
            chosen.clear()
        else:
            chosen.add(name)
            opposite.difference_update(set(opposite) if name == ":all:" else [name])
