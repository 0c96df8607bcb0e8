"""``python -m shatterproof``."""

import sys

from shatterproof.cli.app import main

if __name__ == "__main__":
    sys.exit(main())
