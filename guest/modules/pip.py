"""`python -m pip` runs Pinion's pip, for the environment that this Python belongs to."""

import os
import sys

if __name__ == "__main__":
    os.environ.pop("VIRTUAL_ENV", None)
    if sys.prefix != sys.base_prefix:
        os.environ["VIRTUAL_ENV"] = sys.prefix
    os.execv("/usr/bin/pip", ["pip", *sys.argv[1:]])
