"""Chooses each reply, and keeps what should fail the test."""

import difflib
import inspect
import reprlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from dexterm_fakes.ollama.errors import Rejected
from dexterm_fakes.ollama.reasons import refusals, why_swallowed, why_unplayed
from dexterm_fakes.ollama.replies import (
    Embedder,
    Embedding,
    Reply,
    Request,
    Responder,
    as_embedding,
    as_reply,
)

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


class NoUpstream(Exception):
    """The real server gave no answer, so there is nothing to record."""


class Script:
    def __init__(self) -> None:
        self.queue: list[Reply] = []
        self.responder: Responder | None = None
        self.scripted = False
        self.embeddings: list[Embedding] = []
        self.embedder: Embedder | None = None
        self.embeddings_scripted = False
        self.unplayed_in_files: list[Callable[[], list[str]]] = []
        self._complaints: list[str] = []
        self._played: list[tuple[Reply, Request]] = []
        self._chats = self._texts = 0

    async def reply_to(self, request: Request, unscripted: Responder) -> Reply:
        self._chats += 1
        with self._complaining(request):
            for place, reply in enumerate(self.queue):
                if reply.answers(request):
                    self._played.append((self.queue.pop(place), request))
                    return reply
            if self.scripted and not self.responder:
                raise Unexpected(request.text, _conditions(self.queue))
            answer = (self.responder or unscripted)(request)
            return as_reply(await answer if inspect.isawaitable(answer) else answer)

    def embedding_of(self, text: str, request: Request) -> Embedding:
        self._texts += 1
        with self._complaining(request):
            for place, embedding in enumerate(self.embeddings):
                if embedding.when is None or embedding.when in text:
                    return self.embeddings.pop(place)
            if self.embedder:
                return as_embedding(self.embedder(text))
            if self.embeddings_scripted:
                raise Unexpected(text, _conditions(self.embeddings))
            return Embedding()

    def complain(self, request: Request, problem: str) -> Rejected:
        self._complaints.append(f"unexpected {request.method} {request.path}: {problem}")
        return Rejected(500, f"fake ollama: {problem}")

    def problems(self, requests: Sequence[Request]) -> list[str]:
        swallowed = [
            f"swallowed: {_describe(reply)}: {reason}. If that is intended, set may_be_lost=True."
            for reply, request in self._played
            if (reason := why_swallowed(reply, request))
        ]
        unplayed = [
            *(f"{_describe(each)}: {why_unplayed(each, requests, self._chats)}." for each in self.queue),
            *(f"{_describe(each)}: {why_unplayed(each, requests, self._texts)}." for each in self.embeddings),
        ]
        causes = refusals(requests) if unplayed and not self._complaints else []
        unplayed += [each for file in self.unplayed_in_files for each in file()]
        return [*self._complaints, *swallowed, *(f"never played: {each}" for each in unplayed), *causes]

    @contextmanager
    def _complaining(self, request: Request) -> Iterator[None]:
        try:
            yield
        except Unexpected as error:
            raise self.complain(request, str(error)) from None
        except Exception as error:
            raise self.complain(request, f"the reply function raised {error!r}") from None


def _conditions(queue: Iterable[Reply | Embedding]) -> list[str]:
    return [each.when for each in queue if isinstance(each.when, str)]


def _describe(reply: Reply | Embedding) -> str:
    if isinstance(reply, Embedding):
        said = ["the embedding" if reply.vector is None else f"the embedding {reprlib.repr(reply.vector)}"]
    else:
        said = [repr(reply.text), *(f"{call.name}()" for call in reply.tool_calls)]
    return " ".join(said) + (f" when {reply.when!r}" if reply.when else "")


def _likeness(one: str, other: str) -> float:
    """Linear in time, where an edit distance would stall the server on long prompts."""
    return difflib.SequenceMatcher(None, one, other, autojunk=False).quick_ratio()
