"""Slots for advertising."""

import math

import pandas as pd

from viewcurve.commands import timeline
from viewcurve.commands.arguments import AnyPath
from viewcurve.errors import InputError
from viewcurve.reporting import slots


def breaks(
    video: AnyPath,
    count: int = 3,
    min_gap: float = 300,
    *,
    margin: float | None = None,
    run: AnyPath | None = None,
    task: str | None = None,
    store: AnyPath | None = None,
) -> pd.DataFrame:
    """`video, time_s, at, score` of the cuts or pauses where the predicted audience is highest.

    They lie `min_gap` seconds apart or more, and `margin` seconds from either end: by default a
    twentieth of the video.
    """
    if count < 1:
        raise InputError(f"--count is {count}. Ask for 1 break or more.")
    for name, value in (("--min-gap", min_gap), ("--margin", margin or 0)):
        if not 0 <= value < math.inf:
            raise InputError(f"{name} is {value:g}. Give a number of seconds, from 0 up.")
    source, clock = timeline.opened(video)
    margin_s = round(clock.duration_s / 20, 1) if margin is None else margin

    found = timeline.of_video(source, clock, run, task, store)
    places = slots.places(found.curve, found.cuts_s, found.pauses)
    try:
        chosen = slots.choose(places, clock.duration_s, count, min_gap, margin_s)
    except InputError as error:
        raise InputError(f"{clock.path}: {error}") from None
    chosen.insert(0, "video", source.id)
    return chosen
