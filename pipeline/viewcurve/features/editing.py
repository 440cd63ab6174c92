"""Cheap signs of how a video was cut and mixed, for each second."""

from collections import deque
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from viewcurve.features.base import Extractor, Needs
from viewcurve.media import cuts
from viewcurve.media.clock import Clock
from viewcurve.media.sound import RATE_HZ
from viewcurve.media.streams import Changes, Sound, Timed

_RECENT_S = 10
_PARTS = 20
_QUIETEST = 1e-10  # -100 dB


class Editing(Extractor):
    """Motion, the number of cuts, and the cuts a second over the last ten seconds.

    Motion is the sum of the differences between frames, cuts aside, in percent of full scale.
    """

    name: ClassVar[str] = "editing"
    revision: ClassVar[int] = cuts.REVISION

    @property
    def width(self) -> int:
        return 3

    @property
    def needs(self) -> Needs:
        return Changes()

    def inputs(self, items: Iterator[Timed]) -> Iterator[Timed]:
        recent: deque[int] = deque(maxlen=_RECENT_S)
        for second, changes in enumerate(_by_second(items)):
            recent.append(sum(change.is_cut for change in changes))
            motion = sum(change.difference for change in changes if not change.is_cut)
            yield Timed(second, second + 1, np.array([motion, recent[-1], np.mean(recent)]))


class Loudness(Extractor):
    """In dB of full scale: the level, the level of the loudest twentieth, and their spread."""

    name: ClassVar[str] = "loudness"
    revision: ClassVar[int] = 1

    @property
    def width(self) -> int:
        return 3

    @property
    def needs(self) -> Needs:
        return Sound()

    def inputs(self, items: Iterator[Timed]) -> Iterator[Timed]:
        for second in items:
            samples = np.pad(second.value / 2**15, [(0, RATE_HZ - len(second.value)), (0, 0)])
            power = np.maximum((samples**2).reshape(_PARTS, -1).mean(1), _QUIETEST)
            levels = 10 * np.log10(power)
            row = np.array([10 * np.log10(power.mean()), levels.max(), levels.std()])
            yield Timed(second.start_s, second.end_s, row)


def _by_second(frames: Iterator[Timed]) -> Iterator[list[cuts.Change]]:
    """The changes that happen in each second. A frame may stay for many."""
    second, end_s, changes = 0, 0.0, list[cuts.Change]()
    for frame in frames:
        while frame.start_s >= second + 1:
            yield changes
            second, changes = second + 1, []
        changes.append(frame.value)
        end_s = frame.end_s
    for _ in range(second, max(Clock.rows_before(end_s), 1)):
        yield changes
        changes = []
