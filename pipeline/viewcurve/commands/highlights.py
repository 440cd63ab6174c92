"""A highlight reel, and its segments as lists."""

import tempfile
from pathlib import Path

import pandas as pd

from viewcurve import files
from viewcurve.commands import timeline
from viewcurve.commands.arguments import AnyPath
from viewcurve.errors import InputError
from viewcurve.media import cutting, shape
from viewcurve.media.clock import Clock
from viewcurve.media.shape import Shape
from viewcurve.reporting import editlists, reel
from viewcurve.spans import Spans
from viewcurve.tables import writer


def highlights(
    video: AnyPath,
    seconds: float = 30,
    *,
    out: AnyPath | None = None,
    run: AnyPath | None = None,
    task: str | None = None,
    store: AnyPath | None = None,
) -> pd.DataFrame:
    """The best segments of a video that last `seconds` at most in all, in the video's order.

    The table has `video, start_s, end_s, score, ends_on, reel_start_s, reel_end_s`. With `out`, an
    .mp4 path, the reel is written there, and its segments beside it as .csv, .vtt and .edl.
    """
    source, clock = timeline.opened(video)
    shown = shape.read(clock)
    fps, duration_s = float(shown.fps), clock.duration_s
    if not seconds >= (shortest_s := max(reel.SHORTEST_S, 1 / fps)):
        raise InputError(f"--seconds is {seconds:g}. Ask for a reel of at least {shortest_s:g} s.")
    if duration_s <= shortest_s:
        raise InputError(f"{clock.path} is too short to take highlights from. Name a longer video.")
    if seconds >= duration_s:
        raise InputError(
            f"{clock.path} lasts {duration_s:.1f} s, so a reel of {seconds:g} s would leave "
            f"nothing out. Ask for less, such as --seconds {max(duration_s // 4, shortest_s):g}."
        )
    if out is not None:
        _check_output(Path(out), clock.path)

    found = timeline.of_video(source, clock, run, task, store)
    pauses_s = (found.pauses.start_s + found.pauses.end_s) / 2
    segments = reel.segments(found.curve, found.cuts_s, pauses_s, duration_s, seconds, fps)
    segments.insert(0, "video", source.id)
    if out is not None:
        _write(Path(out), clock, shown, segments)
    return segments


def _check_output(out: Path, video: Path) -> None:
    if out.suffix.lower() != ".mp4":
        raise InputError(f"{out}: a reel is an MP4 file. Give --out a name that ends in .mp4.")
    if out.exists() and out.samefile(video):
        raise InputError(f"{out} is the video to cut. Choose another --out.")
    beside = [out.with_suffix(suffix) for suffix in (".csv", ".vtt", ".edl")]
    taken = [path for path in (out, *beside) if path.exists()]
    if taken and not cutting.is_reel(out, video):
        raise InputError(
            f"{taken[0]} is there already, and belongs to no reel of this video. Move it, or "
            "choose another --out."
        )
    out.parent.mkdir(parents=True, exist_ok=True)


def _write(out: Path, clock: Clock, shown: Shape, segments: pd.DataFrame) -> None:
    """No file appears until all four are whole."""
    with tempfile.TemporaryDirectory(prefix=".", dir=out.parent) as scratch:
        made = Path(scratch, out.name)
        writer.write(made.with_suffix(".csv"), segments)
        files.write_text(made.with_suffix(".vtt"), editlists.chapters(segments, clock.path.stem))
        decisions = editlists.decisions(segments, clock.path, shown, clock.has_sound)
        files.write_text(made.with_suffix(".edl"), decisions)
        cutting.reel(clock, shown, Spans.of(segments), made)
        for file in list(made.parent.iterdir()):
            file.replace(out.with_name(file.name))
