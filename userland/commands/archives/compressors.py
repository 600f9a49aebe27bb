"""gzip, bzip2, xz and zstd, each also under the names that decompress and that print."""

from collections.abc import Sequence

from kernel.task import Task
from userland.command import Command, CommandProgram
from userland.commands.archives.compression import Job, Manner
from userland.commands.archives.formats import BZIP2, GZIP, XZ, ZSTD
from userland.options import Arguments, Option, UsageError
from userland.report import Report

_COMMON = (
    Option("-c, --stdout, --to-stdout", "write to standard output, and keep the input files"),
    Option("-d, --decompress, --uncompress", "decompress"),
    Option("-f, --force", "overwrite files, and take links and terminals"),
    Option("-k, --keep", "keep the input files"),
    Option("-q, --quiet", "print no warnings"),
    Option("-t, --test", "check compressed files"),
    Option("-v, --verbose", "say what is done"),
    Option("--fast", "compress fastest"),
    Option("--best", "compress best"),
)
_COMPRESS = Option("-z, --compress", "compress")
_RECURSIVE = Option("-r, --recursive", "work on the files in directories")
_SUFFIX = Option("-S, --suffix=SUFFIX", "use SUFFIX for compressed files")
_THREADS = Option("-T, --threads=COUNT", "accepted: there is one processor")
_WORDING = "Most messages have the wording of gzip's."


def _family(
    names: str, manner: Manner, levels: range, options: Sequence[Option], differences: Sequence[str]
) -> list[CommandProgram]:
    """The command that compresses, the one that decompresses, and the one that prints."""
    format = manner.format
    suffix = next(iter(format.suffixes))

    async def main(task: Task, args: Arguments) -> int:
        chosen = args.last_of("level", "fast", "best")
        text = args.get("level", str(format.usual_level))
        level = levels[0] if chosen == "fast" else levels[-1] if chosen == "best" else int(text[:3])
        if level not in levels:
            raise UsageError(f"the level must be from {levels[0]} to {levels[-1]}")
        async with Report(task, format.name) as report:
            await Job(report, args, manner, level).run()
        return report.status

    def declare(name: str, summary: str, implied: list[str]) -> CommandProgram:
        return Command(
            name,
            summary,
            options=[*_COMMON, *options],
            notes=f"-{levels[0]} to -{levels[-1]} set the level of compression. With no FILE, read standard input.",
            differences=() if implied else differences,
            digits="level",
            prepare=lambda words: implied + words,
        )(main)

    pack, unpack, show = names.split()
    return [
        declare(pack, f"Compress files to {suffix} files.", []),
        declare(unpack, f"Decompress {suffix} files.", ["-d"]),
        declare(show, f"Print the contents of {suffix} files.", ["-dcf" if format is ZSTD else "-dc"]),
    ]


gzip, gunzip, zcat = _family(
    "gzip gunzip zcat",
    Manner(
        GZIP,
        2,
        2,
        1,
        "not in gzip format",
        "unexpected end of file",
        "invalid compressed data--format violated",
    ),
    range(1, 10),
    [
        Option("-l, --list", "show the sizes of compressed files"),
        Option("-n, --no-name", "do not record or restore the original name and time"),
        Option("-N, --name", "record and restore the original name and time"),
        _RECURSIVE,
        _SUFFIX,
    ],
    ["It compresses with zlib, so the bytes may differ from GNU's. It does not read `.Z` or `.zip` files."],
)
bzip2, bunzip2, bzcat = _family(
    "bzip2 bunzip2 bzcat",
    Manner(BZIP2, 1, 1, 2, "not a bzip2 file", "compressed file ends unexpectedly", "data integrity error"),
    range(1, 10),
    [_COMPRESS],
    [_WORDING],
)
xz, unxz, xzcat = _family(
    "xz unxz xzcat",
    Manner(
        XZ, 2, 1, 1, "File format not recognized", "Unexpected end of input", "Compressed data is corrupt"
    ),
    range(10),
    [_COMPRESS, _SUFFIX, _THREADS, Option("-e, --extreme", "accepted: the level alone sets the effort")],
    [_WORDING, "Levels 7 to 9 use the dictionary of level 6, and `--list` is not supported."],
)
zstd, unzstd, zstdcat = _family(
    "zstd unzstd zstdcat",
    Manner(ZSTD, 1, 1, 1, "unsupported format", "premature end", "corrupted data"),
    range(1, 20),
    [
        _COMPRESS,
        Option("-o FILE", "write to FILE"),
        Option("--rm", "remove the input files, which are kept by default"),
        Option("--no-progress", "show no progress (the default)"),
        _RECURSIVE,
        _THREADS,
    ],
    [
        _WORDING,
        "It prints sizes only with `-v`. Dictionaries, `--list` and levels above 19 are not supported.",
    ],
)
