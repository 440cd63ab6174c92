"""Held-out predictions and metrics for a data folder, with no project."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from viewcurve import console, datafolder, settings
from viewcurve.audience import kinds, labels, targets
from viewcurve.audience.columns import ENGAGEMENT, SPAN
from viewcurve.audience.kinds import Kind
from viewcurve.commands import arguments
from viewcurve.commands.arguments import AnyPath
from viewcurve.errors import InputError, suggest
from viewcurve.evaluation import comparison, intervals, scores, splits
from viewcurve.evaluation.metrics import Metrics, is_constant
from viewcurve.evaluation.runfiles import RunFiles
from viewcurve.features import extraction
from viewcurve.features.base import Precision
from viewcurve.models import registry
from viewcurve.models.base import Model
from viewcurve.models.histface import HistFace
from viewcurve.models.position import Position
from viewcurve.runs import Ensemble
from viewcurve.sources import Source
from viewcurve.store.cache import Store
from viewcurve.training import Experiment

_FUSIONS = ("low_fusion", "middle_fusion", "high_fusion")


@dataclass(frozen=True)
class CrossValidation:
    predictions: pd.DataFrame  # video, start_s, end_s, score
    kind: Kind
    features: list[str]
    metrics: scores.Scores  # with `over_position`, the headline metric's paired difference
    position: scores.Scores  # the baseline's, on the same videos
    held_out: pd.DataFrame  # the predictions beside their labels, as `evaluation` takes them


def crossval(
    folder: AnyPath,
    target: str,
    features: arguments.Features | None = None,
    model: str = "auto",
    *,
    task: Kind | None = None,
    model_params: Mapping[str, object] | None = None,
    fold: str | int | None = None,
    scope: targets.Scope = "video",
    detrend: bool = False,
    seed: int = 0,
    mediaeval: AnyPath | None = None,
    trec: AnyPath | None = None,
    precision: Precision = "fast",
    store: AnyPath | None = None,
    params: AnyPath | None = None,
    skip_bad: bool = False,
) -> CrossValidation:
    """Test on each given `fold`; else on the given `split`'s test videos; else on five folds.

    `features` are by default those that all .npz files hold, or else DINOv2-small, MFCC and
    any captions. `task` is by default what the labels imply. `model_params` are as in a run of
    params.yaml. `fold` names the one fold to test on. `mediaeval` and `trec` are run files to
    write. `params` is a params.yaml with `event_logs`. With `skip_bad`, videos that cannot be
    decoded are left out.
    """
    asked = {"column": target, "kind": task, "scope": scope, "detrend": detrend}
    goal = settings.parse(targets.Target, asked, "target")
    sources, videos = datafolder.read(Path(folder))
    spans = labels.read(Path(folder), sources, target, arguments.log_format(params))
    kind = kinds.infer(spans, videos, goal.kind)
    run_files = RunFiles.of(mediaeval, trec, kind)
    labelled = set(spans["video"])
    sources = [source for source in sources if source.id in labelled or source.problem]

    entries = arguments.entries(
        _default_features(sources, model, goal.per_video(kind)) if features is None else features
    )
    names = list(entries)
    models = _models(model, dict(model_params or {}), names, seed=seed, precision=precision)
    models[0].check_task(kind)
    _rounds(videos, labelled, seed, models[0], fold)  # to refuse a bad split before the long work
    stored = arguments.features({n: entries[n] for n in names if n != ENGAGEMENT}, precision)
    cuts = kinds.cuts(spans, videos, kind) or None
    extracted = extraction.extract_good(
        sources, [replace(f, cuts=cuts) for f in stored], Store(store)
    )
    extracted.settle(skip_bad)
    index, spans = extracted.index, spans[~spans["video"].isin(extracted.bad)]
    rounds = _rounds(videos, set(spans["video"]), seed, models[0], fold)

    held_out, baseline, metrics = [], [], Metrics()
    with console.progress("crossval", len(rounds), "fold") as bar:
        for split in rounds:
            experiment = Experiment(targets.standardised(spans, videos, split, goal), split, index)
            members = {m.kind: experiment.train(m, names, goal, metrics) for m in models}
            run = Ensemble(members) if len(members) > 1 else members[model]
            held_out.append(experiment.held_out(run, ["test"]))
            position = experiment.train(Position(), [], goal, metrics)
            baseline.append(experiment.held_out(position, ["test"]))
            bar.update()
    table = pd.concat(held_out).sort_values(SPAN, ignore_index=True)
    run_files.write(table, sources, model)
    own, clock = (_pooled(folds, metrics, len(extracted.bad)) for folds in (held_out, baseline))
    gain = None
    if None not in (own[scores.HEADLINE[kind]], clock[scores.HEADLINE[kind]]):
        gain = (comparison.resampled(table) - comparison.resampled(pd.concat(baseline))).interval()
    own |= intervals.cells("over_position", None if model == Position.kind else gain)
    return CrossValidation(table[[*SPAN, "score"]], kind, names, own, clock, table)


def _pooled(folds: Sequence[pd.DataFrame], metrics: Metrics, left_out: int) -> scores.Scores:
    figures = scores.by_part(pd.concat(folds), metrics, left_out)["test"]
    # A constant for each fold would correlate below 0: each is the mean of the other folds' labels.
    if kinds.of(folds[0]) == "clip" and all(is_constant(f["score"].to_numpy()) for f in folds):
        figures |= intervals.cells("srcc", None) | {"tau": None, "pcc": None}
    return figures


def _rounds(
    videos: pd.DataFrame, labelled: set[str], seed: int, model: Model, fold: str | int | None
) -> list[pd.DataFrame]:
    rounds = splits.rounds(videos, labelled, splits.Split(seed=seed), model.stops_early)
    if fold is not None and str(fold) not in rounds:
        raise InputError(f"The data has no fold {fold}. Choose from: {', '.join(rounds)}.")
    return [split for name, split in rounds.items() if fold is None or name == str(fold)]


def _default_features(sources: Sequence[Source], model: str, per_video: bool) -> list[str]:
    if model == Position.kind:
        return []
    if model == HistFace.kind:
        return list(HistFace.only_features)
    held = [set(s.precomputed.names if s.precomputed else ()) for s in sources if not s.problem]
    # A caption is the same all through its video, so it says nothing of differences within one.
    captions = ["minilm"] if not per_video and any(source.caption for source in sources) else []
    return sorted(set.intersection(*held)) or [*arguments.DEFAULT_FEATURES, *captions]


def _models(
    kind: str, params: dict[str, object], features: list[str], **options: object
) -> list[Model]:
    """The models whose mean is the prediction. Each takes those `options` that it has."""
    if kind not in (kinds := [*registry.MODELS, "ensemble"]):
        raise InputError(f"There is no model '{kind}'. {suggest(kind, kinds)}")
    members = _FUSIONS if kind == "ensemble" else [kind]
    fields = registry.MODELS[members[0]].model_fields
    params = {name: value for name, value in options.items() if name in fields} | params
    return [registry.named(member, params, features, f"model {kind}") for member in members]
