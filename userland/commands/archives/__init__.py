"""Commands that compress files and pack them into archives."""

COMMANDS = {
    "bunzip2": "compressors:bunzip2",
    "bzcat": "compressors:bzcat",
    "bzip2": "compressors:bzip2",
    "gunzip": "compressors:gunzip",
    "gzip": "compressors:gzip",
    "tar": "tar.command:tar",
    "unxz": "compressors:unxz",
    "unzip": "unzip:unzip",
    "unzstd": "compressors:unzstd",
    "xz": "compressors:xz",
    "xzcat": "compressors:xzcat",
    "zcat": "compressors:zcat",
    "zip": "zip:zip_files",
    "zstd": "compressors:zstd",
    "zstdcat": "compressors:zstdcat",
}
