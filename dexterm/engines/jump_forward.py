"""Jump-forward decoding: code writes what the schema fixes, and the model writes only the values.

A slow server reads a token several times as fast as it writes one. At temperature 0, a decision that is
valid without the server's grammar is the one that the grammar would have given. Any other is never used.
"""

import asyncio
import json
from collections.abc import AsyncGenerator
from dataclasses import replace
from functools import cache

from dexterm.core.decision import grammar
from dexterm.core.events import Phase
from dexterm.engines.engine import Done, ModelRequest, Said
from dexterm.engines.local import Frame, LocalEngine
from dexterm.engines.local_reply import MAX_COMMENT_CHARS

# A request that is given up holds the server for a few tokens, so a waiting ask gets in before the comment.
COMMENT_PAUSE_S = 0.05
_OPENING = '{"decision":{"action":"'
_NUMBER_TOKENS = 16  # with its key


@cache
def _fixed_texts(phase: Phase) -> dict[str, str]:
    """For each action, all that must follow the opening, up to the model's next choice."""
    texts: dict[str, str] = {}
    for choice in grammar(phase)["anyOf"]:
        action, *others = choice["properties"]
        after = '"}'
        if others:
            after = f'","{others[0]}":' if others[0] in choice["required"] else ""
        words = choice["properties"][action]
        texts |= {word: word + after for word in words.get("enum") or [words["const"]]}
    return texts


async def jump_forward(
    engine: LocalEngine, frame: Frame, request: ModelRequest, phase: Phase
) -> AsyncGenerator[Said]:
    """The decision and then the comment, or nothing if the model begins no action of this phase."""
    prompt = frame.before + request.messages[-1]["content"] + frame.after

    async def go_on(written: str, how: ModelRequest) -> Done:
        done, _ = await engine.complete(replace(how, raw=prompt + written))
        return done

    first = await go_on(_OPENING, ModelRequest((), max_tokens=1, top_logprobs=request.top_logprobs))
    meant = [text for word, text in _fixed_texts(phase).items() if word.startswith(first.text)]
    if len(meant) != 1:
        return
    written = _OPENING + meant[0]
    if not written.endswith("}"):
        number = await go_on(written, ModelRequest((), max_tokens=_NUMBER_TOKENS, stop="}"))
        if number.out_of_tokens:
            return
        written += number.text + "}"
    yield Said(written, first.odds)

    await asyncio.sleep(COMMENT_PAUSE_S)
    # The quote is written too: a model knows `":"` as one token, and talks nonsense after half of it.
    comment = await go_on(written + ',"comment":"', ModelRequest((), max_tokens=request.max_tokens, stop='"'))
    yield Said(f',"comment":{json.dumps(comment.text[:MAX_COMMENT_CHARS])}}}')
