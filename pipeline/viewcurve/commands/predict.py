"""Scores for new videos."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from viewcurve import catalog, runs, scoring, trained
from viewcurve.commands import arguments
from viewcurve.commands.arguments import AnyPath
from viewcurve.errors import InputError
from viewcurve.evaluation.runfiles import RunFiles
from viewcurve.features.extraction import Extracted
from viewcurve.features.registry import EXTRACTORS
from viewcurve.models.base import Fitted
from viewcurve.models.histface import HistFace
from viewcurve.sources import Source
from viewcurve.store.cache import Store


class PartlyScoredError(InputError):
    """Some videos cannot be decoded. `scores` has the others'."""

    def __init__(self, message: str, scores: pd.DataFrame) -> None:
        super().__init__(message)
        self.scores = scores


def predict(
    videos: AnyPath | Iterable[AnyPath],
    run: AnyPath | None = None,
    *,
    task: str | None = None,
    caption: str = "",
    table: AnyPath | None = None,
    mediaeval: AnyPath | None = None,
    trec: AnyPath | None = None,
    store: AnyPath | None = None,
    skip_bad: bool = False,
) -> pd.DataFrame:
    """A table of `video, start_s, end_s, score`.

    A curve run gives a row a second, or a row per row of an .npz file. A clip run gives a row a
    video, in the label's own units. A shot run gives a row a shot, best first, with its `rank`
    within its `film`.

    `run` is a run's folder, its name in the current project, or `histface`, which needs no
    training. By default it is the project's best on validation for `task`, which is a task's name
    or kind, and by default the curve task. `table` gives captions and groups, as videos.csv does,
    and `caption` one for all the videos. `mediaeval` and `trec` are run files to write. A video
    that cannot be decoded is an error once the others are scored, unless `skip_bad`.
    """
    if run == HistFace.kind and not trained.folders(HistFace.kind):
        folder, loaded = Path(run), _untrained(HistFace())
    else:
        folder = trained.find(None if run is None else Path(run), task)
        loaded = runs.load(folder)
    if task in ("curve", "clip", "shot") and task != loaded.task.kind:
        raise InputError(
            f"The run {folder.name} is for a {loaded.task.kind} task. Leave out --task."
        )
    run_files = RunFiles.of(mediaeval, trec, loaded.task.kind)
    sources = [replace(s, caption=caption) for s in catalog.of_paths(arguments.paths(videos))]
    scores, bad = scoring.score(
        loaded, folder, sources, Store(store), Path(table) if table else None
    )
    if len(scores):
        run_files.write(scores, sources, folder.resolve().name)
    try:
        Extracted({}, bad).settle(skip_bad and len(scores) > 0)
    except InputError as error:
        raise PartlyScoredError(str(error), scores) from None
    return scores


def of_sources(sources: Sequence[Source], folder: Path, store: Store) -> pd.DataFrame:
    """The same, for videos that are catalogued already."""
    scores, bad = scoring.score(runs.load(folder), folder, sources, store)
    Extracted({}, bad).insist()
    return scores


def _untrained(model: HistFace) -> runs.Run:
    extractors = [EXTRACTORS[name]() for name in model.only_features]
    inputs = [runs.Input(e.name, e.width, [1, 1], e.recipe("fast")) for e in extractors]
    return runs.Single(model, inputs, runs.Task("shot"), {}, Fitted({}))
