"""The things that `tape shrink` can be told to keep."""

from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import structs

from dexterm.core.records import Refusal
from dexterm.home.temporary import temporary_folder
from dexterm.tape.audit import Audit
from dexterm.tape.format import Header
from dexterm.tape.rerun import CoreFault
from dexterm.tape.shrink import Condition, lines_of
from dexterm.tape.timeline import Step
from dexterm.tape.write import write_tape


class BrokenGuarantee(Condition):
    """The first breach that is met. It alone counts from then on, or the search could slide to another."""

    is_fault = True

    def __init__(self) -> None:
        self._rule: tuple[str, str] | None = None

    def shows(self, header: Header, steps: Iterator[Step]) -> bool:
        audit = Audit(header)
        for step in steps:
            if breach := audit.step(*step):
                self._rule = self._rule or (breach.guarantee, breach.rule)
                self.name = "a broken guarantee, {} ({})".format(*self._rule)
                return self._rule == (breach.guarantee, breach.rule)
        return False


class Crash(Condition):
    """The core raising an exception, always at the same place."""

    is_fault = True

    def shows(self, header: Header, steps: Iterator[Step]) -> bool:
        try:
            deque(steps, maxlen=0)
        except CoreFault as fault:
            self.name = self.name or fault.place
            return fault.place == self.name
        return False


class Refused(Condition):
    def __init__(self, reason: str) -> None:
        self.name, self._reason = f"a refusal for {reason}", reason

    def shows(self, header: Header, steps: Iterator[Step]) -> bool:
        return any(type(r) is Refusal and r.reason == self._reason for _, records in steps for r in records)


class OnDisk(Condition):
    """Whatever a function finds in the tape of each try."""

    def __init__(self, name: str, holds: Callable[[Path], bool]) -> None:
        self.name, self._holds = name, holds

    def shows(self, header: Header, steps: Iterator[Step]) -> bool:
        with temporary_folder("shrink") as folder:
            path = Path(folder, "try.tape")
            write_tape(path, structs.replace(header, expects="records"), lines_of(steps))
            return self._holds(path)
