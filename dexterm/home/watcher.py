"""A script that ends dexterm's children and removes its temporary folders, once dexterm itself is gone.

It reads a pipe that only dexterm holds, so its input ends even after kill -9. Each line is
`[key, thing]` for something to clear, or `[key, null]` once dexterm has cleared it itself.
"""

import json
import os
import shutil
import signal
import sys
import time

GRACE_S = 1.0


def send(target: int, number: int) -> bool:
    """Signal a process, or a group if `target` is negative, and say whether it was there."""
    try:
        os.kill(target, number)
    except (ProcessLookupError, PermissionError):  # macOS answers EPERM for a group that holds only the dead
        return False
    return True


def main() -> None:
    os.chdir("/")
    held: dict[str, int | str] = {}
    for key, thing in map(json.loads, sys.stdin):
        if thing is None:
            held.pop(key, None)
        else:
            held[key] = thing
    left = held.values()
    alive = [each for each in left if isinstance(each, int) and send(each, signal.SIGTERM)]
    deadline = time.monotonic() + GRACE_S
    while alive and time.monotonic() < deadline:
        time.sleep(0.02)
        alive = [target for target in alive if send(target, 0)]
    for target in alive:
        send(target, signal.SIGKILL)
    for folder in left:
        if isinstance(folder, str):
            shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
