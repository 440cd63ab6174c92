"""A video's shots, as a track: a row from each hard cut to the next."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from viewcurve.features.base import Extractor, Needs
from viewcurve.media import cuts
from viewcurve.media.streams import Shots as ShotStream
from viewcurve.media.streams import Timed


class Shots(Extractor):
    """Each shot's log length in seconds, and its mean change from frame to frame."""

    name: ClassVar[str] = "shots"
    revision: ClassVar[int] = cuts.REVISION

    @property
    def width(self) -> int:
        return 2

    @property
    def needs(self) -> Needs:
        return ShotStream()

    def inputs(self, items: Iterator[Timed]) -> Iterator[Timed]:
        for shot in items:
            row = np.array([np.log(shot.end_s - shot.start_s), shot.value])
            yield Timed(shot.start_s, shot.end_s, row)
