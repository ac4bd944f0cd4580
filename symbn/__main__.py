"""`python -m symbn`."""

import sys

from symbn.shells.cli import main

if __name__ == "__main__":
    sys.exit(main())
