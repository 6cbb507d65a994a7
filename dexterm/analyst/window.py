"""Fitting a prompt into a local model's context window, since a server would drop the question first."""

from collections.abc import Sequence

from dexterm.analyst.prompt import Prompt
from dexterm.analyst.tool import Json
from dexterm.analyst.toolbox import CUT, cut
from dexterm.engines.engine import messages
from dexterm.engines.local import estimate_tokens, prompt_tokens


def fitted(prompt: Prompt, rounds: list[Json], tools: Sequence[Json], room_tokens: int) -> list[Json]:
    """The messages to send beside `tools`. Old exchanges go first, then this turn's results, oldest first."""
    rounds = list(rounds)
    opening = messages(prompt.rules, prompt.message())
    excess, dropped = prompt_tokens(opening + rounds, tools) - room_tokens, 0
    while excess > 0 and dropped < len(prompt.earlier):
        excess -= estimate_tokens(prompt.earlier[dropped])
        dropped += 1
    opening[1]["content"] = prompt.message(dropped)
    for place, message in enumerate(rounds):
        while excess > 0 and message["role"] == "tool" and len(text := message["content"]) > len(CUT):
            message = rounds[place] = message | {"content": cut(text, len(text) - 1)}
            excess -= estimate_tokens(text) - estimate_tokens(message["content"])
    return opening + rounds
