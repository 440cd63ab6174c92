"""A ready DVC project, from the one copy of the stages, dvc.yaml and params.yaml."""

import re
import subprocess
from pathlib import Path

from viewcurve import console, files, version
from viewcurve.commands.arguments import AnyPath

_PACKAGE = Path(__file__).parents[1]
_FILES = ["dvc.yaml", "params.yaml", ".dvcignore", ".gitignore", ".dvc/config", ".dvc/.gitignore"]
_DATA_README = """\
# Your data goes here

Put videos, in any common format, in `videos/`. Then add what you know of their audience:

- For each video, its YouTube Studio retention export (CSV or zip), Analytics API report or
  bullet-screen XML, in `audience/`. Name it after the video: `pilot.csv` for `pilot.mp4`.
- Or your player's event logs, in `audience/`, under any name.
- Or yt-dlp's `.info.json` files, beside their videos.
- Or a table of `video,second,views`, as `labels.csv`.

Then, in the folder above this one:

    viewcurve check                              # what was understood, and any problems
    dvc repro                                    # extract, train and evaluate: out/report.html
    viewcurve report new.mp4                     # a new video beside its predicted curve
    viewcurve highlights new.mp4 --seconds 30    # its best segments, as a reel
    viewcurve breaks new.mp4 --count 3           # its best slots for ads
    viewcurve predict new.mp4 --out scores.csv
"""


def init(folder: AnyPath, demo: bool = False) -> None:
    """Write the project's files that `folder` lacks. With `demo`, its data will be simulated."""
    root = Path(folder)
    for name, text in _texts(demo).items():
        if not (root / name).exists():
            files.write_text(root / name, text)
        elif (root / name).read_bytes() != text.encode():
            console.say(f"Keeping your own {root / name}")
    for name in () if demo else ("videos", "audience"):
        (root / "data" / name).mkdir(exist_ok=True)
    if not (root / ".git").exists():
        subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)


def _texts(demo: bool) -> dict[str, str]:
    # A wheel carries the project's files inside the package.
    source = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parents[1]
    stages = [f"stages/{path.name}" for path in sorted((source / "stages").glob("*.py"))]
    texts = {name: (source / name).read_text("utf-8") for name in [*_FILES, *stages]}

    def replace(name: str, pattern: str, new: str) -> None:
        texts[name] = re.sub(pattern, new, texts[name], flags=re.MULTILINE)

    replace("dvc.yaml", r"^( +- )pipeline/.*\n(?: +- pipeline/.*\n)*", rf"\1{version.RECORD}\n")
    texts[str(version.RECORD)] = version.installed()
    if not demo:
        del texts["stages/demo.py"]
        replace("dvc.yaml", r"^  demo:\n(?:    .*\n)+\n", "")
        replace("params.yaml", r"^data_dir:.*", "data_dir: data")
        replace("params.yaml", r"^  \w+:.*# demo only.*\n(?:    .*\n)*", "")
        replace("params.yaml", r"^ensembles:", "ensembles: {}")
        texts["data/README.md"] = _DATA_README
        texts["data/.gitignore"] = "audience/\nfeatures/\nvideos/\n"  # the root's may be the user's
    return texts
