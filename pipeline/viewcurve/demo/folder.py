"""Write the demo's data folder."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from viewcurve import console
from viewcurve.demo import scenes, viewers
from viewcurve.media import encode
from viewcurve.tables import writer


def write(folder: Path, episodes: int = 20, seconds: int = 30, seed: int = 0) -> None:
    """Make `folder`, whole or not at all. One that holds anything is the user's, and stays."""
    if folder.is_dir() and any(folder.iterdir()):
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        _fill(made := Path(scratch, folder.name), episodes, seconds, np.random.default_rng(seed))
        made.replace(folder)


def _fill(folder: Path, episodes: int, seconds: int, random: np.random.Generator) -> None:
    (folder / "videos").mkdir(parents=True)
    videos, logs = [], []
    with console.progress("demo", episodes, "episode") as bar:
        for number in range(1, episodes + 1):
            id, with_sound = f"episode{number:02}", number != episodes  # the last is a silent film
            story = scenes.episode(seconds + int(random.integers(-4, 5)), random, with_sound)
            encode.write_mp4(
                folder / "videos" / f"{id}.mp4",
                (picture for scene in story for picture in scene.pictures()),
                scenes.FPS,
                np.concatenate([scene.sound for scene in story]) if with_sound else None,
                scenes.RATE_HZ,
            )
            appeal = np.concatenate([np.full(scene.seconds, scene.appeal) for scene in story])
            logs.append(viewers.event_log(id, appeal, int(random.integers(200, 800)), random))
            videos.append({"video": id, "category": ("drama", "comedy")[number % 2]})
            bar.update()
    writer.write(folder / "videos.csv", pd.DataFrame(videos))
    writer.write(folder / "audience" / "player.csv", pd.concat(logs))
