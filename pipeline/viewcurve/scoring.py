"""Score new videos with a trained run: make its features, find its steps, and lay out a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from viewcurve import console, episodes
from viewcurve.audience import about
from viewcurve.audience.columns import ENGAGEMENT, FILM, SPAN
from viewcurve.episodes import Episode, Film
from viewcurve.errors import InputError, some
from viewcurve.features import extraction, imported, registry
from viewcurve.features.base import Caption
from viewcurve.features.registry import Feature
from viewcurve.features.shots import Shots
from viewcurve.media import container
from viewcurve.runs import Run, Task
from viewcurve.sources import Source
from viewcurve.store import trackfile
from viewcurve.store.cache import Store
from viewcurve.store.index import Index

_SHOTS = Feature("shot boundaries", Shots())


def score(
    run: Run, folder: Path, sources: Sequence[Source], store: Store, table: Path | None = None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The scores, and by id why any video has none. `table` is as for `about.read`."""
    features, task = _features(run, folder, sources), run.task
    captioned = any(f.extractor and isinstance(f.extractor.needs, Caption) for f in features)
    bad = {source.id: source.problem for source in sources if source.problem}
    sources = [
        source.as_clip() if task.kind == "clip" or task.of_files else source
        for source in sources
        if source.id not in bad
    ]
    films: dict[str, str] = {}
    if sources and (table or captioned or task.kind == "shot"):
        known = about.read(sources, table)
        sources = [replace(s, caption=s.caption or known["caption"][s.id]) for s in sources]
        films = _films(task, sources, known["group"].to_dict())
    if captioned and (lacking := [s.id for s in sources if s.media and not s.caption]):
        console.say(f"No caption for {some(lacking)}. Give one with --caption or --table.")

    to_cut = {s.id for s in sources if task.kind == "shot" and _is_uncut(s, features)} - set(films)
    at_cuts = [*(replace(feature, cuts="detect") for feature in features), _SHOTS]
    ready: list[Episode] = []
    for is_cut, wanted in ((False, features), (True, at_cuts)):
        batch = [source for source in sources if (source.id in to_cut) == is_cut]
        extracted = extraction.extract_good(batch, wanted, store)
        bad |= extracted.bad
        if good := [source for source in batch if source.id not in bad]:
            _check_imported(run, folder, extracted.index)
            ready += [
                _episode(s, extracted.index, task.kind == "clip" or s.id in films) for s in good
            ]
    return _table(run, ready, films), dict(sorted(bad.items()))


def _features(run: Run, folder: Path, sources: Sequence[Source]) -> list[Feature]:
    """The run's inputs, by the recipes that it was trained on."""
    for feature in run.inputs:
        if feature.name == ENGAGEMENT:
            raise InputError(
                f"The run {folder.name} predicts from engagement indicators, which a video has "
                "only once it has had an audience. Choose a run on picture and sound with --run."
            )
        if not feature.recipe and (
            lacking := [s for s in sources if s.media and not s.precomputed]
        ):
            raise InputError(
                f"The run {folder.name} was trained on precomputed '{feature.name}' features, "
                f"which we cannot compute for {lacking[0].id}. Pass an .npz file that has them."
            )
    return [registry.from_recipe(feature.name, feature.recipe, folder) for feature in run.inputs]


def _check_imported(run: Run, folder: Path, index: Index) -> None:
    for feature in run.inputs:
        if (width := index[feature.name].width) != feature.width:
            raise InputError(
                f"The run {folder.name} takes '{feature.name}' {feature.width} wide, but the .npz "
                f"files hold it {width} wide. Compute it as it was computed for training."
            )
        (shortest, longest), trained_s = index[feature.name].row_s, feature.row_s
        if run.task.kind == "curve" and (
            shortest < trained_s[0] / 1.5 or longest > trained_s[1] * 1.5
        ):
            raise InputError(
                f"The run {folder.name} learnt from '{feature.name}' rows of {trained_s[0]:g} to "
                f"{trained_s[1]:g} s, but these are {shortest:g} to {longest:g} s. Compute them "
                "at the step that was used for training."
            )


def _films(task: Task, sources: Sequence[Source], groups: Mapping[str, str]) -> dict[str, str]:
    """For each file that is one shot or key frame, its film: its group, or else its folder."""
    films = {}
    for source in sources if task.kind == "shot" else ():
        path, rows = about.source_path(source), source.precomputed_spans
        is_one = len(rows) == 1 if rows else path.suffix.lower() in container.STILLS
        if is_one or (task.of_files and groups[source.id]):
            films[source.id] = groups[source.id] or source.id.rpartition("/")[0] or path.parent.name
    return films


def _is_uncut(source: Source, features: Sequence[Feature]) -> bool:
    """An .npz file that has all the features brings its own shots, as its rows."""
    held = source.precomputed.names if source.precomputed else []
    return bool(source.media) and any(feature.name not in held for feature in features)


def _episode(source: Source, index: Index, is_whole: bool) -> Episode:
    if source.duration_s is None:
        raise imported.untimed(source.id)
    steps = episodes.whole(source.duration_s) if is_whole else None
    if _SHOTS.name in index:
        steps = trackfile.read(index[_SHOTS.name].paths[source.id]).spans
    return episodes.unlabelled(source.id, source.duration_s, index, steps)


def _table(run: Run, videos: Sequence[Episode], films: Mapping[str, str]) -> pd.DataFrame:
    files: dict[str, list[Episode]] = {}
    for video in videos:
        if video.id in films:
            files.setdefault(films[video.id], []).append(video)
    units = [v for v in videos if v.id not in films] + [Film.of(*film) for film in files.items()]
    tables = []
    with console.progress("predict", len(units), "video") as bar:
        for unit in units:
            tables.append(_rows(run, unit))
            bar.update()
    return (
        pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=[*SPAN, "score"])
    )


def _rows(run: Run, episode: Episode) -> pd.DataFrame:
    curve = run.predict(episode)
    table = pd.DataFrame({"video": episode.id, **vars(curve.spans), "score": curve.values})
    if run.task.kind != "shot":
        return table
    if isinstance(episode, Film):
        ids, lengths_s = zip(*((file.id, file.duration_s) for file in episode.files), strict=True)
        table = table.assign(video=ids, start_s=0.0, end_s=lengths_s)
    ordered = table.sort_values("score", ascending=False, kind="stable")
    return ordered.assign(rank=range(1, len(table) + 1), **{FILM: episode.id})
