"""`python -m pip` runs Pinion's pip, for the environment that this Python belongs to."""

import os
import sys

if __name__ == "__main__":
    os.execv("/usr/bin/pip", ["pip", "--python", sys.executable, *sys.argv[1:]])
