"""git config and git var."""

import re

from userland.git.committing import edit_file, editor_of
from userland.git.config import ConfigFile, Setting, canonical_key, parse_flag, parse_number
from userland.git.errors import GitError, Stop
from userland.git.repository import Repository, any_repository, open_repository
from userland.git.revisions import matcher
from userland.git.session import Session
from userland.git.subcommand import Args, Subcommand
from userland.options import UsageError

_OPTIONS = """
    --global  use ~/.gitconfig
    --system  use /etc/gitconfig
    --local  use the repository's file
    -f, --file=FILE  use FILE
    --get  print a setting's last value
    --get-all  print all its values
    --get-regexp  print the settings whose names match
    -l, --list  print all settings
    --add  add a value, beside any others
    --replace-all  replace all values
    --unset  remove a value
    --unset-all  remove all values
    --rename-section  rename a section
    --remove-section  remove a section
    -e, --edit  edit the file
    --type=TYPE  read values as bool, int or path
    --bool  the same as --type=bool
    --int  the same as --type=int
    --path  the same as --type=path
    --default=VALUE  print VALUE if there is no such setting
    --name-only  print no values
    --show-origin  print the file that each comes from
    --show-scope  print its scope
    -z, --null  end values with NUL
"""
_ACTIONS = {
    "get": (1, 2), "get-all": (1, 2), "get-regexp": (1, 2), "list": (0, 0), "set": (2, 3), "add": (2, 2),
    "replace-all": (2, 3), "unset": (1, 2), "unset-all": (1, 2), "rename-section": (2, 2),
    "remove-section": (1, 1), "edit": (0, 0),
}  # fmt: skip
_NO_SINGLE_VALUE = 5


def _verb_as_option(words: list[str]) -> list[str]:
    """Newer releases of git also take `git config get NAME`."""
    if words[:1] == ["set"]:
        return words[1:]
    return [f"--{words[0]}", *words[1:]] if words and words[0] in _ACTIONS else words


@Subcommand(
    "config", "[OPTION]... [NAME [VALUE [PATTERN]]]", _OPTIONS, prepare=_verb_as_option, permute=False
).anywhere
async def config(session: Session, args: Args) -> int:
    action = args.last_of(*_ACTIONS) or ("set" if len(args.operands) > 1 else "get")
    args.expect(*_ACTIONS[action])
    scope, reads = args.last_of("global", "system", "local", "file"), action.startswith(("get", "list"))
    local = scope == "local" or not (scope or reads)
    repo = await (open_repository if local else any_repository)(session)
    if reads and scope != "file":
        return _show(repo, args, action, [s for s in repo.config.settings if scope in (None, s.scope)])
    paths = (
        [f"{repo.directory.path}/config"]
        if local
        else [args.get("file", "")]
        if scope == "file"
        else session.config_paths(scope or "")
    )
    path = next(iter([path for path in reversed(paths) if await session.task.fs.try_stat(path)]), paths[-1])
    file = await ConfigFile.load(session.task.fs, path)
    if reads:
        return _show(repo, args, action, file.settings("command"))
    if action == "edit":
        await edit_file(repo, path)
    elif action.endswith("section"):
        if not file.move_section(args.operands[0], args.operands[1] if action == "rename-section" else None):
            raise GitError(f"no such section: {args.operands[0]}")
        await file.save()
    else:
        _change(repo, args, action, file)
        await file.save()
    return 0


def _selects(pattern: str, value: str) -> bool:
    return matcher(pattern.removeprefix("!"))(value) != pattern.startswith("!") if pattern else True


def _typed(repo: Repository, args: Args, key: str, value: str | None) -> str | None:
    match args.last_of("bool", "int", "path") or args.get("type"):
        case None:
            return value
        case "bool":
            return str(parse_flag(key, value)).lower()
        case "int":
            return str(parse_number(key, value))
        case "path":
            return repo.session.expand_home(value or "")
    raise UsageError(f"unrecognized --type argument, {args.get('type')}")


def _show(repo: Repository, args: Args, action: str, settings: list[Setting]) -> int:
    name, pattern = [*args.operands, "", ""][:2]
    if action == "get-regexp":
        matches = matcher(re.sub(r"\A[^.]*|[^.]*\Z", lambda part: part[0].lower(), name))
        settings = [setting for setting in settings if matches(setting.key)]
    elif action != "list":
        settings = [setting for setting in settings if setting.key == canonical_key(name)]
    settings = [setting for setting in settings if _selects(pattern, setting.value or "")]
    if action == "get":
        settings = settings[-1:] or [Setting(name, value) for value in args.all("default")[-1:]]
    tab, end = ("\0", "\0") if "null" in args else ("\t", "\n")
    for setting in settings:
        origin = f"file:{setting.origin.removeprefix(repo.top + '/') if setting.scope == 'local' else setting.origin}"
        lead = (setting.scope + tab) * ("show-scope" in args)
        lead += ((origin if setting.origin else "command line:") + tab) * ("show-origin" in args)
        value = None if "name-only" in args else _typed(repo, args, setting.key, setting.value)
        fields = [setting.key if action in ("list", "get-regexp") else None, value]
        between = "\n" if "null" in args else "=" if action == "list" else " "
        repo.session.print(lead + between.join(field for field in fields if field is not None), end)
    return int(not settings and action != "list")


def _change(repo: Repository, args: Args, action: str, file: ConfigFile) -> None:
    name, *rest = args.operands
    value = "" if action.startswith("unset") else _typed(repo, args, name, rest.pop(0)) or ""
    key, pattern = canonical_key(name), "".join(rest)
    count = sum(s.key == key and _selects(pattern, s.value or "") for s in file.settings(""))
    if count > 1 and action in ("set", "unset"):
        raise Stop(f"warning: {name} has multiple values", _NO_SINGLE_VALUE)
    if not action.startswith("unset"):
        file.set(name, value, lambda old: action != "add" and _selects(pattern, old))
    elif count:
        file.unset(name, lambda old: _selects(pattern, old))
    else:
        raise Stop("", _NO_SINGLE_VALUE)


@Subcommand("var", "GIT_AUTHOR_IDENT | GIT_COMMITTER_IDENT | GIT_EDITOR").anywhere
async def var(session: Session, args: Args) -> int:
    repo, name = await any_repository(session), args.expect(1, 1)[0]
    values = {f"GIT_{role.upper()}_IDENT": str(repo.signature(role)) for role in ("author", "committer")}
    if not (value := editor_of(repo) if name == "GIT_EDITOR" else values.get(name)):
        raise UsageError(f"no value for '{name}'")
    session.print(value)
    return 0
