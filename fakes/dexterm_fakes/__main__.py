"""The console script. Imports are most of start-up, so they wait until Ctrl-C can be caught."""

import sys


def main() -> None:
    try:
        from dexterm_fakes import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
