"""The pipelines that `dexterm pipeline new` writes. They differ only in who writes the code."""

from importlib.resources import files
from typing import Literal

Flavour = Literal["local", "mixed"]

_FLAVOURS: dict[Flavour, tuple[str, str]] = {
    "local": ("aider", "Every model runs on your Ollama."),
    "mixed": ("claude", "Claude Code writes the code; triage and review run on your Ollama."),
}


def example(flavour: Flavour) -> str:
    coder, about = _FLAVOURS[flavour]
    text = files("dexterm.pipeline").joinpath("example.toml").read_text(encoding="utf-8")
    return text.replace("@NAME@", flavour).replace("@CODER@", coder).replace("@ABOUT@", about)
