"""Bring the store up to date for some videos and features, computing only what it lacks."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from viewcurve import console, files, machine
from viewcurve.errors import InputError, suggest
from viewcurve.features import cluster, imported, workers
from viewcurve.features.base import Caption
from viewcurve.features.registry import EXTRACTORS, Feature
from viewcurve.features.tracks import Job, Work
from viewcurve.media import cuts
from viewcurve.media.streams import Pictures
from viewcurve.sources import Source
from viewcurve.store import cache, trackfile
from viewcurve.store.cache import Store
from viewcurve.store.index import FeatureIndex, Index


@dataclass(frozen=True)
class Extracted:
    index: Index  # where in the store the good videos' tracks are
    bad: dict[str, str]  # by id, why not

    def insist(self, cure: str = "") -> None:
        if self.bad:
            raise InputError(f"{_listed(self.bad)}\nThe other videos are done. {cure}".strip())

    def settle(self, skip_bad: bool, cure: str = "To go on without these, add --skip-bad.") -> None:
        """Refuse the bad videos, or say that they are left out."""
        if self.bad and skip_bad:
            console.say(f"Going on without these. {_listed(self.bad)}")
        else:
            self.insist(cure)


@dataclass(frozen=True)
class _Import:
    """An array of an .npz file, to be copied into the store."""

    key: str
    name: str


def extract_missing(sources: Sequence[Source], features: Sequence[Feature], store: Store) -> Index:
    """Where in the store each track is. A bad video is an error, once the others are done."""
    extracted = extract_good(sources, features, store)
    extracted.insist()
    return extracted.index


def extract_good(sources: Sequence[Source], features: Sequence[Feature], store: Store) -> Extracted:
    bad = {source.id: source.problem for source in sources if source.problem}
    sources = [source for source in sources if source.id not in bad]
    recipes = {feature.name: feature.recipe for feature in features}
    plans = {f.name: {s.id: _plan(s, f, recipes[f.name]) for s in sources} for f in features}
    held = store.gather({plan.key for by_video in plans.values() for plan in by_video.values()})

    jobs: dict[str, list[Job]] = {}
    for name, by_video in plans.items():
        before = len(held)
        for source in sources:
            if (plan := by_video[source.id]).key not in held:
                held.add(plan.key)  # two copies of a video are one piece of work
                if isinstance(plan, Job):
                    jobs.setdefault(source.id, []).append(plan)
                else:
                    _import(source, plan, store)
        if any(isinstance(plan, Job) for plan in by_video.values()):
            console.say(f"{name}: {len(held) - before} of {len(sources)} videos to extract")

    failed = _compute([Work(s, jobs[s.id]) for s in sources if s.id in jobs], store)
    for by_video in plans.values():
        bad |= {id: failed[plan.key] for id, plan in by_video.items() if plan.key in failed}
    good = [source for source in sources if source.id not in bad]
    index = {f.name: _indexed(f, good, plans[f.name], store) for f in features if good}
    return Extracted(index, dict(sorted(bad.items())))


def export(index: Index, store: Store, folder: Path, link: bool) -> Index:
    """Put the tracks at `<folder>/<feature>/<id>.parquet`."""
    exported = {}
    for name, feature in index.items():
        paths = {id: folder / name / f"{id}.parquet" for id in feature.keys}
        for id, key in feature.keys.items():
            store.export(key, paths[id], link)
        exported[name] = replace(feature, paths=paths)
    return exported


def _plan(source: Source, feature: Feature, recipe: object) -> Job | _Import:
    name = feature.name.partition("@")[0]  # also where it is a task's own form
    extractor, npz, media = feature.extractor, source.precomputed, source.media
    if npz and name in npz.names:
        if not npz.times:
            raise imported.untimed(npz.path)
        return _Import(cache.key("imported", npz.sha256, name, npz.times), name)
    if not extractor:
        raise _unavailable(source, feature)
    needs = extractor.needs
    identity: list[object]
    if isinstance(needs, Caption):
        # With the video too, or one that fails to decode would fail all that share its caption.
        identity = [source.caption, source.duration_s, media and media.sha256]
    elif not media:
        raise _unavailable(source, feature)
    else:
        identity = [media.sha256]
        if isinstance(needs, Pictures) and feature.takes_cuts and feature.cuts:
            if feature.cuts == "detect":
                needs = replace(needs, cuts="detect")
                identity.append(cuts.REVISION)
            elif inside := [t for t in feature.cuts.get(source.id, ()) if 0 < t < media.duration_s]:
                needs = replace(needs, cuts=tuple(sorted(set(inside))))
                identity.append(needs.cuts)
    return Job(cache.key(extractor.name, recipe, identity), extractor, needs, feature.precision)


def _compute(works: list[Work], store: Store) -> dict[str, str]:
    """Returns the keys that bad videos failed to give, each with the reason."""
    failed: dict[str, str] = {}
    if not works:
        return failed
    works.sort(key=lambda work: -work.seconds)  # so that no core is left alone with a long one
    run = cluster.run if machine.ray_address() else workers.run
    if run is workers.run:
        workers.load(works)
    with (
        console.progress("extract", sum(work.seconds for work in works), "s") as bar,
        closing(run(works, store.folder, bar.update)) as outcomes,
    ):
        for work, reason in outcomes:
            for job in work.jobs:
                if reason:
                    failed[job.key] = reason
                else:
                    store.share(job.key)
    return failed


def _import(source: Source, plan: _Import, store: Store) -> None:
    npz, spans = source.precomputed, source.precomputed_spans
    assert npz
    assert spans
    track = imported.track(Path(npz.path), plan.name, spans)
    recipe = {"name": plan.name, "imported": True, "times_sha256": files.digest_json(npz.times)}
    metadata = {"key": plan.key, "recipe": recipe, "arithmetic": "imported"}
    with (
        store.folder.adding([plan.key]) as (file,),
        closing(trackfile.Writer(file, track.vectors.shape[1], metadata)) as writer,
    ):
        writer.append(track)
        writer.flush()
    store.share(plan.key)


def _indexed(
    feature: Feature, sources: Iterable[Source], plans: Mapping[str, Job | _Import], store: Store
) -> FeatureIndex:
    keys, widths, rows_s, extracted = {}, {}, set(), False
    for source in sources:
        keys[source.id] = (plan := plans[source.id]).key
        if isinstance(plan, Job):
            extracted = True
            widths[plan.extractor.width] = source.media.path if source.media else source.id
            rows_s.add(1.0)
        elif source.precomputed and (spans := source.precomputed_spans):
            widths[trackfile.width(store.path(plan.key))] = source.precomputed.path
            rows_s.add(round(float(np.median(spans.end_s - spans.start_s)), 3))
    if len(widths) > 1:
        found = " but ".join(f"{width} wide for {path}" for width, path in widths.items())
        raise InputError(f"'{feature.name}' is {found}. Compute it the same way for every video.")
    return FeatureIndex(
        feature.recipe if extracted else None,
        min(widths),
        [min(rows_s), max(rows_s)],
        keys,
        {id: store.path(key) for id, key in keys.items()},
        {name: path.as_posix() for name, path in feature.files.items() if extracted},
    )


def _listed(bad: Mapping[str, str]) -> str:
    count = "1 video" if len(bad) == 1 else f"{len(bad)} videos"
    return "\n".join([f"{count} cannot be used:", *(f"- {id}: {why}" for id, why in bad.items())])


def _unavailable(source: Source, feature: Feature) -> InputError:
    name = feature.name
    if source.precomputed:
        cure = "Add the video" if feature.extractor else "Add the array"
        return InputError(
            f"{source.precomputed.path} holds {', '.join(source.precomputed.names)}, but no "
            f"'{name}'. {cure}, or ask for other features."
        )
    assert source.media
    return InputError(
        f"There is no extractor '{name}', and no .npz file holds it for {source.media.path}. "
        f"{suggest(name, EXTRACTORS)}"
    )
