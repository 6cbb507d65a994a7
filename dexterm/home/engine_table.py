"""The table of engines. It only names their classes, so that settings and `--help` need import none."""

from typing import TYPE_CHECKING, Literal

HOSTED = {"claude": "dexterm.engines.claude:Claude", "codex": "dexterm.engines.codex:Codex"}
LOCAL = {"ollama": "dexterm.engines.ollama:Ollama", "openai": "dexterm.engines.openai:OpenAICompatible"}
ENGINES = HOSTED | LOCAL  # `auto` is the first that is installed
AUTO, RULES = "auto", "rules"

if TYPE_CHECKING:
    EngineName = str
    EngineSetting = str
    RunEngine = str
else:  # settings, the command line and the socket check names against these
    EngineName = Literal[*ENGINES]
    EngineSetting = Literal[AUTO, *ENGINES]
    RunEngine = Literal[*ENGINES, RULES]
