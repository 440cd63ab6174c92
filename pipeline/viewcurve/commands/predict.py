"""Scores for new videos."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from viewcurve import catalog, console, episodes, runs, trained
from viewcurve.audience.columns import ENGAGEMENT
from viewcurve.commands import arguments
from viewcurve.commands.arguments import AnyPath
from viewcurve.errors import InputError
from viewcurve.features import extraction, imported, registry
from viewcurve.sources import Source
from viewcurve.store.cache import Store
from viewcurve.store.index import Index


def predict(
    videos: AnyPath | Iterable[AnyPath],
    run: AnyPath | None = None,
    *,
    task: str | None = None,
    store: AnyPath | None = None,
) -> pd.DataFrame:
    """A table of `video, start_s, end_s, score`.

    A curve run gives a row a second, or a row per row of an .npz file. A clip run gives a row a
    video, in the label's own units. A shot run gives a row a shot, best first, with its `rank`.

    `run` is a run's folder, or its name in the current project. By default it is the project's
    best on validation for `task`, which is a task's name or kind, and by default the curve task.
    """
    folder = trained.find(None if run is None else Path(run), task)
    loaded = runs.load(folder)
    if any(feature.name == ENGAGEMENT for feature in loaded.inputs):
        raise InputError(
            f"The run {folder.name} predicts from engagement indicators, which a video has only "
            "once it has had an audience. Choose a run on picture and sound with --run."
        )
    sources = catalog.of_paths(arguments.paths(videos))
    index = _features(loaded, folder, sources, Store(store))

    tables = []
    with console.progress("predict", len(sources), "video") as bar:
        for source in sources:
            if source.duration_s is None:
                raise imported.untimed(source.id)
            steps = episodes.whole(source.duration_s) if loaded.task.kind == "clip" else None
            curve = loaded.predict(episodes.unlabelled(source.id, source.duration_s, index, steps))
            table = pd.DataFrame({"video": source.id, **vars(curve.spans), "score": curve.values})
            tables.append(_ranked(table) if loaded.task.kind == "shot" else table)
            bar.update()
    return pd.concat(tables, ignore_index=True)


def _ranked(shots: pd.DataFrame) -> pd.DataFrame:
    ordered = shots.sort_values("score", ascending=False, kind="stable")
    return ordered.assign(rank=range(1, len(shots) + 1))


def _features(run: runs.Run, folder: Path, sources: list[Source], store: Store) -> Index:
    """The run's inputs, made by the recipes that it was trained on."""
    for feature in run.inputs:
        if not feature.recipe and (lacking := [s for s in sources if not s.precomputed]):
            raise InputError(
                f"The run {folder.name} was trained on precomputed '{feature.name}' features, "
                f"which we cannot compute for {lacking[0].id}. Pass an .npz file that has them."
            )
    wanted = [registry.from_recipe(f.name, f.recipe, str(folder)) for f in run.inputs]
    index = extraction.extract_missing(sources, wanted, store)
    for feature in run.inputs:
        if (width := index[feature.name].width) != feature.width:
            raise InputError(
                f"The run {folder.name} takes '{feature.name}' {feature.width} wide, but the .npz "
                f"files hold it {width} wide. Compute it as it was computed for training."
            )
        (shortest, longest), trained_s = index[feature.name].row_s, feature.row_s
        stepped = run.task.kind == "curve" and not index[feature.name].recipe
        if stepped and (shortest < trained_s[0] / 1.5 or longest > trained_s[1] * 1.5):
            raise InputError(
                f"The run {folder.name} learnt from '{feature.name}' rows of {trained_s[0]:g} to "
                f"{trained_s[1]:g} s, but these are {shortest:g} to {longest:g} s. Compute them "
                "at the step that was used for training."
            )
    return index
