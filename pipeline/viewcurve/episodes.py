"""A video as models see it. Training and prediction both take their inputs through here."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from viewcurve.audience import columns, kinds, trend
from viewcurve.errors import InputError
from viewcurve.spans import Array, Curve, Spans, Track
from viewcurve.store import trackfile
from viewcurve.store.index import Index

Encoders = Mapping[str, Callable[[Track], Track]]  # by feature: what its rows become, when read


@dataclass(frozen=True)
class Inputs:
    """One video's features and target, all on the same steps."""

    steps: Spans
    positions: Array  # each step's middle, from 0 at the video's start to 1 at its end
    tracks: list[Track]
    target: Array  # NaN where there is no label
    rows: Sequence[Track] = ()  # the features on their own spans, not averaged onto the steps


@dataclass(frozen=True)
class Episode:
    id: str
    duration_s: float
    features: Mapping[str, Path | Track]  # files are read when needed
    labels: Curve | None = None
    steps: Spans | None = None  # its shots, or the whole clip; None for a curve
    group: str = ""
    imported: Collection[str] = ()  # the features that no extractor of ours made
    encoders: Encoders = field(default_factory=dict)

    def using(self, names: Sequence[str], encoders: Encoders | None = None) -> Self:
        features = {name: self.features[name] for name in names}
        return replace(self, features=features, encoders=encoders or self.encoders)

    def load(self) -> Inputs:
        rows = {
            n: trackfile.read(f) if isinstance(f, Path) else f for n, f in self.features.items()
        }
        rows |= {n: encode(rows[n]) for n, encode in self.encoders.items() if n in rows}
        steps = self.steps or self._curve_steps(rows)
        return Inputs(
            steps,
            trend.positions(steps, self.duration_s),
            [track.aligned(steps) for track in rows.values()],
            self.labels.aligned(steps).values if self.labels else np.full(len(steps), np.nan),
            list(rows.values()),
        )

    def _curve_steps(self, rows: Mapping[str, Track]) -> Spans:
        """The seconds. Imported features bring their own steps, and the finest of all win."""
        seconds = Spans.regular(math.ceil(self.duration_s))
        files = [name for name, feature in self.features.items() if isinstance(feature, Path)]
        steps = [rows[name].spans if name in self.imported else seconds for name in files]
        return max(steps, key=len, default=seconds)


@dataclass(frozen=True)
class Film(Episode):
    """Files that are one shot or key frame each, laid end to end as if they were one video."""

    files: Sequence[Episode] = ()

    @classmethod
    def of(cls, name: str, files: Sequence[Episode]) -> Self:
        steps = _end_to_end(files, [file.steps or whole(file.duration_s) for file in files])
        values = [file.labels.values for file in files if file.labels]
        labels = Curve(steps, np.concatenate(values)) if values else None
        return cls(name, float(steps.end_s[-1]), {}, labels, steps, group=name, files=files)

    def using(self, names: Sequence[str], encoders: Encoders | None = None) -> Self:
        return replace(self, files=[file.using(names, encoders) for file in self.files])

    def load(self) -> Inputs:
        joined = {
            str(number): Track(
                _end_to_end(self.files, [track.spans for track in tracks]),
                np.concatenate([track.vectors for track in tracks]),
                np.concatenate([track.present for track in tracks]),
            )
            for number, tracks in enumerate(zip(*(f.load().rows for f in self.files), strict=True))
        }
        inputs = Episode(self.id, self.duration_s, joined, self.labels, self.steps).load()
        return replace(inputs, positions=np.full(len(self.files), 0.5))  # files have no order


def whole(duration_s: float) -> Spans:
    return Spans.regular(1, duration_s)


def unlabelled(id: str, duration_s: float, index: Index, steps: Spans | None = None) -> Episode:
    paths = {name: feature.paths[id] for name, feature in index.items()}
    imported = [name for name, feature in index.items() if not feature.recipe]
    return Episode(id, duration_s, paths, steps=steps, imported=imported)


def by_part(targets: pd.DataFrame, split: pd.DataFrame, index: Index) -> dict[str, list[Episode]]:
    """The labelled videos or films, with the indexed features and any engagement indicators."""
    indicators = targets[columns.indicators(targets)].to_numpy(np.float32)
    times, values = Spans.of(targets), targets[columns.TARGET].to_numpy()
    by_video, is_curve = targets.groupby("video").indices, kinds.of(targets) == "curve"
    about = split.join(targets.groupby("video")[["group", columns.FILM]].first(), on="video")
    films: dict[tuple[str, str], list[Episode]] = {}
    for video in about.itertuples(index=False):
        rows = by_video[video.video]
        spans = Spans(times.start_s[rows], times.end_s[rows])
        episode = unlabelled(video.video, video.duration_s, index, None if is_curve else spans)
        features = dict(episode.features)
        if (vectors := indicators[rows]).size:
            present = ~np.isnan(vectors).all(axis=1)
            features[columns.ENGAGEMENT] = Track(spans, np.nan_to_num(vectors), present)
        labels = Curve(spans, values[rows])
        episode = replace(episode, features=features, labels=labels, group=video.group)
        films.setdefault((video.part, video.film), []).append(episode)

    parts: dict[str, list[Episode]] = {"train": [], "val": [], "test": []}
    for (part, name), files in films.items():
        parts[part].append(files[0] if [f.id for f in files] == [name] else Film.of(name, files))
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


def _end_to_end(files: Sequence[Episode], spans: Sequence[Spans]) -> Spans:
    """Each file's spans, cut off at its end and moved to where it lies in the film."""
    lengths_s = np.ceil([file.duration_s for file in files])
    counts = [len(of_file) for of_file in spans]
    offset_s, limit_s = (np.repeat(a, counts) for a in (lengths_s.cumsum() - lengths_s, lengths_s))
    return Spans(
        offset_s + np.minimum(np.concatenate([of_file.start_s for of_file in spans]), limit_s),
        offset_s + np.minimum(np.concatenate([of_file.end_s for of_file in spans]), limit_s),
    )
