"""Running the same calls on a Dask cluster."""

import pickle
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError
from typing import Any
from weakref import WeakKeyDictionary

import dask
import distributed
from isal import isal_zlib

from dexterm.errors import DextermError
from dexterm.measure.sweep.saved import source_digest
from dexterm.measure.sweep.workers import Calls, Result, Shared, Workers, call_here

CONNECT_S = 10
WAIT_S = 30  # for a first worker
_GO_ON = "Run the same command to go on."


def _unpack(packed: bytes) -> Shared:
    """Still wrapped, or Dask would search a whole market for tasks."""
    return _Held(pickle.loads(isal_zlib.decompress(packed)))


class _Held(Shared):
    """A shared value on a worker, which may send it on to another."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Held, (self.value,)


def _call(expected: str, function: Callable[..., Result], *arguments: Any) -> Result:
    """Checked on every call, since a worker can join at any time."""
    if source_digest() != expected:
        fix = "Install the same build on every worker, or their results could not be compared."
        raise DextermError("A worker of the cluster has another build of dexterm.", fix)
    return call_here(function, arguments)


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        dask_api: Any = distributed
        try:
            self._client = dask_api.Client(address, timeout=CONNECT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            fix = "Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786"
            raise DextermError(f"No Dask scheduler answers at {address}: {error}", fix) from None
        self._sent: WeakKeyDictionary[Shared, Any] = WeakKeyDictionary()
        try:
            self._client.wait_for_workers(1, timeout=WAIT_S)
        except TimeoutError:
            self.close()
            raise DextermError(f"{address} has no workers.", f"Start one:  dask worker {address}") from None
        super().__init__(sum(self._client.nthreads().values()))

    def close(self) -> None:
        self._client.close()

    def _on_cluster(self, argument: Any) -> Any:
        """A task, and not scattered data, so that the scheduler can make it again when a worker dies."""
        if type(argument) is not Shared:
            return _Held(argument)
        if argument not in self._sent:
            packed = isal_zlib.compress(pickle.dumps(argument.value))
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
                self._sent[argument] = self._client.submit(_unpack, packed, pure=False)
        return self._sent[argument]

    def map(self, function: Callable[..., Result], calls: Calls) -> Generator[tuple[int, Result]]:
        dask_api: Any = distributed
        numbers = {}
        try:
            for number, call in enumerate(calls):
                arguments = map(self._on_cluster, call)
                numbers[self._client.submit(_call, source_digest(), function, *arguments, pure=False)] = (
                    number
                )
            for future in dask_api.as_completed(numbers, loop=self._client.loop):
                yield numbers[future], future.result()
        except ImportError as error:
            fix = "Install this build of dexterm wherever the scheduler and its workers run."
            raise DextermError(f"The cluster cannot run a sweep: {error}.", fix) from None
        except (dask_api.KilledWorker, CancelledError, OSError) as error:
            raise DextermError(f"The cluster lost the sweep's work: {error}", _GO_ON) from None
