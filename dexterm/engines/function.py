"""A user's `decide` function as an engine. Like any model, it can only ask."""

import asyncio
import inspect
import json
import runpy
import sys
import traceback
from collections.abc import Callable, Coroutine, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any, Self

from dexterm.core.decision import MARK
from dexterm.core.events import Phase
from dexterm.core.prompts import Briefing
from dexterm.core.records import Ask
from dexterm.engines.engine import EngineError
from dexterm.engines.session import Evidence, RawReply, Session
from dexterm.errors import DextermError

Decide = Callable[[Evidence], Mapping[str, Any] | Coroutine[Any, Any, Mapping[str, Any]]]
_EXAMPLE = '{"action": "skip"}'
_ASYNC_CALLERS = ("asyncio.runners", "asyncio.base_events")
_SLOW = "decide is taking longer than decision.window_s. A backtest waits for it, and a live run does not."


def _users_traceback(error: BaseException) -> str:
    """Without the frames that led into the user's code."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__") in (__name__, "runpy", *_ASYNC_CALLERS):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


def load_decide(path: Path) -> Decide:
    """Run a file, as Python would but not as `__main__`, and give its `decide`."""
    if not path.is_file():
        raise DextermError(f"There is no file {path}.", "Give the path of a Python file that defines decide.")
    sys.path.insert(0, str(path.absolute().parent))
    try:
        with redirect_stdout(sys.stderr):
            decide: Decide | None = runpy.run_path(str(path), run_name=path.stem).get("decide")
    except (Exception, SystemExit) as error:
        sys.stderr.write(_users_traceback(error))
        raise DextermError(f"{path} raised {type(error).__name__} as it was loaded.") from None
    if not callable(decide):
        raise DextermError(
            f"{path} has no function named decide.", f"Add one:  def decide(ask): return {_EXAMPLE}"
        )
    return decide


def _plain(value: Any) -> Any:
    """NumPy's numbers as Python's, and a whole float, which its rounding gives, as an integer."""
    value = value.item() if hasattr(value, "item") else value
    return int(value) if isinstance(value, float) and value.is_integer() else value


class FunctionSession(Session):
    """Calls run one at a time on a thread of their own, so that one which hangs holds up no exit."""

    agent = "python"
    metered = False
    reads = False
    wants_evidence = True
    timed = False

    def __init__(self, briefing: Briefing, decide: Decide, file: Path | None = None) -> None:
        super().__init__(briefing, file.name if file else getattr(decide, "__name__", None))
        if briefing.questions:
            self.notice = "A function is asked no question, so the strategy's questions keep no coin out."
        self._decide, self._file = decide, file
        self._calls: SimpleQueue[tuple[Evidence, Future[str]] | None] = SimpleQueue()
        self._raised_at: set[object] = set()
        self._said_slow = False
        self._opened = ExitStack()

    async def __aenter__(self) -> Self:
        if self._file:  # what it prints must not spoil a command's JSON
            self._opened.enter_context(redirect_stdout(sys.stderr))
        # A daemon, where an executor's thread would keep Python from ever exiting.
        Thread(target=self._serve, daemon=True).start()
        self._opened.callback(self._calls.put, None)
        return self

    async def __aexit__(self, *failure: object) -> None:
        self._opened.close()

    async def ask(self, phase: Phase, card: str) -> RawReply:
        raise EngineError("A function decides on a coin's facts, and cannot read a card.")

    async def decide(self, ask: Ask, evidence: Evidence | None) -> RawReply:
        if evidence is None:
            return await super().decide(ask, evidence)
        decision: Future[str] = Future()
        self._calls.put((evidence, decision))
        slow = asyncio.get_running_loop().call_later((ask.deadline_ms - ask.t) / 1000, self._say_slow)
        try:
            # No latency, so that a backtest comes out the same on any machine.
            return RawReply(f"{MARK} {await asyncio.wrap_future(decision)}", cost_usd=0.0, latency_ms=0)
        finally:
            slow.cancel()

    def _say_slow(self) -> None:
        if not self._said_slow:  # on a thread, since a terminal that is not being read would hold up exits
            Thread(target=sys.stderr.write, args=[f"{_SLOW}\n"], daemon=True).start()
        self._said_slow = True

    def _serve(self) -> None:
        with asyncio.Runner() as runner:  # one loop for the run, so that a function may keep a connection
            for evidence, decision in iter(self._calls.get, None):
                if decision.set_running_or_notify_cancel():
                    try:
                        decision.set_result(self._call(evidence, runner))
                    except EngineError as error:
                        decision.set_exception(error)

    def _call(self, evidence: Evidence, runner: asyncio.Runner) -> str:
        try:
            decision: object = self._decide(evidence)
            if inspect.iscoroutine(decision):
                decision = runner.run(decision)
            if isinstance(decision, Mapping):
                return json.dumps({key: _plain(value) for key, value in decision.items()})
        except BaseException as error:
            place = (type(error), *(frame.lineno for frame in traceback.extract_tb(error.__traceback__)))
            if place not in self._raised_at:
                self._raised_at.add(place)
                sys.stderr.write(_users_traceback(error))
            raise EngineError(f"decide raised {type(error).__name__}: {error}") from None
        returned = "None" if decision is None else f"a {type(decision).__name__}"
        raise EngineError(f"decide returned {returned}.", f"Return a dict, such as {_EXAMPLE}.")
