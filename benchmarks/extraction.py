"""Time Inception-V4 + MFCC beside the plain way, and peak memory on short and long video."""

import argparse
import sys
import tempfile
from pathlib import Path

import ffmpeg
import numpy as np

from benchmarks.processes import VIEWCURVE, measured
from viewcurve import catalog
from viewcurve.features.backbones import BACKBONES
from viewcurve.media import encode
from viewcurve.store import trackfile


def reel(clips: Path, path: Path) -> None:
    """The clips that have sound, end to end, in the shape of the paper's data."""
    parts = []
    for media in (s.media for s in catalog.of_paths([clips]) if s.media and s.media.has_sound):
        clip = ffmpeg.input(f"file:{media.path}")
        parts += [clip["v:0"].filter("scale", 640, 480).filter("setsar", 1), clip["a:0"]]
    joined = ffmpeg.concat(*parts, v=1, a=1)
    picture = {"vcodec": "libx264", "pix_fmt": "yuv420p", "r": 25, "b:v": "1.1M"}
    encode.finish(encode.start(joined.output(str(path), acodec="aac", ac=2, ar=44_100, **picture)))


def looped(source: Path, minutes: float) -> Path:
    path = source.with_name(f"{minutes:g}min.mp4")
    endless = ffmpeg.input(str(source), stream_loop=-1)
    encode.finish(encode.start(endless.output(str(path), t=60 * minutes, c="copy")))
    return path


def ours(video: Path) -> tuple[float, float]:
    store = tempfile.mkdtemp(dir=video.parent)
    name = f"viewcurve, {video.stem}"
    return measured(
        name,
        VIEWCURVE,
        "extract",
        video,
        "--features=inception_v4,mfcc",
        "--out",
        video.parent,
        "--store",
        store,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="a folder of real footage")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--skip-memory", action="store_true")
    arguments = parser.parse_args()
    BACKBONES["inception_v4"].weights.path()  # any download is not timed

    with tempfile.TemporaryDirectory() as scratch:
        reel(arguments.clips, footage := Path(scratch, "reel.mp4"))
        video, out = looped(footage, arguments.minutes), Path(scratch, "plain.npz")
        name = f"plain way, {video.stem}"
        plain_s, _ = measured(name, sys.executable, "-m", "benchmarks.plain", video, out)
        ours_s, _ = ours(video)

        # The plain way samples half a second later, so its rows are close to ours, not equal.
        theirs = np.load(out)["inception_v4"]
        mine = trackfile.read(Path(scratch, "inception_v4", f"{video.stem}.parquet")).vectors
        likeness = np.corrcoef(theirs.mean(0), mine.mean(0))[0, 1]
        print(f"rows: {len(mine)} and {len(theirs)}; their means correlate at {likeness:.3f}")
        print(f"speed: {plain_s / ours_s:.2f}x the plain way")

        if not arguments.skip_memory:
            (_, short), (_, long) = (ours(looped(footage, minutes)) for minutes in (5, 45))
            print(f"memory: 45 minutes take {long / short:.2f}x that of 5")


if __name__ == "__main__":
    main()
