"""What can be asked of a video, and one pass over it that serves all who ask."""

import heapq
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Literal

import numpy as np

from viewcurve.media import cuts, frames, sound
from viewcurve.media.clock import Clock
from viewcurve.media.frames import Shown
from viewcurve.media.pictures import Resizer, Shape


@dataclass(frozen=True)
class Timed:
    """A picture, a second of sound, a caption, or what has been made of them."""

    start_s: float
    end_s: float
    value: Any


@dataclass(frozen=True)
class Pictures:
    """The picture at each of the `seconds`, the one in the `middle`, or `every` frame.

    With `cuts`, a second is divided where a shot starts, so that each shot has its own pictures.
    """

    size: int
    when: Literal["seconds", "middle", "every"] = "seconds"
    shape: Shape = "square"
    cuts: tuple[float, ...] | Literal["detect"] = ()


@dataclass(frozen=True)
class Changes:
    """A `cuts.Change` for every frame."""


@dataclass(frozen=True)
class Shots:
    """For each detected shot, the mean difference between its frames."""


@dataclass(frozen=True)
class Sound:
    """Each second's `sound.Samples`."""


Stream = Pictures | Changes | Shots | Sound
_Arrival = tuple[float, Stream, Timed]


def read(
    clock: Clock, wanted: Collection[Stream], threads: int = 1
) -> Iterator[tuple[Stream, Timed]]:
    """The items of all these streams, about in order of time. The file is decoded once."""
    heard = sound.each_second(clock) if Sound() in wanted else ()
    arrivals = heapq.merge(
        _seen(clock, [stream for stream in wanted if not isinstance(stream, Sound)], threads),
        ((t, Sound(), Timed(t, t + 1, samples)) for t, samples in enumerate(heard)),
        key=lambda arrival: arrival[0],
    )
    return ((stream, item) for _, stream, item in arrivals)


def _seen(clock: Clock, wanted: list[Stream], threads: int) -> Iterator[_Arrival]:
    pictures = [stream for stream in wanted if isinstance(stream, Pictures)]
    samplers = {s: _Sampler(clock, s) for s in pictures if s.when != "every"}
    resizers = {s: Resizer(s.size, s.shape, clock.pixel_aspect) for s in pictures}
    source: Iterator[tuple[Shown, cuts.Change | None]]
    if len(pictures) < len(wanted) or any(stream.cuts == "detect" for stream in pictures):
        source = cuts.each(frames.every(clock, threads))
    elif len(samplers) < len(pictures):
        source = ((shown, None) for shown in frames.every(clock, threads))
    elif samplers:
        times_s = np.unique(np.concatenate([sampler.times_s for sampler in samplers.values()]))
        source = ((shown, None) for shown in frames.at(clock, times_s, threads))
    else:
        return

    shot_start_s, differences = 0.0, list[float]()
    for shown, change in source:
        start_s, end_s = round(shown.start_s, 6), round(min(shown.end_s, clock.length_s), 6)
        is_cut = bool(change and change.is_cut and start_s < end_s)
        for stream, sampler in samplers.items():
            rows = sampler.rows(shown, is_cut and stream.cuts == "detect", resizers[stream])
            yield from ((max(row.start_s, start_s), stream, row) for row in rows)
        if start_s >= end_s:
            continue
        for stream in pictures:
            if stream.when == "every":
                yield start_s, stream, Timed(start_s, end_s, resizers[stream](shown.frame))
        if Changes() in wanted:
            yield start_s, Changes(), Timed(start_s, end_s, change)
        if Shots() in wanted and change:
            if is_cut:
                yield start_s, Shots(), Timed(shot_start_s, start_s, fmean(differences))
                shot_start_s, differences = start_s, []
            differences.append(0.0 if is_cut else change.difference)

    if Shots() in wanted:
        yield clock.rows, Shots(), Timed(shot_start_s, clock.length_s, fmean(differences))
    yield from ((clock.rows, stream, sampler.last()) for stream, sampler in samplers.items())


class _Sampler:
    """Rows that tile a video, each with the picture on screen at its own time."""

    def __init__(self, clock: Clock, stream: Pictures) -> None:
        given = () if stream.cuts == "detect" else stream.cuts
        if stream.when == "middle":
            self._starts_s, self.times_s = np.zeros(1), np.array([clock.duration_s / 2])
        else:
            self._starts_s = np.union1d(np.arange(clock.rows), given)
            # People round a cut's time, perhaps to just before the shot's first frame.
            late_s = np.isin(self._starts_s, given) * clock.frame_s / 2
            self.times_s = np.maximum.accumulate(self._starts_s + late_s)
        self._end_s = clock.length_s if stream.when == "middle" else float(clock.rows)
        self._next = 0
        self._start_s, self._picture = 0.0, None  # of the row whose end is not known yet

    def rows(self, shown: Shown, is_cut: bool, resize: Resizer) -> Iterator[Timed]:
        """The rows that this frame ends."""
        starts_s = {round(shown.start_s, 6)} if is_cut else set()
        while self._next < len(self.times_s) and shown.outlasts(self.times_s[self._next]):
            starts_s.add(float(self._starts_s[self._next]))
            self._next += 1
        picture: Any = resize(shown.frame) if starts_s else None
        for start_s in sorted(starts_s):
            if start_s > self._start_s:
                yield Timed(self._start_s, start_s, self._picture)
            self._start_s, self._picture = start_s, picture

    def last(self) -> Timed:
        return Timed(self._start_s, self._end_s, self._picture)
