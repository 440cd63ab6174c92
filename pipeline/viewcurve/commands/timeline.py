"""What reels and ad breaks are chosen from: one video's predicted curve, cuts and pauses."""

from dataclasses import dataclass
from pathlib import Path

from viewcurve import catalog, runs, trained
from viewcurve.commands import predict
from viewcurve.commands.arguments import AnyPath
from viewcurve.errors import InputError
from viewcurve.features import extraction, registry
from viewcurve.media import clock, pauses
from viewcurve.media.clock import Clock
from viewcurve.sources import Source
from viewcurve.spans import Array, Curve, Spans
from viewcurve.store import trackfile
from viewcurve.store.cache import Store


@dataclass(frozen=True)
class Timeline:
    curve: Curve
    cuts_s: Array
    pauses: Spans


def opened(video: AnyPath) -> tuple[Source, Clock]:
    """Quick, so that a request which the video's length rules out is refused before the work."""
    if (path := Path(video)).is_dir():
        raise InputError(f"{path} is a folder. Name one video.")
    (source,) = catalog.of_paths([path])
    if not source.media:
        raise InputError(source.problem or f"{path} has no pictures to find cuts in. Name a video.")
    return source, clock.read(path)


def of_video(
    source: Source, video: Clock, run: AnyPath | None, task: str | None, store: AnyPath | None
) -> Timeline:
    folder, cache = trained.find(None if run is None else Path(run), task), Store(store)
    if runs.load(folder).task.kind == "clip":
        raise InputError(
            f"The run {folder.name} gives one score for a whole video, so it cannot choose moments "
            "in it. Name a run of a curve or shot task with --run."
        )
    scores = predict.of_sources([source], folder, cache).sort_values("start_s")
    index = extraction.extract_missing([source], [registry.named("shots", {}, "fast", "")], cache)
    shots = trackfile.read(index["shots"].paths[source.id]).spans
    curve = Curve(Spans.of(scores), scores["score"].to_numpy())
    return Timeline(curve, shots.start_s[1:], pauses.find(video))
