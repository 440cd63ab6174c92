"""A video as models see it. Training and prediction both take their inputs through here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from viewcurve.audience import columns, trend
from viewcurve.errors import InputError
from viewcurve.spans import Array, Curve, Spans, Track
from viewcurve.store import trackfile
from viewcurve.store.index import Index


@dataclass(frozen=True)
class Inputs:
    """One video's features and target, all on the same steps."""

    steps: Spans
    positions: Array  # each step's middle, from 0 at the video's start to 1 at its end
    tracks: list[Track]
    target: Array  # NaN where there is no label


@dataclass(frozen=True)
class Episode:
    id: str
    duration_s: float
    features: Mapping[str, Path | Track]  # files are read when needed
    labels: Curve | None = None

    def using(self, names: Sequence[str]) -> Self:
        return replace(self, features={name: self.features[name] for name in names})

    def load(self) -> Inputs:
        """The steps are the rows of the finest feature file, or else the video's seconds."""
        stored = {n: trackfile.read(f) for n, f in self.features.items() if isinstance(f, Path)}
        seconds = Spans.regular(math.ceil(self.duration_s))
        steps = max((track.spans for track in stored.values()), key=len, default=seconds)
        tracks = [f if isinstance(f, Track) else stored[n] for n, f in self.features.items()]
        return Inputs(
            steps,
            trend.positions(steps, self.duration_s),
            [track.aligned(steps) for track in tracks],
            self.labels.aligned(steps).values if self.labels else np.full(len(steps), np.nan),
        )


def unlabelled(id: str, duration_s: float, index: Index) -> Episode:
    return Episode(id, duration_s, {name: feature.paths[id] for name, feature in index.items()})


def by_part(targets: pd.DataFrame, split: pd.DataFrame, index: Index) -> dict[str, list[Episode]]:
    """The labelled videos, with the indexed features and any engagement indicators."""
    parts: dict[str, list[Episode]] = {"train": [], "val": [], "test": []}
    indicators = columns.indicators(targets)
    by_video = targets.groupby("video")
    for id, duration_s, part in split[["video", "duration_s", "part"]].itertuples(index=False):
        rows = by_video.get_group(id)
        spans = Spans.of(rows)
        features = dict(unlabelled(id, duration_s, index).features)
        if indicators:
            vectors = rows[indicators].to_numpy(np.float32)
            present = ~np.isnan(vectors).all(axis=1)
            features[columns.ENGAGEMENT] = Track(spans, np.nan_to_num(vectors), present)
        labels = Curve(spans, rows[columns.TARGET].to_numpy())
        parts[part].append(Episode(id, duration_s, features, labels))
    return parts


def on_labels(episode: Episode, predicted: Curve) -> Array:
    """A prediction for each of the episode's label spans."""
    assert episode.labels
    values = predicted.aligned(episode.labels.spans).values
    if len(gaps := np.flatnonzero(np.isnan(values) & ~np.isnan(episode.labels.values))):
        raise InputError(
            f"{episode.id} has a label at {episode.labels.spans.start_s[gaps[0]]:g} s, where its "
            "features have no row. Mend the times in its .npz file, or remove the label."
        )
    return values
