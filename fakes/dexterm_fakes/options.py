"""What the commands of `dexterm-fakes` share."""

from pathlib import Path

import click

FILE = click.Path(path_type=Path)
port = click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 takes a free port.")
