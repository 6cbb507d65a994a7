"""Writing the small programs that a step is given."""

from importlib.resources import files
from pathlib import Path


def install(resource: str, path: Path, **values: str) -> None:
    text = files(__package__).joinpath(resource).read_text(encoding="utf-8")
    for name, value in values.items():
        text = text.replace(f"@{name}@", value)
    write_program(path, text)


def write_program(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8", errors="surrogateescape")
    path.chmod(0o700)
