"""Time `viewcurve extract` beside the plain way, and beside the limit that its parts set."""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import footage
from benchmarks.processes import VIEWCURVE, measured
from viewcurve import machine
from viewcurve.features.embedding import OfPictures
from viewcurve.features.registry import EXTRACTORS
from viewcurve.media import clock, frames
from viewcurve.store import trackfile

_CLIPS, _CLIP_S = 500, 7


def ours(videos: Path, network: str = "inception_v4") -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as store:
        options = f"--features={network},mfcc", f"--out={videos.parent}", f"--store={store}"
        return measured(f"{network}, {videos.stem}", VIEWCURVE, "extract", videos, *options)


def plain(video: Path) -> float:
    command = sys.executable, "-m", "benchmarks.plain", video, video.with_suffix(".npz")
    return measured(f"the plain way, {video.stem}", *command)[0]


def network_s(name: str) -> float:
    """For one picture, with nothing else to do. This also downloads and converts the network."""
    extractor = EXTRACTORS[name]()
    assert isinstance(extractor, OfPictures)
    network, size = extractor.network("fast"), extractor.backbone.size
    pictures = np.random.default_rng(0).integers(0, 256, (64, size, size, 3), np.uint8)
    network(pictures[:8])
    started = time.perf_counter()
    network(pictures)
    seconds = (time.perf_counter() - started) / len(pictures)
    print(f"{name} alone: {1 / seconds:.1f} pictures/s, {extractor.cost[0] / seconds:.0f} GMAC/s")
    return seconds


def decoding_s(source: Path) -> float:
    """For one second of video, if all cores shared the work with no loss."""
    video, started = clock.read(source), time.process_time()
    for _ in frames.at(video, np.arange(video.rows, dtype=float)):
        pass
    return (time.process_time() - started) / video.rows / machine.cores()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="a folder of real footage")
    parser.add_argument("--minutes", type=float, default=60, help="of 480p")
    parser.add_argument("--hd-minutes", type=float, default=10)
    parser.add_argument("--shapes", nargs="+", choices=footage.SHAPES, default=footage.SHAPES)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the footage")
    arguments = parser.parse_args()
    picture_s = {name: network_s(name) for name in ("inception_v4", "dinov2_small")}

    with tempfile.TemporaryDirectory() as scratch:
        for shape in arguments.shapes:
            source = footage.reel(arguments.clips, shape, arguments.keep or Path(scratch))
            minutes = arguments.minutes if shape == "480p" else arguments.hd_minutes
            video, decode_s = footage.looped(source, minutes), decoding_s(source)
            plain_s, taken = plain(video), {}
            for name in picture_s if shape == "480p" else ["inception_v4"]:
                seconds, _ = taken[name] = ours(video, name)
                parts_s = 60 * minutes * picture_s[name], 60 * minutes * decode_s
                print(
                    f"  {plain_s / seconds:.2f}x the plain way; {sum(parts_s) / seconds:.0%} of "
                    "the limit: {:.0f} s of arithmetic and {:.0f} s of decoding".format(*parts_s)
                )
            _check(video)
            if shape == "480p":
                _at_other_sizes(source, minutes, *taken["inception_v4"])


def _check(video: Path) -> None:
    """The plain way samples half a second later, so its rows are close to ours, not equal."""
    theirs = np.load(video.with_suffix(".npz"))["inception_v4"]
    mine = trackfile.read(video.parent / "inception_v4" / f"{video.stem}.parquet").vectors
    likeness = np.corrcoef(theirs.mean(0), mine.mean(0))[0, 1]
    print(f"  rows: {len(mine)} and {len(theirs)}; their means correlate at {likeness:.3f}")


def _at_other_sizes(source: Path, minutes: float, seconds: float, gigabytes: float) -> None:
    tenth_s, tenth_gigabytes = ours(footage.looped(source, minutes / 10))
    growth = seconds / tenth_s, gigabytes / tenth_gigabytes
    print("  ten times the video takes {:.1f}x the time and {:.2f}x the memory".format(*growth))
    short_s, _ = ours(folder := footage.short_clips(source, _CLIPS, _CLIP_S))
    share = (_CLIPS * _CLIP_S / short_s) / (60 * minutes / seconds)
    print(f"  {_CLIPS} clips of {_CLIP_S} s: {share:.0%} of the long video's rate")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
