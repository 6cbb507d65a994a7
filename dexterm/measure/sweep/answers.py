"""A model's answers to a strategy's questions: each is asked for once, and serves every setting."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from anyio.from_thread import BlockingPortal, start_blocking_portal

from dexterm.core.events import Reply
from dexterm.core.records import Ask
from dexterm.core.strategy import Question
from dexterm.engines.session import Session
from dexterm.errors import DextermError
from dexterm.measure.sweep.saved import Saved, name_of
from dexterm.runner.turn import said_again, take_turn

MAX_FAILURES = 3  # in a row


class Unanswered(Exception):
    """A worker met a text that the model has not been asked about."""


def _as_asked(question: Question) -> Question:
    """Without what only judges the answer."""
    return question.model_copy(update={"want": True, "min_confidence": None})


class Answers:
    """The answers so far, which is all that a worker has."""

    def __init__(self, replies: dict[str, Reply]) -> None:
        self.replies = replies

    def reply(self, ask: Ask, questions: Sequence[Question]) -> Reply:
        """It takes as long as it did when it was asked."""
        question = questions[(ask.question or 1) - 1]
        name = name_of([ask.card, question.yes, question.no])
        reply = self.replies.get(name) or self._ask(name, ask, questions)
        return said_again(reply, ask)

    def _ask(self, name: str, ask: Ask, questions: Sequence[Question]) -> Reply:
        raise Unanswered


class Asker(Answers):
    """Asks the model for what is missing. `about` tells this model from any other, if anything can."""

    def __init__(
        self, session: Session, portal: BlockingPortal, tell: Callable[[], None], fresh: bool
    ) -> None:
        self._session, self._portal, self._tell = session, portal, tell
        model = portal.call(session.identity)
        self.about = [model, session.briefing.rules, session.briefing.examples] if model else None
        self._saved = Saved(Reply, self.about, fresh=fresh)
        super().__init__(self._saved.values)
        self._warm_for: tuple[Question, ...] = ()
        self._failures_in_a_row = self.asked = 0

    def _ask(self, name: str, ask: Ask, questions: Sequence[Question]) -> Reply:
        session, asked = self._session, tuple(map(_as_asked, questions))
        session.check_allowance()
        if asked != self._warm_for:
            session.briefing, self._warm_for = session.briefing._replace(questions=asked), asked
            self._portal.call(session.warm)
        reply, _ = self._portal.call(take_turn, session, ask)
        self._failures_in_a_row = self._failures_in_a_row + 1 if reply.error else 0
        if self._failures_in_a_row == MAX_FAILURES:
            cause = f"The model failed {MAX_FAILURES} times in a row: {reply.error}"
            raise DextermError(cause, "Once it is back, run the same command to go on.")
        self._saved.keep(name, reply, on_disk=reply.error is None)
        self.asked += 1
        self._tell()
        return reply


@contextmanager
def open_asker(session: Session, tell: Callable[[], None], *, fresh: bool) -> Iterator[Asker]:
    """The session gets a thread and a loop of its own, so that a run can wait for it anywhere."""
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(session):
        yield Asker(session, portal, tell, fresh)
