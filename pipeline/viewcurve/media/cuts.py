"""Find hard cuts, from FFmpeg's measure of how much each frame differs from the one before."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from viewcurve.media import filters
from viewcurve.media.frames import Shown

REVISION = 1
_SPIKE = 6.5  # percent of full scale
_SLIDE_S = 0.4  # a frame that stays this long is no part of a movement


@dataclass(frozen=True)
class Change:
    difference: float  # mean absolute, in percent of full scale
    is_cut: bool


def each(frames: Iterator[Shown]) -> Iterator[tuple[Shown, Change]]:
    """A cut differs far more than the frames around it do, which movement and flashes don't.

    scdet's own score looks only backwards, and so takes the start of a fast movement for a cut.
    """
    measure = filters.Chain(("scale", "64:36:flags=area"), ("format", "rgb24"), ("scdet", "t=100"))
    measured = ((s, float(measure(s.frame).metadata["lavfi.scd.mafd"])) for s in frames)
    before: deque[float] = deque(maxlen=2)  # two, since animation shows each drawing twice
    for (shown, difference), (_, after) in pairwise(chain(measured, [(None, 0.0)])):
        assert shown
        is_slide = shown.end_s - shown.start_s >= _SLIDE_S and shown.end_s < float("inf")
        around = 0.0 if is_slide else max([*before, after])
        yield shown, Change(difference, difference - around > _SPIKE)
        before.append(difference)
