"""The conversation on a local model: dexterm's own tool loop."""

from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace

from dexterm.analyst import verdict
from dexterm.analyst.prompt import Prompt, findings, inert, recalled
from dexterm.analyst.toolbox import CUT, cut, offered
from dexterm.analyst.turn import ASK_AGAIN, MAX_REFUSALS, EngineChat, Turn
from dexterm.engines.engine import Done, EngineError, Json, ModelRequest, Said, ToolCall, messages
from dexterm.engines.local import LocalEngine, estimate_tokens, prompt_tokens
from dexterm.home.ai import Profile

REPLY_TOKENS = 768


def definitions(profile: Profile | None) -> list[Json]:
    return [
        {
            "type": "function",
            "function": {"name": name, "description": tool.description(), "parameters": tool.parameters()},
        }
        for name, tool in offered(profile).items()
    ]


async def _call(turn: Turn, name: str, arguments: object) -> str:
    """An agent works through the MCP server, as the CLIs do. The analyst is spared importing it."""
    if turn.question.role != "agent" or not isinstance(arguments, dict):
        return (await turn.call(name, arguments)).text
    from mcp import Client

    from dexterm.analyst.server import mcp_server

    async with Client(mcp_server(turn)) as client:
        result = await client.call_tool(name, arguments)
    return "".join(block.text for block in result.content if block.type == "text")


def _is_stuck(turn: Turn) -> bool:
    """A repeat, or a call past the bound. An agent, which may have more to do, gets another try."""
    call, result = turn.calls[-1]
    out_of_tries = turn.question.role == "analyst" or turn.refusals == MAX_REFUSALS - 1
    return result.status == "refused" and call.tool.raw in turn.tools and out_of_tries


class LocalChat(EngineChat):
    engine: LocalEngine

    async def warm(self, prompt: Prompt, profile: Profile | None) -> None:
        if not self.billed:
            await self.engine.warm(self._request(prompt, [], definitions(profile)))

    async def answer(self, prompt: Prompt, turn: Turn) -> str:
        turn.bill.cost_usd = None if self.billed else 0.0
        wants_verdict = turn.question.wants_verdict
        text = "" if wants_verdict and not turn.tools else await self._loop(prompt, turn)
        if not wants_verdict or verdict.split(text)[1]:
            return text
        # A schema blocks tool calls, so it comes in a request of its own.
        said = f"\n\n{recalled(text)}" if text else ""
        closing = self._closing(prompt, turn, f"{said}\n\nNow give only the verdict's JSON object.")
        content, _ = await self._generate(self._request(closing, [], schema=verdict.SCHEMA), turn)
        return f"{text}\n{verdict.MARK} {' '.join(content.split())}".lstrip()

    async def _loop(self, prompt: Prompt, turn: Turn) -> str:
        tools, silences = definitions(turn.question.profile), 0
        rounds: list[Json] = []
        while True:
            text, calls = await self._generate(self._request(prompt, rounds, tools), turn)
            if text.strip() and not calls:
                return text
            if calls:
                had_results = bool(turn.calls)
                rounds += await self._run(calls, turn)
                if had_results and _is_stuck(turn):
                    turn.notice("The model keeps calling tools, so it now answers without them.")
                    prompt, rounds, tools = self._closing(prompt, turn, "\n\nAnswer now."), [], []
            elif (silences := silences + 1) < MAX_REFUSALS:
                # Ollama's generic parser swallows a call to a tool that was not offered.
                hint = f" The only tools are: {', '.join(turn.tools)}." if tools else ""
                rounds.append({"role": "user", "content": f"That was empty.{hint} Try again."})
            else:
                raise EngineError(
                    f"The turn stopped: {MAX_REFUSALS} replies were empty, as a refused tool call is.",
                    ASK_AGAIN,
                )

    async def _run(self, calls: list[ToolCall], turn: Turn) -> list[Json]:
        """The round's messages. Of the model's own words only the arguments that passed go back to it."""
        echoed, results = [], []
        for place, each in enumerate(calls, len(turn.calls)):
            text = await _call(turn, each.name, each.arguments)
            turn.check()
            asked, result = turn.calls[-1]
            name = asked.tool.raw if asked.tool.raw in turn.tools else "unknown"
            arguments = _inert(asked.arguments or {}) if result.status in ("ok", "error") else {}
            echoed.append({"id": f"call_{place}", "function": {"name": name, "arguments": arguments}})
            results.append(
                {"role": "tool", "content": text, "tool_name": name, "tool_call_id": f"call_{place}"}
            )
        return [{"role": "assistant", "content": "", "tool_calls": echoed}, *results]

    def _closing(self, prompt: Prompt, turn: Turn, words: str) -> Prompt:
        """The prompt with this turn's results as plain text, for a request that offers no tools."""
        # Errors too, or the model could report an order that was refused as done.
        earlier = (*prompt.earlier, *findings(turn.calls, ("ok", "error")))
        return replace(prompt, earlier=earlier, question=prompt.question + words)

    def _request(
        self, prompt: Prompt, rounds: list[Json], tools: Sequence[Json] = (), schema: Json | None = None
    ) -> ModelRequest:
        ctx = self.engine.ctx
        tokens = min(self.engine.reply_tokens(REPLY_TOKENS), ctx // 4)
        return ModelRequest(_fitted(prompt, rounds, tools, ctx - tokens), tools, schema, tokens)

    async def _generate(self, request: ModelRequest, turn: Turn) -> tuple[str, list[ToolCall]]:
        text, calls = "", []
        async with aclosing(self.engine.stream(request)) as pieces:
            async for piece in pieces:
                match piece:
                    case Said() if not request.schema:
                        turn.say(piece.text)
                    case ToolCall():
                        calls.append(piece)
                    case Done(out_of_tokens=True) if not (calls or piece.text.strip()):
                        # It all went on thinking, or on half a call.
                        raise EngineError("The model used up its token budget before it answered.", ASK_AGAIN)
                    case Done():
                        text = piece.text
                        if piece.out_of_tokens:
                            turn.notice("The answer was cut short: the model used up its token budget.")
        return text, calls


def _fitted(prompt: Prompt, rounds: list[Json], tools: Sequence[Json], room_tokens: int) -> list[Json]:
    """The messages to send beside `tools`. Old exchanges go first, then this turn's results, oldest first.

    Left to itself, a server would drop the question first.
    """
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


def _inert(value: object) -> object:
    """Some templates print arguments raw, where a copied control token would act."""
    if isinstance(value, dict):
        return {_inert(key): _inert(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_inert(each) for each in value]
    return inert(value) if isinstance(value, str) else value
