"""Where Pinion's files are, in a checkout and in an installed wheel."""

from pathlib import Path

# A wheel has one top-level name, so it carries the other folders and the built site in here.
_BUNDLED = Path(__file__).resolve().parent / "_bundled"

INSTALLED = _BUNDLED.is_dir()
ROOT = _BUNDLED if INSTALLED else _BUNDLED.parent.parent
BUILT_SITE = _BUNDLED / "site"
