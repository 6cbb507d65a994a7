"""Chooses each reply, and keeps what should fail the test."""

import difflib
import inspect
from collections.abc import Iterable

from dexterm_fakes.ollama.errors import Rejected
from dexterm_fakes.ollama.replies import Reply, Request, Responder, as_reply

_COMPARED_CHARACTERS = 2000


class Unexpected(Exception):
    """No reply fits a request."""

    def __init__(self, asked: str, candidates: Iterable[str]) -> None:
        asked = asked[:_COMPARED_CHARACTERS]
        cut = [each[:_COMPARED_CHARACTERS] for each in candidates]
        text = f"no reply for {asked!r}"
        if nearest := difflib.get_close_matches(asked, cut, n=1, cutoff=0):
            changes = difflib.ndiff(nearest[0].splitlines(), asked.splitlines())
            text += "; the nearest match (-) against the request (+):\n"
            text += "\n".join(line.rstrip() for line in changes if not line.startswith(" "))
        super().__init__(text)


class Script:
    def __init__(self) -> None:
        self.queue: list[Reply] = []
        self.responder: Responder | None = None
        self.scripted = False
        self.problems: list[str] = []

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
        if problems := self.problems + [f"never played: {_describe(reply)}" for reply in self.queue]:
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
