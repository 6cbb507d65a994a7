"""The program that drives `claude` over standard input, such as the Agent SDK.

Between its prompts, either side may send a `control_request`, which the other answers.
"""

import json
import select
import time
from collections import deque
from collections.abc import Callable

from .link import Json, Lines, new_id, print_event, refuse


class Interrupted(Exception):
    """The host has asked for the current turn to stop."""


class ControlError(Exception):
    """The error with which a control request is answered."""


class Host:
    def __init__(self, answer: Callable[[Json], Json], *, listening: bool) -> None:
        self._answer = answer
        self._input = Lines(0)
        self._input.ended = not listening
        self._prompts: deque[tuple[bytes, Json]] = deque()
        self._responses: dict[str, Json] = {}
        self._under_way = self._interrupted = False

    def next_prompt(self) -> tuple[bytes, Json] | None:
        """The next user message, as its line and decoded, or None when the input has ended."""
        while not self._prompts and (line := self._input.read()):
            self._take(line)
        self._under_way = bool(self._prompts)
        return self._prompts.popleft() if self._prompts else None

    def end_turn(self) -> None:
        self._under_way = self._interrupted = False

    def ask(self, subtype: str, *, patient: bool = False, **fields: object) -> Json:
        """Send a request and wait for its answer. An interrupt withdraws it, unless it is `patient`."""
        request_id = self.tell(subtype, **fields)
        while request_id not in self._responses:
            if self._interrupted and not patient:
                _send(type="control_cancel_request", request_id=request_id)
                raise Interrupted
            if not (line := self._input.read()):
                raise ControlError("Stream closed")
            self._take(line)
        response = self._responses.pop(request_id)
        if response.get("subtype") == "error":
            raise ControlError(response.get("error", ""))
        return dict(response.get("response") or {})

    def tell(self, subtype: str, **fields: object) -> str:
        request_id = new_id()
        _send(type="control_request", request_id=request_id, request={"subtype": subtype, **fields})
        return request_id

    def wait(self, descriptor: int, timeout_s: float | None) -> bool:
        """Whether the descriptor became readable in time. The host is answered meanwhile."""
        started = time.monotonic()
        while True:
            while self._input.whole:
                self._take(self._input.read())
            if self._interrupted:
                raise Interrupted
            left_s = None if timeout_s is None else max(started + timeout_s - time.monotonic(), 0)
            watched = [descriptor] if self._input.ended else [descriptor, 0]
            ready = select.select(watched, [], [], left_s)[0]
            if ready != [0]:
                return bool(ready)
            self._input.fill()

    def _take(self, line: bytes) -> None:
        if not line.strip():
            return
        try:
            event = json.loads(line)
            if event["type"] == "user":
                self._prompts.append((line, {"content": event["message"]["content"], **event}))
            elif event["type"] == "control_response":
                self._responses[event["response"]["request_id"]] = event["response"]
            elif event["type"] == "control_request":
                self._respond(event["request_id"], event["request"])
        except (ValueError, KeyError, TypeError) as error:
            refuse(f"Error parsing streaming input line: {error!r}")

    def _respond(self, request_id: str, request: Json) -> None:
        try:
            outcome: Json = {"subtype": "success", "response": self._answer(request)}
        except ControlError as error:
            outcome = {"subtype": "error", "error": str(error)}
        _send(type="control_response", response={"request_id": request_id, **outcome})
        if request["subtype"] == "interrupt" and (self._under_way or self._prompts):
            self._interrupted = True


def _send(**message: object) -> None:
    print_event(message, escape_separators=True)
