"""The half of extraction that runs in a decoding process: from a file to extractors' inputs."""

from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from viewcurve.errors import InputError
from viewcurve.features.base import Extractor
from viewcurve.media import clock, streams
from viewcurve.media.streams import Stream, Timed
from viewcurve.sources import Media


def inputs(
    path: Path, media: Media, jobs: Sequence[tuple[Extractor, Stream]], threads: int
) -> Iterator[tuple[int, Timed]]:
    """Each job's inputs, with its index. Memory does not grow with the video."""
    video = clock.read(path)
    if video.rows != media.rows or path.stat().st_size != media.size:
        raise InputError(f"{path} changed after it was catalogued. Run again.")
    source = streams.read(video, list(dict.fromkeys(stream for _, stream in jobs)), threads)
    waiting: list[deque[Timed]] = [deque() for _ in jobs]

    def advance() -> bool:
        stream, item = next(source, (None, None))
        for (_, wanted), queue in zip(jobs, waiting, strict=True):
            if item and wanted == stream:
                queue.append(item)
        return item is not None

    def items(queue: deque[Timed]) -> Iterator[Timed]:
        while queue or advance():
            if queue:
                yield queue.popleft()

    outputs = {n: extractor.inputs(items(waiting[n])) for n, (extractor, _) in enumerate(jobs)}
    while outputs:
        ready = [n for n in outputs if waiting[n]]
        if ready or not advance():  # serve the job that is furthest behind
            n = min(ready, key=lambda n: waiting[n][0].start_s) if ready else min(outputs)
            if made := next(outputs[n], None):
                yield n, made
            else:
                del outputs[n]
                waiting[n] = deque(maxlen=0)
