"""Listing refs: the filters, the sorting and the `%(field)` formats that branch, tag and for-each-ref share."""

import re
from collections.abc import Callable

from kernel.text import decode
from userland.git.dates import show_date
from userland.git.errors import GitError, Refusal
from userland.git.history import is_ancestor
from userland.git.log.pretty import colour_code
from userland.git.objects import Signature, split_message
from userland.git.refs import HEADS, short_name
from userland.git.repository import Repository
from userland.git.revisions import lookup
from userland.git.subcommand import USAGE_STATUS, Args
from userland.git.tracking import standing, upstream_of
from userland.versions import version_key

LISTING_OPTIONS = """
    --contains=COMMIT  only refs that reach COMMIT (by default HEAD)
    --no-contains=COMMIT  only refs that do not
    --merged=COMMIT  only refs that COMMIT reaches (by default HEAD)
    --no-merged=COMMIT  only refs that it does not
    --points-at=OBJECT  only refs to OBJECT
    --sort=FIELD  sort by a field, such as committerdate or version:refname; -FIELD reverses
    --format=FORMAT  print each so, with fields such as %(refname:short)
"""
FILTERS = ("contains", "no-contains", "merged", "no-merged", "points-at")
_FIELD = re.compile(r"%\(([^)]*)\)|%([0-9a-fA-F]{2}|%)")


def default_to_head(words: list[str]) -> list[str]:
    return [*words, "HEAD"] if words and words[-1][:2] == "--" and words[-1][2:] in FILTERS else words


async def select_refs(
    repo: Repository, args: Args, refs: dict[str, str], wanted: Callable[[str], object], order: str = ""
) -> dict[str, str]:
    """Those that pass `wanted` and the options' filters, in the options' order or else in `order`."""
    refs = {name: id for name, id in refs.items() if wanted(name)}
    for key in FILTERS:
        ids = [
            await lookup(repo, text, "" if key == "points-at" else "commit") or "" for text in args.all(key)
        ]
        if not all(ids):
            raise Refusal(f"malformed object name {args.all(key)[ids.index('')]}", USAGE_STATUS)
        if ids:
            refs = {
                name: id
                for name, id in refs.items()
                if await _passes(repo, key, id, ids) != key.startswith("no-")
            }
    names = list(refs)
    for key in args.all("sort") or order.split():
        field = re.sub(r"\A-?(?:v(?:ersion)?:)?", "", key)
        if dated := field.partition(":")[0].endswith("date"):
            field = field.partition(":")[0] + ":unix"
        values = {name: await field_of(repo, name, refs[name], field) for name in names}
        by_version = dated or key.lstrip("-").startswith(("v:", "version:"))
        ranks = {name: version_key(value) if by_version else value for name, value in values.items()}
        names.sort(key=ranks.__getitem__, reverse=key.startswith("-"))
    return {name: refs[name] for name in names}


async def _passes(repo: Repository, key: str, id: str, others: list[str]) -> bool:
    kind, commit = await repo.objects.peel(id)
    if key == "points-at" or kind != "commit":
        return id in others or commit in others
    pairs = [(other, commit) if key.endswith("contains") else (commit, other) for other in others]
    return any([await is_ancestor(repo.objects, *pair) for pair in pairs])


async def format_ref(repo: Repository, template: str, name: str, id: str) -> str:
    text, position = "", 0
    for found in _FIELD.finditer(template):
        text, position = text + template[position : found.start()], found.end()
        if found[2]:
            text += "%" if found[2] == "%" else decode(bytes.fromhex(found[2]))
        else:
            text += await field_of(repo, name, id, found[1])
    return text + template[position:]


def _name(ref: str, option: str) -> str:
    if found := re.fullmatch(r"([lr]?)strip=(-?[0-9]{1,4})", option):
        parts, count = ref.split("/"), int(found[2])
        return "/".join(parts[: -count or None] if found[1] == "r" else parts[count:])
    if option not in ("", "short"):
        raise GitError(f"unrecognized argument in a format: {option}")
    return short_name(ref) if option else ref


async def field_of(repo: Repository, ref: str, id: str, field: str) -> str:
    name, _, option = field.partition(":")
    match name:
        case "refname" | "symref":
            return _name(ref if name == "refname" else await repo.refs.target(ref) or "", option)
        case "HEAD":
            return "*" if ref == await repo.refs.target("HEAD") else " "
        case "upstream" | "push":
            return await _upstream(repo, ref.removeprefix(HEADS), option)
        case "color":
            return colour_code(option) if repo.session.coloured else ""
    kind, data = await repo.objects.read(id)
    if name.startswith("*"):
        return (
            await field_of(repo, ref, (await repo.objects.tag(id)).target, field[1:]) if kind == "tag" else ""
        )
    head, _, message = decode(data).partition("\n\n") if kind in ("commit", "tag") else ("", "", "")
    match name:
        case "objectname":
            return (
                await repo.abbreviate(id, int(option[6:]) if option[6:].isdecimal() else None)
                if option
                else id
            )
        case "objecttype" | "objectsize":
            return kind if name == "objecttype" else str(len(data))
        case "tree" | "parent" | "object" | "type" | "tag":
            return " ".join(re.findall(rf"(?m)^{name} (.*)", head))
        case "contents" if not option:
            return message
        case "subject" | "body" | "contents" if (option or name) in ("subject", "body"):
            return split_message(message)[(option or name) == "body"]
    if not (person := re.fullmatch("(author|committer|tagger|creator)(name|email|date|)", name)):
        raise GitError(f"unknown or unsupported field name: {field}")
    line = re.search(rf"(?m)^(?:{person[1].replace('creator', 'committer|tagger')}) (.*)", head)
    if not line:
        return ""
    who = Signature.parse(line[1])
    if person[2] == "date":
        return show_date(who, option or "default", repo.task.kernel.now(), repo.task.env)
    return {"name": who.name, "email": who.email if option == "trim" else f"<{who.email}>", "": line[1]}[
        person[2]
    ]


async def _upstream(repo: Repository, branch: str, option: str) -> str:
    if option == "remotename":
        return repo.config.get(f"branch.{branch}.remote")
    if not option.startswith("track"):
        return _name(upstream_of(repo, branch) or "", option)
    if not (tracking := await standing(repo, branch)):
        return ""
    if option == "trackshort":
        return "" if tracking.gone else "<" * bool(tracking.behind) + ">" * bool(tracking.ahead) or "="
    return str(tracking) if "nobracket" in option or not str(tracking) else f"[{tracking}]"
