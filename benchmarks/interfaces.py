"""Time the demo, then each way of calling viewcurve as a whole process, on real footage."""

import argparse
import contextlib
import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import viewcurve
from benchmarks import footage, projects
from benchmarks.processes import VIEWCURVE, measured

_ON_A_NEW_CLIP = [
    "predict clip.mp4 --run auto --out scores.csv",
    "predict clip.mp4 --run high_fusion --out scores.csv",
    "report clip.mp4",
    "highlights clip.mp4 --seconds 10 --run auto",
    "breaks clip.mp4 --count 2 --min-gap 5 --run auto",
]
_OTHERS = ["--help", "check", "features", "report", "compare workspace", "store status"]


def in_the_demo(clip: Path) -> None:
    viewcurve.init(".", demo=True)
    shutil.copy(clip, "clip.mp4")
    measured("the demo", "dvc", "repro", "--quiet")
    measured("the demo again", "dvc", "repro", "--quiet")
    measured("an extract stage with nothing to do", sys.executable, "-m", "stages", "extract")
    measured("import tensorflow", sys.executable, "-c", "import tensorflow")
    for command in _ON_A_NEW_CLIP:
        with tempfile.TemporaryDirectory() as store:
            for state in ("new", "stored"):
                measured(f"{command}, {state}", VIEWCURVE, *shlex.split(command), "--store", store)
    for command in _OTHERS:
        measured(command, VIEWCURVE, *command.split())


def by_each_way(video: Path) -> None:
    """The same extraction, each time with an empty store."""
    projects.create(["dinov2_small", "mfcc"], {"position": {"model": "position"}})
    shutil.copy(video, "data/videos/a.mp4")
    Path("data/labels.csv").write_text("video,second,views\na,0,1\na,1,2\n")
    call = "import viewcurve; viewcurve.extract('data/videos', out='mine', store='second')"
    measured("the command", VIEWCURVE, "extract", "data/videos", "--out=mine", "--store=first")
    measured("the function", sys.executable, "-c", call)
    measured("dvc repro extract", "dvc", "repro", "--quiet", "extract")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="a folder of real footage")
    parser.add_argument("--keep", type=Path, help="an empty folder, to look at the demo after")
    arguments = parser.parse_args()
    projects.isolate()
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"

    with tempfile.TemporaryDirectory() as scratch:
        source = footage.reel(arguments.clips, "480p", Path(scratch))
        with contextlib.chdir(arguments.keep or tempfile.mkdtemp(dir=scratch)):
            in_the_demo(footage.looped(source, 0.5))
        with contextlib.chdir(tempfile.mkdtemp(dir=scratch)):
            by_each_way(footage.looped(source, 6))


if __name__ == "__main__":
    main()
