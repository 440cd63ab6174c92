"""Time `dvc repro` on many short clips: at first, with no change, and with one clip more."""

import argparse
import contextlib
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import projects
from benchmarks.processes import measured
from viewcurve.media import encode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=10_000)
    count = parser.parse_args().clips
    random = np.random.default_rng(0)

    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        projects.create(["mfcc"], {"linear": {"model": "linear", "features": ["mfcc"]}})
        pictures = random.integers(0, 255, (4, 64, 64, 3), np.uint8)
        encode.write_mp4(
            clip := Path("clip.mp4"), pictures, 2, random.integers(0, 999, (32_000, 2), np.int16)
        )
        for number in range(count):  # a few trailing bytes make each another video
            Path(f"data/videos/{number}.mp4").write_bytes(clip.read_bytes() + b"%d" % number)
        labels = pd.DataFrame({"video": np.arange(count).repeat(2), "second": [0, 1] * count})
        labels.assign(views=random.random(len(labels))).to_csv("data/labels.csv", index=False)

        measured("the first run", "dvc", "repro", "--quiet")
        measured("no change", "dvc", "repro", "--quiet")
        clip.rename("data/videos/new.mp4")
        measured("one clip more", "dvc", "repro", "--quiet")

        Path("data/videos/newer.mp4").write_bytes(Path("data/videos/new.mp4").read_bytes() + b"r")
        traced = "strace", "-f", "--seccomp-bpf", "-e", "trace=open,openat", "-o", "trace"
        subprocess.run([*traced, "dvc", "repro", "--quiet"], check=True)
        opened = set(re.findall(r'videos/(\w+\.mp4)"', Path("trace").read_text()))
        print(f"after adding another, the videos opened by any process: {sorted(opened)}")


if __name__ == "__main__":
    main()
