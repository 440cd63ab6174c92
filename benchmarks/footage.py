"""Real footage in the shapes that are timed."""

from pathlib import Path
from typing import Any

import ffmpeg

from viewcurve import catalog
from viewcurve.media import encode

SHAPES: dict[str, tuple[int, int, dict[str, str]]] = {
    "480p": (640, 480, {"vcodec": "libx264", "b:v": "1.1M"}),  # that of the first paper's data
    "1080p": (1920, 1080, {"vcodec": "libx264", "b:v": "5M", "preset": "veryfast", "t": "30"}),
    "hevc": (
        1920,
        1080,
        {"vcodec": "libx265", "b:v": "3M", "preset": "superfast", "t": "30"}
        | {"x265-params": "log-level=none"},
    ),
}


def reel(clips: Path, shape: str, folder: Path) -> Path:
    """The clips that have sound, longest first and end to end, at 25 fps with stereo AAC."""
    if (path := folder / f"{shape}.mp4").exists():
        return path
    width, height, options = SHAPES[shape]
    found = (s.media for s in catalog.of_paths([clips]) if s.media and s.media.has_sound)
    parts = []
    for media in sorted(found, key=lambda media: -media.duration_s):
        clip = ffmpeg.input(f"file:{media.path}")
        parts += [clip["v:0"].filter("scale", width, height).filter("setsar", 1), clip["a:0"]]
    common = {"pix_fmt": "yuv420p", "r": 25, "acodec": "aac", "ac": 2, "ar": 44_100}
    return _written(ffmpeg.concat(*parts, v=1, a=1), path, **common, **options)


def looped(source: Path, minutes: float) -> Path:
    path = source.with_name(f"{source.stem}, {minutes:g} min.mp4")
    return _written(ffmpeg.input(str(source), stream_loop=-1), path, t=60 * minutes, c="copy")


def short_clips(source: Path, count: int, seconds: int) -> Path:
    """A folder of them. They are the source's stretches in turn, each made unique by its ending."""
    (folder := source.with_name("short")).mkdir()
    (stretched,) = catalog.of_paths([source])
    options = SHAPES[source.stem][2]
    stretches = [
        _written(ffmpeg.input(str(source), ss=at), folder / f"{n}.mp4", t=seconds, **options)
        for n, at in enumerate(range(0, int(stretched.duration_s or 0) - seconds, seconds))
    ]
    for n in range(len(stretches), count):
        (folder / f"{n}.mp4").write_bytes(stretches[n % len(stretches)].read_bytes() + b"%d" % n)
    return folder


def _written(stream: Any, path: Path, **options: Any) -> Path:
    if not path.exists():
        encode.finish(encode.start(stream.output(str(path), **options)))
    return path
