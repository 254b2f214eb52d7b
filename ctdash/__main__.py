"""`python -m ctdash`."""

import sys

from ctdash.cli import main

if __name__ == "__main__":
    sys.exit(main())
