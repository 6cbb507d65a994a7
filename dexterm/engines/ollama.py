"""A local model, asked in the way that it answers fastest. docs/local-models.md says why."""

import asyncio
import json
import re
from contextlib import aclosing, suppress
from typing import Self

from dexterm.core.decision import MARK, MAX_DECISION_CHARS, grammar
from dexterm.core.events import Phase
from dexterm.core.prompts import Briefing
from dexterm.core.strict_json import read_json
from dexterm.engines.ollama_host import Json, LocalModel, OllamaHost
from dexterm.engines.session import MAX_REPLY_CHARS, EngineError, RawReply, Session

KEEP_ALIVE = "30m"
REPLY_TOKENS = 96
THINKING_TOKENS = 2_048
COMMENT_CHARS = 120

_AS_JSON = 'Answer with one JSON object: "decision" first, then a "comment" of a few words.'
_OPENING = re.compile(r'\s*\{\s*"decision"\s*:\s*(?=\{)')
_DECODER = json.JSONDecoder()


def must_think(model: LocalModel, version: tuple[int, ...]) -> bool:
    """Before 0.31.2, turning thinking off also drops the schema on a model with a built-in parser."""
    return "thinking" in model.capabilities and model.parser not in ("", "gemma4") and version < (0, 31, 2)


def _closed_decision(content: str) -> str | None:
    """The decision line, as soon as the object that opens the reply has closed."""
    content = content[: 2 * MAX_DECISION_CHARS]  # it is read again at every closing brace
    if opening := _OPENING.match(content):
        with suppress(ValueError, RecursionError):
            _, end = _DECODER.raw_decode(content, opening.end())
            return f"{MARK} " + re.sub(r"[\r\n]", " ", content[opening.end() : end])
    return None


def _fields(content: str) -> Json:
    with suppress(ValueError, RecursionError):
        if isinstance(whole := read_json(content), dict):
            return whole
    return {}


def _without_opening(content: str) -> str:
    """A whole reply from a server that ignored the schema. Its prose must not pass for a decision line."""
    if isinstance(decision := _fields(content).get("decision"), dict):
        return f"{MARK} {json.dumps(decision)}"
    return f"(no decision) {' '.join(content.split())}" if content.strip() else ""


class OllamaSession(Session):
    agent = "ollama"

    def __init__(self, briefing: Briefing, model: str, url: str, ctx: int | None = None) -> None:
        super().__init__(briefing, model)
        self._name, self._url, self._ctx = model, url, ctx
        self._think = False
        self._commenting: set[asyncio.Task[str]] = set()
        self._prefix = [{"role": "system", "content": f"{briefing.rules}\n\n{_AS_JSON}"}]
        for card, decision, comment in briefing.examples:
            # Without spaces, which the model would copy and pay a token for.
            answer = json.dumps({"decision": decision, "comment": comment}, separators=(",", ":"))
            self._prefix += [{"role": "user", "content": card}, {"role": "assistant", "content": answer}]
        comment_schema = {"type": "string", "maxLength": COMMENT_CHARS}
        self._formats = {
            phase: {
                "type": "object",
                "properties": {"decision": grammar(phase), "comment": comment_schema},
                "required": ["decision", "comment"],
                "additionalProperties": False,
            }
            for phase in ("candidate", "position")
        }

    async def __aenter__(self) -> Self:
        self._host = OllamaHost(self._url)
        try:
            model = await self._host.model(self._name)
            self._think = "thinking" in model.capabilities and must_think(model, await self._host.version())
        except BaseException:
            await self._host.__aexit__()
            raise
        self._ctx = model.ctx(self._ctx)
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self._stop_comments()
        await self._host.__aexit__()

    def _request(self, card: str, tokens: int) -> Json:
        return {
            "model": self._name,
            "messages": [*self._prefix, {"role": "user", "content": card}],
            "stream": True,
            "think": self._think,
            "truncate": False,
            "keep_alive": KEEP_ALIVE,
            "options": {"num_ctx": self._ctx, "num_predict": tokens, "temperature": 0},
        }

    async def warm(self) -> None:
        """Load the model, and leave the briefing in its cache."""
        card = self.briefing.examples[0].card if self.briefing.examples else "."
        async for _ in self._host.chat(self._request(card, tokens=1)):
            pass

    async def ask(self, phase: Phase, card: str) -> RawReply:
        await self._stop_comments()
        tokens = REPLY_TOKENS + THINKING_TOKENS * self._think
        decided: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        body = self._request(card, tokens) | {"format": self._formats[phase]}
        talking = asyncio.create_task(self._talk(body, decided))
        try:
            await asyncio.wait([talking, decided], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            talking.cancel()
            await asyncio.gather(talking, return_exceptions=True)
            raise
        if not decided.done():
            return RawReply(_without_opening(talking.result()), cost_usd=0.0)
        self._commenting.add(talking)
        return RawReply(decided.result(), cost_usd=0.0, comment=talking)

    async def _talk(self, body: Json, decided: asyncio.Future[str]) -> str:
        """Stream one reply. Gives the comment if a decision came first, and otherwise all that was said."""
        content = ""
        try:
            async with aclosing(self._host.chat(body)) as chunks:
                async for chunk in chunks:
                    piece = (chunk.get("message") or {}).get("content") or ""
                    content += piece
                    if len(content) > MAX_REPLY_CHARS:
                        raise EngineError(f"The reply is over {MAX_REPLY_CHARS:,} characters.")
                    if "}" in piece and not decided.done() and (line := _closed_decision(content)):
                        decided.set_result(line)
                    if chunk.get("done_reason") == "length":
                        raise EngineError("The model used up its token budget before it decided.")
        except EngineError as error:
            if decided.done():
                return ""
            error.cost_usd = 0.0
            raise
        if not decided.done():
            return content
        return comment if isinstance(comment := _fields(content).get("comment"), str) else ""

    async def _stop_comments(self) -> None:
        tasks, self._commenting = self._commenting, set()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
