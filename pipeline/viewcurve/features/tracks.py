"""Compute one video's tracks. A thread here and a worker in a cluster both run this."""

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from viewcurve.errors import InputError
from viewcurve.features import decoding
from viewcurve.features.base import Caption, Extractor, Needs, Precision
from viewcurve.media import isolation
from viewcurve.media.streams import Sound, Timed
from viewcurve.sources import Source
from viewcurve.spans import Spans, Track
from viewcurve.store import trackfile


@dataclass(frozen=True)
class Job:
    """One track to compute."""

    key: str
    extractor: Extractor
    needs: Needs
    precision: Precision


@dataclass(frozen=True)
class Work:
    source: Source
    jobs: list[Job]

    @property
    def seconds(self) -> int:
        return math.ceil(self.source.duration_s or 0)


def compute(
    work: Work, files: Sequence[Path], threads: int, reached: Callable[[float], None]
) -> None:
    """Write each job's track to its file, and say from time to time which second is reached."""
    source = work.source
    with ExitStack() as stack:
        makers = [
            stack.enter_context(closing(_Maker(source, job, file)))
            for job, file in zip(work.jobs, files, strict=True)
        ]
        for maker, item in stack.enter_context(closing(_inputs(source, makers, threads))):
            maker.add(item)
            reached(item.start_s)
        for maker in makers:
            maker.finish()


def _inputs(
    source: Source, makers: list["_Maker"], threads: int
) -> Generator[tuple["_Maker", Timed], None, None]:
    fed, jobs, media = [], [], source.media
    for maker in makers:
        extractor, needs = maker.job.extractor, maker.job.needs
        if isinstance(needs, Caption):
            whole = [Timed(0.0, source.duration_s or 1.0, source.caption)] if source.caption else []
            yield from ((maker, item) for item in extractor.inputs(iter(whole)))
        elif media and (media.has_sound or needs != Sound()):
            fed.append(maker)
            jobs.append((extractor, needs))
    if media and jobs:
        with closing(
            isolation.each(decoding.inputs, Path(media.path), media, jobs, threads)
        ) as items:
            yield from ((fed[n], item) for n, item in items)


class _Maker:
    """Takes a job's inputs through its network, in batches, and writes the rows."""

    def __init__(self, source: Source, job: Job, file: Path) -> None:
        self.job, self._source = job, source
        self._network = job.extractor.network(job.precision)
        self._batch: list[Timed] = []
        metadata = {
            "key": job.key,
            "recipe": job.extractor.recipe(job.precision),
            "arithmetic": self._network.dtype if self._network else "float64",
        }
        if source.media and job.needs != Caption():
            metadata["video_sha256"] = source.media.sha256
        self._writer = trackfile.Writer(file, job.extractor.width, metadata)

    def add(self, item: Timed) -> None:
        self._batch.append(item)
        if len(self._batch) == (self._network.batch_size if self._network else 256):
            self._flush()

    def finish(self) -> None:
        if self._batch:
            self._flush()
        if not self._writer.rows:  # it has no sound, or no caption
            media, duration_s = self._source.media, self._source.duration_s or 1.0
            by_second = media and self.job.needs != Caption()
            spans = (
                Spans.regular(media.rows) if media and by_second else Spans.regular(1, duration_s)
            )
            zeros = np.zeros((len(spans), self.job.extractor.width), np.float32)
            self._writer.append(Track(spans, zeros, np.zeros(len(spans), bool)))
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()

    def _flush(self) -> None:
        batch, self._batch = self._batch, []
        values = np.stack([item.value for item in batch])
        rows = self._network(values) if self._network else values.astype(np.float32)
        start_s, end_s = np.array([(item.start_s, item.end_s) for item in batch], float).T
        if rows.ndim == 3:
            seconds = start_s[:, None] + np.arange(rows.shape[1])
            within = seconds < end_s[:, None]
            rows, start_s, end_s = rows[within], seconds[within], seconds[within] + 1
        if not np.isfinite(rows).all():
            raise InputError(
                f"{self._source.id}: {self.job.extractor.name} overflowed. Set precision to exact."
            )
        self._writer.append(Track(Spans(start_s, end_s), rows, np.ones(len(rows), bool)))
