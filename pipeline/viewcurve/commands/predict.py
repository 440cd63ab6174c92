"""Scores for new videos."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from viewcurve import catalog, console, episodes, runs, trained
from viewcurve.audience import about
from viewcurve.audience.columns import ENGAGEMENT, FILM
from viewcurve.commands import arguments
from viewcurve.commands.arguments import AnyPath
from viewcurve.episodes import Episode, Film
from viewcurve.errors import InputError
from viewcurve.evaluation.runfiles import RunFiles
from viewcurve.features import extraction, imported, registry
from viewcurve.media import container
from viewcurve.sources import Source
from viewcurve.store.cache import Store
from viewcurve.store.index import Index


def predict(
    videos: AnyPath | Iterable[AnyPath],
    run: AnyPath | None = None,
    *,
    task: str | None = None,
    table: AnyPath | None = None,
    mediaeval: AnyPath | None = None,
    trec: AnyPath | None = None,
    store: AnyPath | None = None,
) -> pd.DataFrame:
    """A table of `video, start_s, end_s, score`.

    A curve run gives a row a second, or a row per row of an .npz file. A clip run gives a row a
    video, in the label's own units. A shot run gives a row a shot, best first, with its `rank`
    within its `film`.

    `run` is a run's folder, or its name in the current project. By default it is the project's
    best on validation for `task`, which is a task's name or kind, and by default the curve task.
    `table` gives captions and groups, as videos.csv does. `mediaeval` and `trec` are run files to
    write.
    """
    folder = trained.find(None if run is None else Path(run), task)
    loaded = _load(folder)
    run_files = RunFiles.of(mediaeval, trec, loaded.task.kind)
    sources = catalog.of_paths(arguments.paths(videos))
    scores = _scores(loaded, folder, sources, Store(store), Path(table) if table else None)
    run_files.write(scores, sources, folder.resolve().name)
    return scores


def of_sources(sources: Sequence[Source], folder: Path, store: Store) -> pd.DataFrame:
    """The same, for videos that are catalogued already."""
    return _scores(_load(folder), folder, sources, store, None)


def _load(folder: Path) -> runs.Run:
    run = runs.load(folder)
    if any(feature.name == ENGAGEMENT for feature in run.inputs):
        raise InputError(
            f"The run {folder.name} predicts from engagement indicators, which a video has only "
            "once it has had an audience. Choose a run on picture and sound with --run."
        )
    return run


def _scores(
    run: runs.Run, folder: Path, sources: Sequence[Source], store: Store, table: Path | None
) -> pd.DataFrame:
    known = about.read(sources, table) if table or run.task.kind != "curve" else None
    films = {} if known is None else _films(run.task, sources, known["group"].to_dict())
    index = _features(run, folder, sources, store)

    alone: list[Episode] = []
    together: dict[str, list[Episode]] = {}
    for source in sources:
        if source.duration_s is None:
            raise imported.untimed(source.id)
        is_whole = run.task.kind == "clip" or source.id in films
        steps = episodes.whole(source.duration_s) if is_whole else None
        episode = episodes.unlabelled(source.id, source.duration_s, index, steps)
        (together.setdefault(films[source.id], []) if source.id in films else alone).append(episode)

    tables = []
    with console.progress("predict", len(alone) + len(together), "video") as bar:
        for episode in [*alone, *(Film.of(name, files) for name, files in together.items())]:
            tables.append(_of_episode(run, episode))
            bar.update()
    return pd.concat(tables, ignore_index=True)


def _films(task: runs.Task, sources: Sequence[Source], groups: Mapping[str, str]) -> dict[str, str]:
    """For each file that is one shot or key frame, its film: its group, or else its folder."""
    films = {}
    for source in sources if task.kind == "shot" else ():
        path, rows = about.source_path(source), source.precomputed_spans
        is_one = len(rows) == 1 if rows else path.suffix.lower() in container.STILLS
        if is_one or (task.of_files and groups[source.id]):
            films[source.id] = groups[source.id] or source.id.rpartition("/")[0] or path.parent.name
    return films


def _of_episode(run: runs.Run, episode: Episode) -> pd.DataFrame:
    curve = run.predict(episode)
    table = pd.DataFrame({"video": episode.id, **vars(curve.spans), "score": curve.values})
    if run.task.kind != "shot":
        return table
    if isinstance(episode, Film):
        ids, lengths_s = zip(*((file.id, file.duration_s) for file in episode.files), strict=True)
        table = table.assign(video=ids, start_s=0.0, end_s=lengths_s)
    ordered = table.sort_values("score", ascending=False, kind="stable")
    return ordered.assign(rank=range(1, len(table) + 1), **{FILM: episode.id})


def _features(run: runs.Run, folder: Path, sources: Sequence[Source], store: Store) -> Index:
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
