"""Train one run on one split, and predict its held-out videos."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from viewcurve import episodes, paths
from viewcurve.audience import columns
from viewcurve.audience.targets import Target
from viewcurve.episodes import Episode
from viewcurve.errors import InputError
from viewcurve.evaluation.metrics import Metrics
from viewcurve.models.base import Lesson, Model
from viewcurve.runs import Input, Run, Single
from viewcurve.store.index import Index


@dataclass(frozen=True)
class Experiment:
    """Standardised targets, their split, and the features of their videos."""

    targets: pd.DataFrame
    split: pd.DataFrame
    index: Index

    @classmethod
    def of_task(cls, task: str, index: Index) -> Self:
        """As the project's earlier stages left it."""
        return cls(pd.read_parquet(paths.targets(task)), pd.read_parquet(paths.split(task)), index)

    @cached_property
    def _parts(self) -> dict[str, list[Episode]]:
        return episodes.by_part(self.targets, self.split, self.index)

    def train(
        self, model: Model, features: Sequence[str], target: Target, metrics: Metrics
    ) -> Single:
        inputs = [self._input(name) for name in features]
        train, val = ([e.using(features) for e in self._parts[part]] for part in ("train", "val"))
        known = np.concatenate([episode.labels.values for episode in train if episode.labels])
        if not np.nanstd(known):
            raise InputError(
                f"'{target.column}' is constant within every training video, so there is no curve "
                "to learn. Check that column of the labels, or set scope to dataset."
            )
        fitted = model.fit(Lesson(train, val, target.per_video(self.targets), metrics))
        return Single(model, inputs, target.model_dump(mode="json"), fitted)

    def held_out(self, run: Run, parts: Sequence[str] = ("val", "test")) -> pd.DataFrame:
        """The label spans of those parts, with `part` and the run's `score`."""
        by_video = self.targets.drop(columns=columns.indicators(self.targets)).groupby("video")
        tables = [
            by_video.get_group(episode.id).assign(
                part=part, score=episodes.on_labels(episode, run.predict(episode))
            )
            for part in parts
            for episode in self._parts[part]
        ]
        return pd.concat(tables).dropna(subset="score").reset_index(drop=True)

    def _input(self, name: str) -> Input:
        if name != columns.ENGAGEMENT:
            feature = self.index[name]
            return Input(name, feature.width, feature.row_s, feature.recipe)
        if not (indicators := columns.indicators(self.targets)):
            raise InputError(
                f"The labels have no engagement columns ({', '.join(columns.INDICATORS)}). "
                f"Add some, or remove the run that takes '{name}'."
            )
        return Input(name, len(indicators), [], None)
