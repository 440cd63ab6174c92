"""Threads, for work that waits on disks, networks or other processes."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from viewcurve import console, machine

A = TypeVar("A")
B = TypeVar("B")


def each(
    function: Callable[[A], B], items: Collection[A], doing: str, threads: int | None = None
) -> dict[A, B]:
    """Each item's result, with a progress bar. An error or Ctrl-C drops what has not started."""
    results = {}
    pool = ThreadPoolExecutor(threads or machine.workers())
    try:
        with console.progress(doing, len(items), "file") as bar:
            for item, result in zip(items, pool.map(function, items), strict=True):
                results[item] = result
                bar.update()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return results
