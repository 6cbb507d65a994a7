"""One chat, from the scheduler's queue to its last token."""

import asyncio
import math
import random
import string
import sys
import time
from collections.abc import AsyncGenerator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from dexterm_fakes.ollama import gojson, prompts, ready_made
from dexterm_fakes.ollama.errors import Rejected
from dexterm_fakes.ollama.faults import Chaos, Fault
from dexterm_fakes.ollama.grammar import check_format
from dexterm_fakes.ollama.models import Model, Store
from dexterm_fakes.ollama.replies import Chat, Reply, Request, ToolCall
from dexterm_fakes.ollama.scheduler import Runner, Scheduler
from dexterm_fakes.ollama.script import Script
from dexterm_fakes.ollama.shapes import checked_options


@dataclass
class Chunk:
    """A step of a reply, or several steps added up. `reason` is set on the last."""

    content: str = ""
    thinking: str = ""
    calls: list[tuple[str, ToolCall]] = field(default_factory=list)
    logprobs: list[dict[str, Any]] = field(default_factory=list)
    reason: str = ""
    metrics: dict[str, int] = field(default_factory=dict)
    context: list[int] = field(default_factory=list)
    rendered: str | None = None
    images: int = 0

    @property
    def tokens_in(self) -> int:
        return self.metrics.get("prompt_eval_count", 0)

    @property
    def tokens_out(self) -> int:
        return self.metrics.get("eval_count", 0)


def add_up(chunks: Sequence[Chunk]) -> Chunk:
    return replace(
        chunks[-1] if chunks else Chunk(),
        content="".join(each.content for each in chunks),
        thinking="".join(each.thinking for each in chunks),
        calls=[call for each in chunks for call in each.calls],
        logprobs=[logprob for each in chunks for logprob in each.logprobs],
    )


@dataclass
class Server:
    """All that one fake remembers."""

    version: str
    store: Store
    scheduler: Scheduler
    script: Script = field(default_factory=Script)
    chaos: Chaos | None = None

    @property
    def modern(self) -> bool:
        """From 0.30, Ollama runs its models in llama-server."""
        return not self.version.startswith("0.24")


async def generate(
    server: Server, request: Request, model: Model, verb: str
) -> AsyncGenerator[Chunk | Fault]:
    chat, started = request.chat, time.monotonic()
    if not chat.messages and chat.keep_alive == 0:
        server.scheduler.unload(model)
        yield Chunk(reason="unload")
        return
    _check_capabilities(chat, model, verb)
    options = checked_options({**model.parameters, **chat.options})
    request.left_machine = bool(model.remote_host)
    loading = options | ({"shift": chat.shift} if server.modern else {})
    async with server.scheduler.use(model, loading, chat.keep_alive) as (runner, request.loaded_model):
        if not chat.messages:
            yield Chunk(reason="load")
            return
        rendered = prompts.render(chat, model.system, runner.window)
        if chat.render_only:
            yield Chunk(rendered=rendered, images=sum(each.images for each in chat.messages))
            return
        # A chat with a thinking model holds its format back until the thinking is over.
        thinks_first = verb == "chat" and model.parser == "builtin" and "thinking" in model.capabilities
        if not thinks_first:
            check_format(chat.format)
        tokens = prompts.tokenize(rendered)
        tokens = prompts.fit(tokens, chat, runner.window, options.get("num_keep", 4), server.modern)
        request.prompt = "".join(tokens)
        turn = _Turn(server, request, runner, options, tokens)
        costs = server.scheduler.costs
        async with runner.slot(tokens) as slot:
            request.cached_tokens = slot.shared_with(tokens)
            slot.tokens = list(tokens)
            reply = await turn.reply()
            if request.fault and request.fault.kind in ("http", "redirect", "split"):
                await asyncio.sleep(0 if request.fault.kind == "split" else reply.delay_s)
                yield request.fault
            slot.reading_until = time.monotonic() + costs.wait * turn.reading_s
            await costs.spend(turn.reading_s)
            await asyncio.sleep(reply.delay_s)
            for step in turn.steps(reply, thinks_first):
                if isinstance(step, str):
                    slot.tokens.append(step)
                    await costs.spend(costs.write_s)
                    continue
                if isinstance(step, Chunk):
                    request.answer.add(step.content, step.thinking, [call for _, call in step.calls])
                yield step
            request.answer.done_reason = turn.reason
            context = [] if chat.raw or verb == "chat" else list(map(prompts.token_id, slot.tokens))
        yield Chunk(reason=turn.reason, metrics=turn.metrics(time.monotonic() - started), context=context)


def _check_capabilities(chat: Chat, model: Model, verb: str) -> None:
    if chat.think and "thinking" not in model.capabilities:
        raise Rejected(400, f"{gojson.quote(chat.model)} does not support thinking")
    if "completion" not in model.capabilities:
        raise Rejected(400, f"{gojson.quote(chat.model)} does not support {verb}")
    for capability, used in (("tools", chat.tools), ("insert", chat.suffix)):
        if used and capability not in model.capabilities:
            raise Rejected(400, f"{model.full_name} does not support {capability}")


class _Turn:
    """Plays a reply under the request's budget, stop words, grammar and tool parser."""

    def __init__(
        self, server: Server, request: Request, runner: Runner, options: dict[str, Any], prompt: list[str]
    ) -> None:
        self.server, self.request, self.chat, self.model = server, request, request.chat, runner.model
        self.prompt_tokens, self.written, self.reason = len(prompt), 0, "stop"
        self.stops = [word for word in options.get("stop", []) if word]
        self.thinks = "thinking" in self.model.capabilities and self.model.habits.thinks_apart(self.chat)
        # A raw prompt goes round the model's parser.
        self.thinks &= not (self.chat.raw and self.model.parser == "builtin")
        limit = 10 * runner.window if self.chat.shift else runner.window - len(prompt) + 1
        self.budget = min(limit, asked) if (asked := options.get("num_predict", 0)) > 0 else limit

    @property
    def reading_s(self) -> float:
        return (self.prompt_tokens - self.request.cached_tokens) * self.server.scheduler.costs.read_s

    async def reply(self) -> Reply:
        request, model = self.request, self.model
        loses_format = (
            model.parser == "builtin" and "thinking" in model.capabilities and self.chat.think is False
        )
        if model.ignores_format or (loses_format and not self.server.modern):
            request.chat = replace(self.chat, format=None)
        reply = await self.server.script.reply_to(request, model.respond or ready_made.plain)
        if reply.tool_calls and (forced := ready_made.fitting(request)):
            reply = replace(reply, text=reply.text or forced, tool_calls=())
        if not self.chat.tools:
            reply = replace(reply, text=reply.text + prompts.call_text(reply.tool_calls), tool_calls=())
        reply = model.habits.as_written(reply, self.chat)
        fault = reply.fault or (self.server.chaos.draw(reply.text) if self.server.chaos else None)
        request.fault = Fault(fault) if isinstance(fault, str) else fault
        return reply

    def steps(self, reply: Reply, format_is_unchecked: bool) -> Iterator[str | Chunk | Fault]:
        """Each token as the model writes it, and after it whatever the client is sent."""
        text = reply.text[: min((reply.text.find(w) for w in self.stops if w in reply.text), default=None)]
        fault = self.request.fault
        place = fault.place_in(text) if fault else len(text)
        thinking = reply.thinking if self.thinks else ""
        # White space before a thought is written, but never sent.
        yield from self._write(thinking.removesuffix(thinking.lstrip()), None)
        yield from self._write(thinking.lstrip(), "thinking")
        if format_is_unchecked and self.written < self.budget:
            check_format(self.request.chat.format)
        yield from self._write(text[:place], "content", reply.odds)
        if fault and fault.kind != "split":
            yield fault
        yield from self._write(text[place:], "content", reply.odds)
        yield from self._write(prompts.call_text(reply.tool_calls), None)
        if self.reason != "stop":
            return
        calls = [(_call_id(), parsed) for call in reply.tool_calls if (parsed := self._parse(call))]
        if calls:
            yield Chunk(calls=calls)
        # The end-of-turn token counts too, and needs room.
        yield from self._write("<|im_end|>", None)

    def metrics(self, elapsed_s: float) -> dict[str, int]:
        costs = self.server.scheduler.costs
        load_s = costs.load_s if self.request.loaded_model else 0
        writing_s = self.written * costs.write_s
        total_s = elapsed_s + (0 if costs.wait else load_s + self.reading_s + writing_s)
        return gojson.present(
            total_duration=round(total_s * 1e9),
            load_duration=round(load_s * 1e9) or 1000,
            prompt_eval_count=self.prompt_tokens,
            prompt_eval_duration=round(self.reading_s * 1e9),
            eval_count=self.written,
            # Timed from the first token, so a reply of one token has none.
            eval_duration=round(max(writing_s - costs.write_s, 0) * 1e9),
        )

    def _write(
        self, text: str, channel: str | None, odds: Mapping[str, float] | None = None
    ) -> Iterator[str | Chunk]:
        for token in prompts.tokenize(text):
            if self.written >= self.budget:
                self.reason = "length"
                return
            self.written += 1
            yield token
            if channel:
                logprobs = [_logprob(token, self.chat.top_logprobs, odds or {})] if self.chat.logprobs else []
                content, thinking = (token, "") if channel == "content" else ("", token)
                yield Chunk(content, thinking, logprobs=logprobs)

    def _parse(self, call: ToolCall) -> ToolCall | None:
        """The generic parser takes the earliest offered name anywhere in the call, the longest on a tie."""
        offered = [name for tool in self.chat.tools if (name := tool.get("function", {}).get("name"))]
        if self.model.parser == "builtin" or call.namespace or call.name in offered:
            return call
        written = f"{call.name} {gojson.dumps(dict(call.arguments))}"
        found = [(written.find(name), -len(name), name) for name in offered if name in written]
        return replace(call, name=min(found)[2]) if found else None


def _call_id() -> str:
    return "call_" + "".join(random.SystemRandom().choices(string.ascii_lowercase + string.digits, k=8))


def _logprob(token: str, rivals: int, odds: Mapping[str, float]) -> dict[str, Any]:
    def entry(text: str) -> dict[str, Any]:
        return {"token": text, "logprob": logprobs[text], "bytes": list(gojson.encode(text))}

    if token in odds:
        logprobs = {text: math.log(max(share, sys.float_info.min)) for text, share in odds.items()}
    else:
        best = -(1 + prompts.token_id(token) % 100) / 1000
        others = [letter for letter in string.ascii_lowercase if letter != token]
        logprobs = {text: best - 8 * rank**0.5 for rank, text in enumerate([token, *others])}
    likeliest = sorted(logprobs, key=logprobs.__getitem__, reverse=True)[:rivals]
    return entry(token) | gojson.present(top_logprobs=[entry(text) for text in likeliest])
