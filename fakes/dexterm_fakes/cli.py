"""`dexterm-fakes`: serve a fake, record a real server, or read a cassette."""

import sys

import click

from dexterm_fakes.market.command import serve as market
from dexterm_fakes.ollama.commands import cassette, ollama, record

app = click.Group(
    "dexterm-fakes",
    [ollama, record, cassette, market],
    help="Fake servers for tests. Each prints its URL as the first line, and runs until interrupted.",
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 110},
)


def main() -> None:
    try:
        app(sys.argv[1:] or ["--help"], prog_name=app.name)
    except (ValueError, OSError, AssertionError) as error:
        sys.exit(f"✗ {error}")
