"""Bring the store up to date for some videos and features, computing only what it lacks."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

import numpy as np

from viewcurve import console, files, machine
from viewcurve.errors import InputError, suggest
from viewcurve.features import decoding, imported
from viewcurve.features.base import Extractor, Precision
from viewcurve.features.registry import EXTRACTORS, Feature
from viewcurve.media import clock
from viewcurve.sources import Media, Source
from viewcurve.spans import Spans
from viewcurve.store import cache, trackfile
from viewcurve.store.cache import Store
from viewcurve.store.index import FeatureIndex, Index


@dataclass(frozen=True)
class _Job:
    """One track to compute from a video file."""

    key: str
    extractor: Extractor
    precision: Precision


def extract_missing(sources: Sequence[Source], features: Sequence[Feature], store: Store) -> Index:
    """Returns where in the store each track is."""
    index: Index = {}
    work: dict[Media, list[_Job]] = {}
    planned: set[str] = set()  # two copies of a video are one piece of work
    for feature in features:
        name, extractor = feature.name, feature.extractor
        recipe, keys, rows_s = None, {}, set()
        widths: dict[int, str] = {}
        for source in sources:
            if source.precomputed and name in source.precomputed.names:
                key, width, row_s = _import(source, name, store)
                rows_s.add(row_s)
                widths.setdefault(width, source.precomputed.path)
            elif source.media and extractor:
                recipe = extractor.recipe(feature.precision)
                key = cache.key(source.media.sha256, recipe)
                rows_s.add(1.0)
                widths.setdefault(extractor.width, source.media.path)
                if key not in planned and not store.metadata(key):
                    planned.add(key)
                    work.setdefault(source.media, []).append(
                        _Job(key, extractor, feature.precision)
                    )
            else:
                raise _unavailable(source, feature)
            keys[source.id] = key
        if len(widths) > 1:
            found = " but ".join(f"{width} wide for {path}" for width, path in widths.items())
            raise InputError(f"'{name}' is {found}. Compute it the same way for every video.")
        paths = {id: store.path(key) for id, key in keys.items()}
        index[name] = FeatureIndex(recipe, min(widths), [min(rows_s), max(rows_s)], keys, paths)
        if recipe:
            missing = planned.intersection(keys.values())
            console.say(f"{name}: {len(missing)} of {len(keys)} videos to extract")
    _compute_all(work, store)
    return index


def export(index: Index, store: Store, folder: Path, link: bool) -> Index:
    """Put the tracks at `<folder>/<feature>/<id>.parquet`."""
    exported = {}
    for name, feature in index.items():
        paths = {id: folder / name / f"{id}.parquet" for id in feature.keys}
        for id, key in feature.keys.items():
            store.export(key, paths[id], link)
        exported[name] = replace(feature, paths=paths)
    return exported


def _compute_all(work: dict[Media, list[_Job]], store: Store) -> None:
    if not work:
        return
    for extractor, precision in {(j.extractor, j.precision) for js in work.values() for j in js}:
        extractor.prepare(precision)
    workers = min(machine.workers(), len(work))
    # With few cores the network is the limit, and one decoding thread wastes least.
    threads = min(8, max(1, machine.cores() // (2 * workers)))
    stop = Event()
    total = sum(media.rows for media in work)
    with console.progress("extract", total, "row") as bar, ThreadPoolExecutor(workers) as pool:

        def advance(seconds: int) -> None:
            if stop.is_set():
                raise InterruptedError
            bar.update(seconds)

        longest_first = sorted(work, key=lambda media: -media.rows)
        futures = [
            pool.submit(_compute, m, work[m], store, threads, advance) for m in longest_first
        ]
        try:
            for future in as_completed(futures):
                future.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _compute(
    media: Media, jobs: list[_Job], store: Store, threads: int, advance: Callable[[int], None]
) -> None:
    """Decode one video once, for all its jobs."""
    video = clock.read(Path(media.path))
    if video.rows != media.rows:
        raise InputError(f"{media.path} changed after it was catalogued. Run again.")
    spans = Spans.regular(video.rows)
    with ExitStack() as stack:
        fed: list[tuple[_Job, trackfile.Writer]] = []
        for job in jobs:
            extractor = job.extractor
            metadata = {
                "video_sha256": media.sha256,
                "recipe": extractor.recipe(job.precision),
                "arithmetic": extractor.prepare(job.precision),
            }
            writer = stack.enter_context(store.writing(job.key, spans, extractor.width, metadata))
            if extractor.needs == "sound" and not video.has_sound:
                writer.append(np.zeros((video.rows, extractor.width), np.float32), present=False)
            else:
                fed.append((job, writer))

        blocks = decoding.blocks(video, [(j.extractor, j.precision) for j, _ in fed], threads)
        for index, rows in stack.enter_context(closing(blocks)):
            job, writer = fed[index]
            if not np.isfinite(rows).all():
                raise InputError(
                    f"{media.path}: {job.extractor.name} overflowed. Set precision to exact."
                )
            writer.append(rows)
            advance(len(rows) if index == 0 else 0)
        advance(0 if fed else video.rows)


def _import(source: Source, name: str, store: Store) -> tuple[str, int, float]:
    """Copy one array of an .npz file into the store, and return its key, width and step."""
    npz, spans = source.precomputed, source.precomputed_spans
    assert npz
    if spans is None:
        raise imported.untimed(npz.path)
    recipe = {"name": name, "imported": True, "times_sha256": files.digest_json(npz.times)}
    key = cache.key(npz.sha256, recipe)
    row_s = round(float(np.median(spans.end_s - spans.start_s)), 3)
    if stored := store.metadata(key):
        return key, stored["width"], row_s
    vectors = imported.vectors(Path(npz.path), name, spans)
    metadata = {"recipe": recipe, "arithmetic": "imported"}
    with store.writing(key, spans, vectors.shape[1], metadata) as writer:
        writer.append(vectors)
    return key, vectors.shape[1], row_s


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
