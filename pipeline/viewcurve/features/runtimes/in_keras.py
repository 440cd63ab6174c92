"""Run a graph in Keras itself: on a GPU, on JAX, or wherever OpenVINO is not."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from threading import Lock, Semaphore
from typing import Any

import numpy as np

from viewcurve.spans import Array

Function = Callable[[Array], Array]

# Two calls at once fill each other's gaps. More would only cost memory.
_CALLS = Semaphore(2)


def compiled(model: Any, batch_size: int) -> Function:
    from viewcurve import backend

    graph = backend.inference(model)
    if backend.minds_shapes() and None not in model.inputs[0].shape[1:]:
        return SharedBatches(lambda batch: graph([batch]), batch_size)
    return in_turn(lambda batch: graph([batch]))


def in_turn(function: Function) -> Function:
    def call(batch: Array) -> Array:
        with _CALLS:
            return function(batch)

    return call


class SharedBatches:
    """Gives a function batches of one size, which hold the inputs of all threads that wait."""

    def __init__(self, function: Function, size: int) -> None:
        self._function, self._size = function, size
        self._waiting: deque[tuple[Array, Future[Array]]] = deque()
        self._lock = Lock()

    def __call__(self, inputs: Array) -> Array:
        rows: list[Future[Array]] = [Future() for _ in inputs]
        with self._lock:
            self._waiting.extend(zip(inputs, rows, strict=True))
        with _CALLS:
            while taken := self._take(rows[-1]):
                self._run(*zip(*taken, strict=True))
        return np.stack([row.result() for row in rows])

    def _take(self, last: Future[Array]) -> list[tuple[Array, Future[Array]]]:
        """Nothing, once some thread has taken the caller's last input."""
        with self._lock:
            count = 0 if last.running() or last.done() else min(self._size, len(self._waiting))
            taken = [self._waiting.popleft() for _ in range(count)]
            for _, row in taken:
                row.set_running_or_notify_cancel()
        return taken

    def _run(self, inputs: tuple[Array, ...], rows: tuple[Future[Array], ...]) -> None:
        try:
            results = self._function(np.stack(inputs + inputs[:1] * (self._size - len(inputs))))
        except BaseException as error:  # or the other threads would wait for ever
            for row in rows:
                row.set_exception(error)
            raise
        for row, result in zip(rows, results, strict=False):
            row.set_result(result)
