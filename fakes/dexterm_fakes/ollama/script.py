"""Chooses each reply, and keeps what should fail the test."""

import difflib
import inspect
from collections.abc import Callable, Iterable

from dexterm_fakes.ollama.errors import Rejected
from dexterm_fakes.ollama.replies import Reply, Request, Responder, as_reply

_SHOWN_CHARACTERS = 300
_SHOWN_LINES = 20


class Unexpected(Exception):
    """No reply fits a request."""

    def __init__(self, asked: str, candidates: Iterable[str]) -> None:
        text = f"no reply for {asked[:_SHOWN_CHARACTERS]!r}"
        nearest = max(candidates, key=lambda each: _likeness(each, asked), default=None)
        if nearest is not None:
            changes = list(difflib.unified_diff(nearest.splitlines(), asked.splitlines(), n=0))[2:]
            shown = [line[:_SHOWN_CHARACTERS] for line in changes if not line.startswith("@@")]
            text += "\n".join(["; the nearest match (-) against the request (+):", *shown[:_SHOWN_LINES]])
        super().__init__(text)


class Script:
    def __init__(self) -> None:
        self.queue: list[Reply] = []
        self.responder: Responder | None = None
        self.scripted = False
        self.problems: list[str] = []
        self.unplayed_in_files: list[Callable[[], list[str]]] = []

    async def reply_to(self, request: Request, unscripted: Responder) -> Reply:
        try:
            return await self._choose(request, unscripted)
        except Unexpected as error:
            raise self.complain(request, str(error)) from None
        except Exception as error:
            raise self.complain(request, f"the reply function raised {error!r}") from None

    def complain(self, request: Request, problem: str) -> Rejected:
        self.problems.append(f"unexpected {request.method} {request.path}: {problem}")
        return Rejected(500, f"fake ollama: {problem}")

    def verify(self) -> None:
        __tracebackhide__ = True
        unplayed = [
            *map(_describe, self.queue),
            *(each for file in self.unplayed_in_files for each in file()),
        ]
        if problems := self.problems + [f"never played: {each}" for each in unplayed]:
            raise AssertionError("fake Ollama: " + "\n".join(problems))

    async def _choose(self, request: Request, unscripted: Responder) -> Reply:
        for place, reply in enumerate(self.queue):
            if reply.answers(request):
                return self.queue.pop(place)
        if self.scripted and not self.responder:
            raise Unexpected(request.text, [each.when for each in self.queue if isinstance(each.when, str)])
        answer = (self.responder or unscripted)(request)
        return as_reply(await answer if inspect.isawaitable(answer) else answer)


def _describe(reply: Reply) -> str:
    said = [repr(reply.text), *(f"{call.name}()" for call in reply.tool_calls)]
    return " ".join(said) + (f" when {reply.when!r}" if reply.when else "")


def _likeness(one: str, other: str) -> float:
    """Linear in time, where an edit distance would stall the server on long prompts."""
    return difflib.SequenceMatcher(None, one, other, autojunk=False).quick_ratio()
