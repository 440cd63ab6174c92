"""Scores for new videos."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from viewcurve import catalog, console, episodes, paths, runs
from viewcurve.audience.columns import ENGAGEMENT
from viewcurve.commands import arguments
from viewcurve.commands.arguments import AnyPath
from viewcurve.errors import InputError, suggest
from viewcurve.features import extraction, imported, registry
from viewcurve.sources import Source
from viewcurve.store.cache import Store
from viewcurve.store.index import Index


def predict(
    videos: AnyPath | Iterable[AnyPath],
    run: AnyPath | None = None,
    *,
    store: AnyPath | None = None,
) -> pd.DataFrame:
    """A table of `video, start_s, end_s, score`: a row a second, or a row per row of an .npz file.

    `run` is a run's folder, or its name in the current project. By default it is the project's
    best on validation, of those that need only picture and sound.
    """
    folder = _find(run)
    trained = runs.load(folder)
    if any(feature.name == ENGAGEMENT for feature in trained.inputs):
        raise InputError(
            f"The run {folder.name} predicts from engagement indicators, which a video has only "
            "once it has had an audience. Choose a run on picture and sound with --run."
        )
    sources = catalog.of_paths(arguments.paths(videos))
    index = _features(trained, folder, sources, Store(store))

    tables = []
    with console.progress("predict", len(sources), "video") as bar:
        for source in sources:
            if source.duration_s is None:
                raise imported.untimed(source.id)
            curve = trained.predict(episodes.unlabelled(source.id, source.duration_s, index))
            tables.append({"video": source.id, **vars(curve.spans), "score": curve.values})
            bar.update()
    return pd.concat(map(pd.DataFrame, tables), ignore_index=True)


def _features(trained: runs.Run, folder: Path, sources: list[Source], store: Store) -> Index:
    """The run's inputs, made by the recipes that it was trained on."""
    for feature in trained.inputs:
        if not feature.recipe and (lacking := [s for s in sources if not s.precomputed]):
            raise InputError(
                f"The run {folder.name} was trained on precomputed '{feature.name}' features, "
                f"which we cannot compute for {lacking[0].id}. Pass an .npz file that has them."
            )
    wanted = [registry.from_recipe(f.name, f.recipe, str(folder)) for f in trained.inputs]
    index = extraction.extract_missing(sources, wanted, store)
    for feature in trained.inputs:
        if (width := index[feature.name].width) != feature.width:
            raise InputError(
                f"The run {folder.name} takes '{feature.name}' {feature.width} wide, but the .npz "
                f"files hold it {width} wide. Compute it as it was computed for training."
            )
        (shortest, longest), trained_s = index[feature.name].row_s, feature.row_s
        if shortest < trained_s[0] / 1.5 or longest > trained_s[1] * 1.5:
            raise InputError(
                f"The run {folder.name} learnt from '{feature.name}' rows of {trained_s[0]:g} to "
                f"{trained_s[1]:g} s, but these are {shortest:g} to {longest:g} s. Compute them "
                "at the step that was used for training."
            )
    return index


def _find(run: AnyPath | None) -> Path:
    if run is not None and Path(run, runs.MANIFEST).exists():
        return Path(run)
    root = paths.project_root() or Path()
    trained = [
        manifest.parent
        for folder in (paths.RUNS, paths.ENSEMBLES)
        for manifest in (root / folder).glob(f"*/{runs.MANIFEST}")
    ]
    name = _best(root / paths.RESULTS) if run is None else str(run)
    named = [folder for folder in trained if folder.name == name]
    if not named:
        cure = suggest(name, (folder.name for folder in trained)) or "Train with `dvc repro`."
        raise InputError(f"There is no trained run or run's folder '{name}'. {cure}")
    if len(named) > 1:
        raise InputError(f"There are both {named[0]} and {named[1]}. Delete the one that is stale.")
    return named[0]


def _best(results: Path) -> str:
    if not results.exists():
        raise InputError(
            f"There is no {paths.RESULTS} to choose a run from. Train with `dvc repro`, or name a "
            "run's folder with --run."
        )
    table = pd.read_csv(results, dtype=str, keep_default_na=False)
    table["val_srcc"] = pd.to_numeric(table["val_srcc"])
    if table["task"].nunique() > 1:
        raise InputError("This project has several tasks. Name a run with --run.")
    usable = [bool(names) and ENGAGEMENT not in names.split("+") for names in table["features"]]
    ranked = table[usable].sort_values("val_srcc", ascending=False, kind="stable")
    if ranked.empty:
        raise InputError("No run here takes picture or sound alone. Add one to params.yaml.")
    console.say(f"Using {ranked['run'].iloc[0]}, the best run on the validation videos.")
    return str(ranked["run"].iloc[0])
