"""`python -m wbmind`."""

from wbmind.cli import main

if __name__ == "__main__":
    main()
