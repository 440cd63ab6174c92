"""Read a data folder without extracting anything, and find every problem at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from viewcurve import catalog, datafolder, errors, projectcheck, settings
from viewcurve.audience import columns, labels, targets
from viewcurve.audience.events.format import LogFormat
from viewcurve.commands import arguments
from viewcurve.commands.arguments import AnyPath
from viewcurve.errors import InputError
from viewcurve.evaluation import splits
from viewcurve.features import imported
from viewcurve.projectcheck import Task
from viewcurve.sources import Source


@dataclass(frozen=True)
class Findings:
    summary: list[str]
    problems: list[str]


def check(
    folder: AnyPath | None = None, target: str | None = None, *, params: AnyPath | None = None
) -> Findings:
    """What `dvc repro` would make of a data folder.

    The folder, the targets and the split are by default those of `params`, which is by default the
    params.yaml here, if there is one.
    """
    summary: list[str] = []
    with errors.collecting() as problems, errors.carrying_on():
        values, where = arguments.params_file(params)
        if values and params is None:
            with errors.carrying_on():
                projectcheck.check_params()
        tasks = [
            settings.parse(Task, task, f"{where}, tasks.{name}")
            for name, task in ({} if target else values.get("tasks") or {}).items()
        ] or [Task(target=targets.Target(column=target or "views"), split=splits.Split())]

        root = Path(folder or values.get("data_dir", "data"))
        if values and not folder:
            with errors.carrying_on():
                catalog.refuse_linked_folders(root)
        sources, videos = datafolder.read(root)
        summary.append(_of_videos(sources))
        _check_sources(sources)
        for task in tasks:
            with errors.carrying_on():
                _check_task(root, sources, videos, task, arguments.log_format(params), summary)
    return Findings(summary, problems)


def _of_videos(sources: Sequence[Source]) -> str:
    hours = sum(source.duration_s or 0 for source in sources) / 3600
    silent = sum(1 for source in sources if source.media and not source.media.has_sound)
    precomputed = sum(1 for source in sources if source.precomputed)
    return (
        f"Videos: {len(sources)}, {hours:.2f} hours "
        f"({silent} with no sound, {precomputed} with precomputed features)"
    )


def _check_sources(sources: Sequence[Source]) -> None:
    for source in sources:
        if source.problem:
            errors.report(InputError(source.problem))
        if source.precomputed and (spans := source.precomputed_spans):
            for name in source.precomputed.names:
                with errors.carrying_on():
                    imported.track(Path(source.precomputed.path), name, spans)


def _check_task(
    folder: Path,
    sources: Sequence[Source],
    videos: pd.DataFrame,
    task: Task,
    form: LogFormat,
    summary: list[str],
) -> None:
    spans = labels.read(folder, sources, task.target.column, form)
    labelled = set(spans["video"].unique())
    share = _covered_s(spans, videos) / max(videos["duration_s"].sum(), 1e-9)
    summary.append(
        f"Labels for '{task.target.column}': {len(labelled)} videos, {share:.0%} of all time; "
        f"{len(columns.indicators(spans))} engagement indicators, "
        f"{len(columns.raters(spans))} raters"
    )
    if unlabelled := [source.id for source in sources if source.id not in labelled]:
        summary.append(f"Unlabelled: {errors.some(unlabelled, most=10)}")
    timed = videos.dropna(subset="duration_s")
    split = splits.assign(timed, labelled, task.split)
    summary.append(f"Split: {splits.describe(split)}")
    targets.standardised(spans[spans["video"].isin(timed["video"])], timed, split, task.target)


def _covered_s(spans: pd.DataFrame, videos: pd.DataFrame) -> float:
    """The time under at least one label."""
    known = spans.dropna(subset=columns.TARGET)
    end_s = np.fmin(known["end_s"], known["video"].map(videos.set_index("video")["duration_s"]))
    reached_s = end_s.groupby(known["video"]).cummax().groupby(known["video"]).shift(fill_value=0)
    return float((end_s - np.maximum(known["start_s"], reached_s)).clip(lower=0).sum())
