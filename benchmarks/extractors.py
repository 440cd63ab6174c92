"""Each extractor's speed and memory, from a video file to Parquet, in a process of its own.

Networks whose published weights are not on this machine are timed with stand-ins. Linux only.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import ffmpeg
import psutil

from benchmarks import standins
from viewcurve import catalog
from viewcurve.features import extraction, registry
from viewcurve.features.base import Caption, Precision
from viewcurve.features.pretrained import Pretrained
from viewcurve.features.registry import EXTRACTORS
from viewcurve.media import encode
from viewcurve.store.cache import Store

_SECONDS = {"resnet152_3d": 8, "nsynth": 10, "nasnet_large": 16, "whisper_tiny": 120}
_CAPTIONS = 200


def video(seconds: int, folder: Path) -> Path:
    """640 x 480 H.264 at 25 fps with stereo AAC, the shape of the first paper's data."""
    if not (path := folder / f"{seconds}.mp4").exists():
        picture = ffmpeg.input(f"testsrc2=s=640x480:r=25:d={seconds}", f="lavfi")
        sound = ffmpeg.input(f"anoisesrc=d={seconds}:seed=0", f="lavfi")
        output = ffmpeg.output(
            picture, sound, str(path), ac=2, preset="veryfast", video_bitrate="1100k"
        )
        encode.start(output).wait()
    return path


def measure(name: str, settings: dict[str, str], precision: Precision, folder: Path) -> str:
    feature = registry.named(name, settings, precision, "")
    assert feature.extractor
    seconds = _SECONDS.get(name, 32)
    (source,) = catalog.of_paths([video(seconds, folder)])
    sources, amount, unit = [source], seconds, "x real time"
    if feature.extractor.needs == Caption():
        captions = (f"clip {n} of a dog that runs after a red ball" for n in range(_CAPTIONS))
        sources = [replace(source, id=caption, caption=caption) for caption in captions]
        amount, unit = _CAPTIONS, "captions/s"

    started = time.perf_counter()
    network = feature.extractor.network(precision)
    (short,) = catalog.of_paths([video(1, folder)])
    store = Store(folder / "stores" / name)
    extraction.extract_missing([replace(short, caption="warm")], [feature], store)
    warm = time.perf_counter()
    extraction.extract_missing(sources, [feature], store)
    speed = amount / (time.perf_counter() - warm)

    return (
        f"| `{name}` | {'stand-in' if settings else 'published' if network else ''} "
        f"| {network.dtype if network else ''} | {warm - started:.1f} | {speed:.3g} {unit} "
        f"| {_peak_gigabytes():.2f} |"
    )


def _peak_gigabytes() -> float:
    """The sum of this process's peak and its decoding processes'."""
    peaks = 0
    for process in (psutil.Process(), *psutil.Process().children()):
        status = Path(f"/proc/{process.pid}/status").read_text()
        peaks += int(status.partition("VmHWM:")[2].split()[0])
    return peaks * 1024 / 1e9


def apart(function: Any, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def stand_ins(names: list[str], folder: Path) -> dict[str, dict[str, str]]:
    return {name: {"weights": str(standins.write(name, folder))} for name in names}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[name for name in EXTRACTORS if name != "hub"])
    parser.add_argument("--precision", choices=["fast", "exact"], default="fast")
    arguments = parser.parse_args()

    lacking = []
    for name in arguments.names:
        if isinstance(extractor := EXTRACTORS[name](), Pretrained):
            if name not in standins.NAMES:
                extractor.published.path()  # any download is not timed
            elif not extractor.published.place().exists():
                lacking.append(name)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        settings = apart(stand_ins, lacking, folder)
        for seconds in {1, *(_SECONDS.get(name, 32) for name in arguments.names)}:
            video(seconds, folder)
        print("| Extractor | Weights | Arithmetic | Start-up, s | Speed | Peak memory, GB |")
        print("|---|---|---|---|---|---|")
        for name in arguments.names:
            row = apart(measure, name, settings.get(name, {}), arguments.precision, folder)
            print(row, flush=True)


if __name__ == "__main__":
    main()
