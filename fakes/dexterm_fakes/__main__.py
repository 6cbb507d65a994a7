"""The console script. Imports are most of start-up, so they wait until Ctrl-C can be caught."""

import sys


def main() -> None:
    try:
        from dexterm_fakes import cli

        cli.main()
    except (KeyboardInterrupt, RuntimeError) as error:
        # Python 3.11 wraps a Ctrl-C that comes while a class is being made.
        if not isinstance(error, KeyboardInterrupt) and not isinstance(error.__cause__, KeyboardInterrupt):
            raise
        sys.exit(130)


if __name__ == "__main__":
    main()
