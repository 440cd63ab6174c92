"""Run extractors over one video: each stream is decoded once, ahead of them, in bounded memory."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import tee
from typing import Any, TypeVar

from viewcurve.features.backbones import Embedding
from viewcurve.features.base import Extractor, Precision, Rows
from viewcurve.media import pictures, sound
from viewcurve.media.clock import Clock

T = TypeVar("T")
_AHEAD_S = 64


def blocks(
    clock: Clock, jobs: Sequence[tuple[Extractor, Precision]], threads: int = 1
) -> Generator[tuple[int, Rows], None, None]:
    """Blocks of rows, each with the index of its job, until every job has all its rows."""
    sizes = {e.backbone.size for e, _ in jobs if isinstance(e, Embedding)}
    # These are generators: a stream that no job reads is never opened.
    decoded = _ahead(pictures.each_second(clock, sizes, threads))
    streams: dict[str, Iterator[Any]] = {"pictures": decoded, "sound": sound.each_second(clock)}
    readers = {
        needs: list(tee(stream, sum(e.needs == needs for e, _ in jobs)))
        for needs, stream in streams.items()
    }
    outputs = [e.extract(readers[e.needs].pop(), precision) for e, precision in jobs]
    done = [0] * len(jobs)
    with closing(decoded):
        while min(done, default=clock.rows) < clock.rows:
            slowest = done.index(min(done))  # so that no reader runs far ahead of another
            rows = next(outputs[slowest])
            done[slowest] += len(rows)
            yield slowest, rows


def _ahead(items: Iterator[T]) -> Generator[T, None, None]:
    """The same items, computed in another thread while the caller works."""
    thread = ThreadPoolExecutor(1, "decode")
    try:
        coming = deque(thread.submit(next, items, None) for _ in range(_AHEAD_S))
        while (item := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, items, None))
            yield item
    finally:
        thread.shutdown(cancel_futures=True)
