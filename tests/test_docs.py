"""The docs stay true to the product. To rewrite the CLI reference:  python -m tests.test_docs"""

import io
import re
from pathlib import Path

import pytest
from rich.console import Console

from dexterm.cli.main import COMMANDS, build

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "docs/cli.md"
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "tapes/README.md"]
OPENING = """\
# CLI reference

Made from `--help` by `python -m tests.test_docs`. Exit codes: 0 done; 1 a failure, a refusal or a difference
found; 2 a wrong call; 130 interrupted. State lives in `~/.dexterm`, or in `DEXTERM_HOME`.
`dexterm --install-completion` sets up completion for bash, zsh or fish.
"""


def reference():
    app, sections = build(), [OPENING]
    for words in ["", *(words for words, _, _ in COMMANDS), "mcp install"]:
        screen = Console(file=io.StringIO(), width=110)
        app.help_print(words.split(), console=screen)
        rows = [row.strip("│").rstrip() for row in screen.file.getvalue().splitlines() if row[:1] != "╰"]
        text = re.sub(r"╭─ (\w+) ─+╮", r"\1:", "\n".join(rows)).strip()
        sections.append(f"## {f'dexterm {words}'.strip()}\n\n```\n{text}\n```\n")
    return "\n".join(sections)


def test_the_cli_reference_is_current():
    assert REFERENCE.read_text() == reference(), "Run:  python -m tests.test_docs"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_named_test_file_exists(page):
    text = page.read_text()
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"
    assert [name for name in re.findall(r"`(tests/[\w/.]+)`", text) if not (ROOT / name).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


if __name__ == "__main__":
    REFERENCE.write_text(reference())
