"""git am: commits from the mail that git format-patch writes."""

import re
from email import message_from_bytes
from email.header import decode_header, make_header
from email.utils import parseaddr

from kernel.text import decode
from userland.git import committing
from userland.git.commands.apply import apply_patches, parse_apply_options
from userland.git.dates import read_date
from userland.git.errors import GitError, Refusal
from userland.git.objects import Signature
from userland.git.repository import Repository
from userland.git.subcommand import Args, Subcommand
from userland.git.trees import write_tree

_OPTIONS = """
    -s, --signoff  add a Signed-off-by line
    -k, --keep  keep [PATCH] and the like in subjects
    -q, --quiet  do not name each patch
"""
_SEPARATOR = re.compile(rb"(?m)^From \S+ +\w{3} \w{3} +[0-9]+ [0-9:]{8} [0-9]{4}\r?\n")


@Subcommand("am", "[OPTION]... [MAILBOX]...", _OPTIONS)
async def am(repo: Repository, args: Args) -> int:
    boxes = [await repo.session.read(name) for name in args.operands or ["-"]]
    if (await repo.index()).staged() != await repo.files_of(await repo.head()):
        raise GitError("Dirty index: cannot apply patches")
    await repo.task.fs.chdir(repo.work.top or "/")
    repo.prefix = ""
    for number, mail in enumerate(
        (mail for box in boxes for mail in _SEPARATOR.split(box) if mail.strip()), 1
    ):
        author, message, patch = _read_mail(repo, mail, "keep" in args)
        title = message.partition("\n")[0]
        if "quiet" not in args:
            repo.session.print(f"Applying: {title}")
        if "signoff" in args:
            message = committing.with_trailer(message, f"Signed-off-by: {repo.signature().person}")
        try:
            await apply_patches(repo, parse_apply_options(["--index"]), [patch])
        except GitError as failure:
            advice = "Those before it are committed. Try it with 'git apply --3way'."
            raise Refusal(f"{failure}\nPatch failed at {number:04} {title}\n{advice}", 128) from None
        head, tree = await repo.head(), await write_tree(repo.objects, (await repo.index()).staged())
        id = await committing.write_commit(repo, tree, filter(None, [head]), message, author)
        await committing.advance_head(repo, head, id, "am")
    return 0


def _read_mail(repo: Repository, data: bytes, keep: bool) -> tuple[Signature, str, bytes]:
    mail = message_from_bytes(data)
    body = mail.get_payload(decode=True)
    if not (isinstance(body, bytes) and mail["From"] and mail["Subject"]):
        raise GitError("Patch format detection failed.")
    sender, subject = (
        " ".join(str(make_header(decode_header(mail[key]))).split()) for key in ("From", "Subject")
    )
    subject = subject if keep else re.sub(r"(?i)\A(?:\[[^]]*\]|re:|\s)*", "", subject)
    when = read_date(mail.get("Date", "now"), repo.task.kernel.now(), repo.task.env)
    cut = re.search(rb"(?m)^(?:---\s*$|diff -)|\Z", body)
    text, patch = body[: cut.start() if cut else 0], body[cut.start() if cut else 0 :]
    return (
        Signature(*parseaddr(sender), *when),
        committing.clean_message(f"{subject}\n\n{decode(text)}"),
        patch,
    )
