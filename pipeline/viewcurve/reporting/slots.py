"""Choose ad breaks: cuts or pauses, far enough apart, where the predicted audience is highest."""

import bisect

import numpy as np
import pandas as pd

from viewcurve.errors import InputError
from viewcurve.spans import Array, Curve, Spans

AROUND_S = 2.0  # a slot's audience is the mean from this long before it to this long after
_SLACK_S = 1e-6


def places(curve: Curve, cuts_s: Array, pauses: Spans) -> pd.DataFrame:
    """`time_s, at, score` of every place for a break. A pause with a cut in it is that cut."""
    held = (cuts_s[:, None] >= pauses.start_s) & (cuts_s[:, None] <= pauses.end_s)
    uncut_s = ((pauses.start_s + pauses.end_s) / 2)[~held.any(axis=0)]
    at = [*np.where(held.any(axis=1), "cut and pause", "cut"), *["pause"] * len(uncut_s)]
    table = pd.DataFrame({"time_s": np.concatenate([cuts_s, uncut_s]), "at": pd.array(at, "str")})
    table = table.sort_values("time_s", ignore_index=True)
    times_s = table["time_s"].to_numpy()
    around = Spans(times_s - AROUND_S, times_s + AROUND_S)
    return table.assign(score=curve.aligned(around).values).dropna()


def choose(
    places: pd.DataFrame, duration_s: float, count: int, min_gap_s: float, margin_s: float
) -> pd.DataFrame:
    """The `count` places with the highest scores in all, or an error that says what would fit."""
    if places.empty:
        raise InputError("it has no cut and no pause in its sound, so any break would interrupt.")
    inside = places[places["time_s"].between(margin_s, duration_s - margin_s)]
    times_s = inside["time_s"].to_numpy()
    if inside.empty:
        widest_s = np.minimum(places["time_s"], duration_s - places["time_s"]).max()
        raise InputError(
            f"all its cuts and pauses lie within {margin_s:g} s of its start or end. "
            f"One would fit with --margin {int(widest_s)}."
        )
    if (most := _most(times_s, min_gap_s)) < count:
        reason = (
            f"{count} breaks do not fit {min_gap_s:g} s apart. It lasts {duration_s:.0f} s, and "
            f"its {len(times_s)} usable cuts and pauses lie from {times_s[0]:.0f} to "
            f"{times_s[-1]:.0f} s. Ask for --count {most}"
        )
        if len(times_s) < count:
            raise InputError(f"{reason}.")
        gaps_s = range(int(duration_s) + 1)
        too_wide_s = bisect.bisect(gaps_s, False, key=lambda gap_s: _most(times_s, gap_s) < count)
        raise InputError(f"{reason}, or for --min-gap {too_wide_s - 1}.")
    chosen = spaced(times_s, inside["score"].to_numpy(), count, min_gap_s)
    return inside.iloc[chosen].reset_index(drop=True)


def spaced(times_s: Array, scores: Array, count: int, min_gap_s: float) -> list[int]:
    """Which `count` of these ascending times, `min_gap_s` apart, have the highest scores in all."""
    far_enough = np.searchsorted(times_s, times_s - min_gap_s + _SLACK_S)
    earlier = np.minimum(far_enough, np.arange(len(times_s)))  # how many may come before each
    totals = [scores]  # totals[k][i]: the best sum of k + 1 times, of which i is the last
    for _ in range(count - 1):
        best_of_first = np.concatenate([[-np.inf], np.maximum.accumulate(totals[-1])])
        totals.append(scores + best_of_first[earlier])

    chosen, allowed = [], len(times_s)
    for total in reversed(totals):
        chosen.append(int(total[:allowed].argmax()))
        allowed = earlier[chosen[-1]]
    return chosen[::-1]


def _most(times_s: Array, min_gap_s: float) -> int:
    count, last_s = 0, -np.inf
    for time_s in times_s:
        if last_s < time_s - min_gap_s + _SLACK_S:
            count, last_s = count + 1, time_s
    return count
