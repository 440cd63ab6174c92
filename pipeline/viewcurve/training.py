"""Train one run on one split, and predict its held-out videos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from viewcurve import episodes, paths
from viewcurve.audience import columns, kinds
from viewcurve.audience.kinds import Kind
from viewcurve.audience.targets import Target
from viewcurve.episodes import Episode, Film
from viewcurve.errors import InputError
from viewcurve.evaluation.metrics import Metrics
from viewcurve.models.base import Lesson, Model
from viewcurve.models.vocabulary import Vocabulary, words_in
from viewcurve.runs import Input, Run, Single, Task
from viewcurve.spans import Curve
from viewcurve.store import trackfile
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

    @property
    def kind(self) -> Kind:
        return kinds.of(self.targets)

    def train(
        self, model: Model, features: Sequence[str], target: Target, metrics: Metrics
    ) -> Single:
        model.check_task(self.kind)
        inputs = [self._input(name) for name in features]
        task = self._task(target)
        words = {i.name: self._vocabulary(i.name, n) for i in inputs if (n := words_in(i.recipe))}
        train, val = (
            [_scaled(episode.using(features, words), task) for episode in self._parts[part]]
            for part in ("train", "val")
        )
        lesson = Lesson(train, val, target.per_video(self.kind), metrics, self.kind, features)
        stored = (self.index[name] for name in features if name in self.index)
        weights = {name: Path(file) for feature in stored for name, file in feature.files.items()}
        asked = target.model_dump(mode="json")
        return Single(model, inputs, task, asked, model.fit(lesson), words, weights)

    def held_out(self, run: Run, parts: Sequence[str] = ("val", "test")) -> pd.DataFrame:
        """The label spans of those parts, with `part` and the run's `score`."""
        by_film = self.targets.groupby(columns.FILM).indices
        chosen = [(part, episode) for part in parts for episode in self._parts[part]]
        scored = [{"part": part} | _scores(run, episode) for part, episode in chosen]
        rows = self.targets.iloc[np.concatenate([by_film[episode.id] for _, episode in chosen])]
        table = rows.drop(columns=columns.indicators(rows)).reset_index(drop=True)
        table = table.join(pd.concat(map(pd.DataFrame, scored), ignore_index=True))
        return table.dropna(subset="score").reset_index(drop=True)

    def _task(self, target: Target) -> Task:
        known = np.concatenate([e.labels.values for e in self._parts["train"] if e.labels])
        if not (spread := float(np.nanstd(known))):
            if self.kind == "curve":
                raise InputError(
                    f"'{target.column}' is constant within every training video, so there is no "
                    "curve to learn. Check that column of the labels, or set scope to dataset."
                )
            raise InputError(
                f"'{target.column}' is the same for every training {self.kind}, so there is "
                "nothing to learn. Check that column of the labels."
            )
        if self.kind == "clip":
            return Task(self.kind, float(np.nanmean(known)), spread)
        return Task(self.kind, of_files=any(isinstance(e, Film) for e in self._parts["train"]))

    def _vocabulary(self, name: str, words: int) -> Vocabulary:
        videos = self.split["video"][self.split["part"] == "train"]
        tracks = (trackfile.read(self.index[name].paths[video]) for video in videos)
        return Vocabulary.fit(tracks, len(videos), words)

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


def _scaled(episode: Episode, task: Task) -> Episode:
    assert episode.labels
    values = (episode.labels.values - task.mean) / task.spread
    return replace(episode, labels=Curve(episode.labels.spans, values))


def _scores(run: Run, episode: Episode) -> dict[str, Any]:
    members = run.of_members(episode) if isinstance(run, Single) else {}
    return {"score": episodes.on_labels(episode, run.predict(episode))} | {
        columns.MEMBER + name: scores for name, scores in members.items()
    }
