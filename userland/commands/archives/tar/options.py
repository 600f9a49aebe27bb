"""The options of tar, with its old style and its operands whose place among the options matters."""

from functools import cache

from userland.options import Option, Parser, UsageError

ACTIONS = ("create", "extract", "list", "append", "update", "diff", "delete")
OPTIONS = (
    Option("-c, --create", "make an archive"),
    Option("-x, --extract, --get", "take files out of an archive"),
    Option("-t, --list", "list an archive"),
    Option("-r, --append", "add files to the end of an archive"),
    Option("-u, --update", "add files that are newer than their copies in an archive"),
    Option("-d, --diff, --compare", "compare an archive with the files"),
    Option("--delete", "remove members from an archive"),
    Option("-f, --file=ARCHIVE", "use ARCHIVE, not standard input or output"),
    Option("-C, --directory=DIR", "take the names that follow from DIR"),
    Option("-v, --verbose", "list files; twice for more"),
    Option("-z, --gzip, --gunzip, --ungzip", "compress with gzip"),
    Option("-j, --bzip2", "compress with bzip2"),
    Option("-J, --xz", "compress with xz"),
    Option("--zstd", "compress with zstd"),
    Option("-a, --auto-compress", "compress as the archive's suffix says"),
    Option("-I, --use-compress-program=COMMAND", "compress with COMMAND, which must accept -d"),
    Option("--add-file=FILE", "the same as an operand"),
    Option("-T, --files-from=FILE", "read names from FILE"),
    Option("--null", "those names end with NUL"),
    Option("--verbatim-files-from", "take those names as they are (the default)"),
    Option("--exclude=PATTERN", "leave out files that match"),
    Option("-X, --exclude-from=FILE", "leave out files that match a pattern in FILE"),
    Option("--exclude-backups", "leave out editors' backups"),
    Option("--exclude-vcs", "leave out the files of version control systems"),
    Option("--wildcards", "names are patterns (the default for exclusions)"),
    Option("--no-wildcards", "names are plain text"),
    Option("--anchored", "patterns match from the start of a name"),
    Option("--no-anchored", "patterns match after any / (the default for exclusions)"),
    Option("--ignore-case", "patterns ignore case"),
    Option("--no-ignore-case", "patterns heed case (the default)"),
    Option("--wildcards-match-slash", "* matches / (the default)"),
    Option("--no-wildcards-match-slash", "* does not match /"),
    Option("--recursion", "take the contents of directories (the default)"),
    Option("--no-recursion", "take only directories themselves"),
    Option("--one-file-system", "stay on one file system"),
    Option("--newer-mtime=DATE", "pack only files modified after DATE"),
    Option("-h, --dereference", "pack what symbolic links point at"),
    Option("--hard-dereference", "pack each name of a file as a copy"),
    Option("-P, --absolute-names", "keep a leading / or ../ in names"),
    Option("--ignore-failed-read", "only warn of files that cannot be read"),
    Option("--remove-files", "remove files once the archive is complete"),
    Option("--owner=NAME", "record this owner"),
    Option("--group=NAME", "record this group"),
    Option("--numeric-owner", "record and show numbers for owners and groups"),
    Option("--mode=CHANGES", "change the recorded modes, as chmod does"),
    Option("--mtime=DATE", "record this time"),
    Option("--clamp-mtime", "only for files that are newer"),
    Option("--sort=ORDER", "accepted: directories are always packed in name order"),
    Option("-H, --format=FORMAT", "gnu (the default), ustar or pax"),
    Option("--posix", "the same as --format=pax"),
    Option("-b, --blocking-factor=BLOCKS", "pad the archive to a multiple of BLOCKS * 512 bytes"),
    Option("-i, --ignore-zeros", "read on past the end of an archive, into the next"),
    Option("--strip-components=COUNT", "take COUNT directories off the start of names"),
    Option("--transform=EXPRESSION, --xform=EXPRESSION", "change names with sed's s command"),
    Option("--show-transformed-names", "list names as they are after those changes"),
    Option("--one-top-level[=DIR]", "extract into DIR, or a directory named after the archive"),
    Option("-O, --to-stdout", "extract to standard output"),
    Option("-k, --keep-old-files", "fail on files that exist"),
    Option("--skip-old-files", "skip files that exist"),
    Option("--keep-newer-files", "skip files that exist and are not older"),
    Option("--overwrite", "replace files that exist (the default)"),
    Option("--no-overwrite-dir", "leave the modes and times of existing directories"),
    Option("-m, --touch", "do not restore times"),
    Option("-p, --preserve-permissions, --same-permissions", "restore modes exactly"),
    Option("--no-same-permissions", "apply the umask to modes (the default)"),
    Option("-o, --no-same-owner", "make files your own (the default)"),
    Option("--no-xattrs, --no-acls, --no-selinux", "leave out extended attributes (the default)"),
    Option("--force-local", "an archive's name is never remote (the default)"),
    Option("--full-time", "list times with seconds"),
    Option("--utc", "list times in UTC"),
    Option("--totals", "say how many bytes were written"),
    Option("--warning=KEYWORD", "accepted: it does not change which warnings are printed"),
)


@cache
def _parser() -> Parser:
    return Parser(OPTIONS)


def _wants_value(word: str) -> bool:
    try:
        _parser().parse([word])
    except UsageError as failure:
        return "requires an argument" in str(failure)
    return False


def in_order(words: list[str]) -> list[str]:
    """Spell out a first word such as `czf`, and turn operands into `--add-file` so that they keep their places."""
    rest, spelt = words[::-1], []
    for letter in rest.pop() if words and not words[0].startswith("-") else "":
        spelt.append("-" + letter)
        if _wants_value("-" + letter):
            if not rest:
                raise UsageError(f"Old option '{letter}' requires an argument.")
            spelt.append(rest.pop())
    while rest and (word := rest.pop()) != "--":
        is_option = word.startswith("-") and word != "-"
        spelt.append(word if is_option else f"--add-file={word}")
        if is_option and rest and _wants_value(word):
            spelt.append(rest.pop())
    return spelt + [f"--add-file={word}" for word in reversed(rest)]
