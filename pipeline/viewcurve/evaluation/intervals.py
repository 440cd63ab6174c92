"""95% intervals of a metric, and of the difference between two runs, bootstrapped over videos."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from viewcurve.errors import InputError
from viewcurve.spans import Array

ENOUGH_VIDEOS = 10  # with 5, one interval in ten misses the true figure; with 3, one in four
_RESAMPLES = 2000


@dataclass(frozen=True)
class Figure:
    """One metric of one run, ready to be taken on any choice of its videos."""

    name: str
    videos: list[str]  # in order of name; for shots, their films
    on: Callable[[Array], float | None]  # from indices into `videos`, which may repeat
    unscored: int = 0  # how many of the videos do not have this metric


@dataclass(frozen=True)
class Interval:
    value: float
    low: float | None  # None for a single video
    high: float | None
    videos: int

    @property
    def sign(self) -> int:
        """1 or -1 where the figure is clearly above or below 0, and 0 where that may be noise."""
        if self.low is None or self.high is None or self.videos < ENOUGH_VIDEOS:
            return 0
        return (self.low > 0) - (self.high < 0)


@dataclass(frozen=True)
class Bootstrap:
    """A figure on its videos, and on each resample of them. NaN is where it is undefined."""

    videos: list[str]
    value: float
    resampled: Array
    unscored: int = 0

    def __sub__(self, other: "Bootstrap") -> "Bootstrap":
        """Paired, since the same videos are always resampled alike."""
        if self.videos != other.videos:
            raise InputError(
                "Runs that were tested on different videos cannot be compared. Give them one "
                "split, and run `dvc repro`."
            )
        differences = self.value - other.value, self.resampled - other.resampled
        return Bootstrap(self.videos, *differences, max(self.unscored, other.unscored))

    def interval(self) -> Interval | None:
        count = len(self.videos) - self.unscored
        defined = self.resampled[~np.isnan(self.resampled)]
        if np.isnan(self.value):
            return None
        if count < 2:
            return Interval(self.value, None, None, count)
        # Plain percentiles are too narrow for few videos, so they widen as Student's t does.
        tail = special.ndtr(special.stdtrit(count - 1, 0.025) * np.sqrt(count / (count - 1)))
        low, high = np.quantile(defined, [tail, 1 - tail]).tolist()
        return Interval(self.value, low, high, count)


def bootstrap(figure: Figure) -> Bootstrap:
    count, random = len(figure.videos), np.random.default_rng(0)
    draws = (random.integers(count, size=count) for _ in range(_RESAMPLES))
    values = np.array([figure.on(np.arange(count)), *map(figure.on, draws)], float)
    return Bootstrap(figure.videos, float(values[0]), values[1:], figure.unscored)


def cells(name: str, found: Interval | None) -> dict[str, float | None]:
    """An interval as it stands in metrics files and tables."""
    values = (found.value, found.low, found.high) if found else (None, None, None)
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def from_cells(line: Mapping[str, Any], name: str) -> Interval | None:
    if line.get(name) is None:
        return None
    scored = line["videos"] - int(line.get("constant_videos") or 0)
    return Interval(line[name], line.get(f"{name}_low"), line.get(f"{name}_high"), scored)
