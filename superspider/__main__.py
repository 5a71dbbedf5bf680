import sys

from superspider.cli import main

if __name__ == "__main__":
    sys.exit(main())
