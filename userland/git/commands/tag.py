"""git tag."""

from userland.git import committing
from userland.git.errors import GitError
from userland.git.objects import Tag, format_tag
from userland.git.ref_listing import (
    FILTERS,
    LISTING_OPTIONS,
    default_to_head,
    field_of,
    format_ref,
    select_refs,
)
from userland.git.refs import TAGS, is_valid
from userland.git.repository import Repository
from userland.git.revisions import lookup
from userland.git.subcommand import Args, Subcommand
from userland.glob import fnmatch

_OPTIONS = f"""
    -l, --list  list the tags, or those that match the patterns
    -n[LINES]  list them with the start of their messages
    -a, --annotate  make a tag object, with a message
    -m, --message=MESSAGE  its message
    -F, --file=FILE  read its message from FILE
    -f, --force  replace a tag that exists
    -d, --delete  delete tags{LISTING_OPTIONS}"""


@Subcommand("tag", "[OPTION]... [NAME [OBJECT]]", _OPTIONS, prepare=default_to_head)
async def tag(repo: Repository, args: Args) -> int:
    if "delete" in args:
        return max([await _delete(repo, name) for name in args.operands], default=0)
    if args.last_of("list", "n", *FILTERS) or not (
        args.operands or args.last_of("annotate", "message", "file")
    ):
        return await _list(repo, args)
    name, target = [*args.expect(1, 2), "HEAD"][:2]
    if not (id := await lookup(repo, target, "object")):
        raise GitError(f"Failed to resolve '{target}' as a valid ref.")
    if name.startswith("-") or not is_valid(TAGS + name):
        raise GitError(f"'{name}' is not a valid tag name.")
    if (old := await repo.refs.get(TAGS + name)) and "force" not in args:
        raise GitError(f"tag '{name}' already exists")
    message = await committing.message_from(repo, args.all("message"), args.get("file"))
    if message is None and "annotate" in args:
        await repo.directory.write(
            "TAG_EDITMSG", "\n" + committing.commented(f"Write a message for the tag {name}.")
        )
        await committing.edit_file(repo, f"{repo.directory.path}/TAG_EDITMSG")
        if not committing.clean_message(message := await repo.directory.text("TAG_EDITMSG"), comments=True):
            raise GitError("no tag message?")
    if message is not None:
        kind, text = (await repo.objects.read(id))[0], committing.clean_message(message, comments=True)
        id = await repo.objects.write("tag", format_tag(Tag(id, kind, name, repo.signature(), text)))
    await repo.refs.set(TAGS + name, id)
    if old and old != id:
        repo.session.print(f"Updated tag '{name}' (was {await repo.abbreviate(old)})")
    return 0


async def _delete(repo: Repository, name: str) -> int:
    if not (id := await repo.refs.get(TAGS + name)):
        await repo.session.warn(f"error: tag '{name}' not found.")
        return 1
    await repo.refs.delete(TAGS + name)
    repo.session.print(f"Deleted tag '{name}' (was {await repo.abbreviate(id)})")
    return 0


async def _list(repo: Repository, args: Args) -> int:
    def wanted(ref: str) -> bool:
        return any(fnmatch(ref.removeprefix(TAGS), pattern) for pattern in args.operands or ["*"])

    await repo.session.start_pager(repo.config, "tag")
    for ref, id in (
        await select_refs(repo, args, await repo.refs.all(TAGS), wanted, repo.config.get("tag.sort"))
    ).items():
        line = await format_ref(repo, args.get("format", "%(refname:strip=2)"), ref, id)
        if count := args.number("n", int("n" in args)):
            line = f"{line:15} " + "\n    ".join(
                (await field_of(repo, ref, id, "contents")).splitlines()[:count]
            )
        repo.session.print(line)
    return 0
