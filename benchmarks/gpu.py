"""Inception-V4 and MFCC on a GPU beside a plain loop, and a training step beside torch's.

It needs neither TensorFlow (with KERAS_BACKEND=jax), nor DVC, nor the ffmpeg program.
"""

import argparse
import multiprocessing
import tempfile
import time
from importlib import util
from pathlib import Path
from typing import Any

import av
import numpy as np

import viewcurve
from viewcurve import machine
from viewcurve.features.registry import EXTRACTORS
from viewcurve.store import trackfile

_NETWORK, _SIZE = "inception_v4", 299


def every_frame_decoded(video: Path) -> Any:
    """The first picture of each second."""
    pictures: list[Any] = []
    with av.open(video) as container:
        for frame in container.decode(video=0):
            if frame.time >= len(pictures):
                pictures.append(frame.to_ndarray(width=_SIZE, height=_SIZE, format="rgb24"))
    return np.stack(pictures)


def extraction(video: Path, copies: int, folder: Path) -> None:
    fast, exact = (EXTRACTORS[_NETWORK]().network(precision) for precision in ("fast", "exact"))
    assert fast
    assert exact
    pictures = every_frame_decoded(video)[:64]
    a, b = fast(pictures), exact(pictures)  # which also compiles them
    cosines = (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    print(f"{fast.dtype}: median cosine {np.median(cosines):.5f}, worst {cosines.min():.5f}")

    videos = [folder / f"{number}{video.suffix}" for number in range(copies)]
    for copy in videos:  # a few trailing bytes make each another video
        copy.write_bytes(video.read_bytes() + copy.stem.encode())
    started = time.perf_counter()
    written = viewcurve.extract(videos, [_NETWORK, "mfcc"], out=folder, store=folder / "store")
    ours_s = time.perf_counter() - started
    with multiprocessing.get_context("spawn").Pool(machine.cores()) as pool:
        for pictures in pool.imap_unordered(every_frame_decoded, videos):
            fast(pictures)
    plain_s = time.perf_counter() - started - ours_s
    seconds = copies * len(trackfile.read(written[_NETWORK]["0"]).spans)
    print(f"{seconds / ours_s:.0f}x real time, and {plain_s / ours_s:.2f}x the plain loop")


def torch_step_s(widths: tuple[int, ...]) -> float:
    """High fusion in torch's own layers, from batches on the host as ours are."""
    import torch
    from torch import nn

    device = "cuda" if torch.cuda.is_available() else "cpu"
    gates, embeddings = [nn.Linear(n, n) for n in widths], [nn.Linear(n, 512) for n in widths]
    *lower, top = (nn.LSTM(n, 512, batch_first=True) for n in (512, 512, 1024))
    model = nn.ModuleList([*gates, *embeddings, *lower, top, last := nn.Linear(512, 1)]).to(device)
    adam, batch = torch.optim.Adam(model.parameters()), [torch.randn(16, 300, n) for n in widths]
    times = []
    for _ in range(6):
        started = time.perf_counter()
        branches = zip((x.to(device) for x in batch), gates, embeddings, lower, strict=True)
        parts = [lstm(embed(gate(x).sigmoid() * x).tanh())[0] for x, gate, embed, lstm in branches]
        loss = last(top(torch.cat(parts, -1))[0]).square().mean()
        adam.zero_grad()
        loss.backward()
        adam.step()
        loss.item()
        times.append(time.perf_counter() - started)
    return float(np.median(times[1:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path, help="an MP4 file: five minutes of 480p H.264")
    parser.add_argument("--copies", type=int, default=128)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        extraction(arguments.video, arguments.copies, Path(scratch))

    from benchmarks import training
    from viewcurve.models import layers

    ours_s = training.step_s("viewcurve", "float32", layers.lstm)
    if util.find_spec("torch"):
        print(f"speed: {torch_step_s(training.WIDTHS) / ours_s:.2f}x torch")


if __name__ == "__main__":
    main()
