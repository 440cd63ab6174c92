"""Work through videos on this machine's cores."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event

from viewcurve import machine
from viewcurve.errors import BadVideoError
from viewcurve.features import tracks
from viewcurve.features.tracks import Work
from viewcurve.media import isolation
from viewcurve.store.folder import Folder

Outcome = tuple[Work, str | None]  # with the reason, if the video is bad


def load(works: Sequence[Work]) -> None:
    """Do this before `run`, so that each network loads once, and missing weights show at once."""
    for extractor, precision in dict.fromkeys(
        (j.extractor, j.precision) for w in works for j in w.jobs
    ):
        extractor.network(precision)


def run(
    works: Sequence[Work], folder: Folder, advance: Callable[[int], object]
) -> Generator[Outcome, None, None]:
    """Each video's tracks appear in the folder as soon as they are whole."""
    count = min(machine.workers(), len(works))
    threads = min(8, max(1, machine.cores() // count))  # of each decoder
    stop = Event()

    def one(work: Work) -> Outcome:
        done_s = 0

        def reached(time_s: float) -> None:
            nonlocal done_s
            if stop.is_set():
                raise InterruptedError
            if time_s >= done_s + 1:
                advance(int(time_s) - done_s)
                done_s = int(time_s)

        try:
            with folder.adding([job.key for job in work.jobs]) as files:
                tracks.compute(work, files, threads, reached)
        except BadVideoError as error:
            return work, str(error)
        finally:
            advance(work.seconds - done_s)
        return work, None

    with ThreadPoolExecutor(count) as pool:
        try:
            with isolation.interruptible():
                for done in as_completed([pool.submit(one, work) for work in works]):
                    yield done.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
