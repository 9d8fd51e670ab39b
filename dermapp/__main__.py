import sys

from dermapp.cli import main

if __name__ == "__main__":
    sys.exit(main())
