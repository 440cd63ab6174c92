"""Write the demo's data folder."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from viewcurve import console
from viewcurve.demo import raters, scenes, viewers
from viewcurve.media import encode
from viewcurve.tables import writer


def write(
    folder: Path, episodes: int = 20, seconds: int = 30, clips: int = 0, seed: int = 0
) -> None:
    """Make `folder`, whole or not at all. One that holds anything is the user's, and stays."""
    if folder.is_dir() and any(folder.iterdir()):
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        _fill(made := Path(scratch, folder.name), episodes, seconds, clips, seed)
        made.replace(folder)


def _fill(folder: Path, episodes: int, seconds: int, clips: int, seed: int) -> None:
    (folder / "videos").mkdir(parents=True)
    random, rating = np.random.default_rng(seed), np.random.default_rng([seed, 1])
    videos, logs, shots, recalled = [], [], [], []
    with console.progress("demo", episodes + clips, "video") as bar:
        for number in range(1, episodes + 1):
            id, with_sound = f"episode{number:02}", number != episodes  # the last is a silent film
            story = scenes.episode(seconds + int(random.integers(-4, 5)), random, with_sound)
            _film(folder / "videos" / f"{id}.mp4", story, with_sound)
            appeal = np.concatenate([np.full(scene.seconds, scene.appeal) for scene in story])
            logs.append(viewers.event_log(id, appeal, int(random.integers(200, 800)), random))
            shots.append(raters.shots(id, story, rating))
            videos.append({"video": id, "category": ("drama", "comedy")[number % 2]})
            bar.update()
        for id in (f"clip{number:02}" for number in range(1, clips + 1)):
            (scene,) = scenes.episode(2, random, with_sound=True)
            _film(folder / "videos" / f"{id}.mp4", [scene], with_sound=True)
            caption, shares = raters.clip(scene, rating)
            recalled.append({"video": id, **shares})
            videos.append({"video": id, "caption": caption})
            bar.update()
    writer.write(folder / "videos.csv", pd.DataFrame(videos).fillna(""))
    writer.write(folder / "audience" / "player.csv", pd.concat(logs))
    writer.write(folder / "audience" / "shots.csv", pd.concat(shots))
    if clips:
        writer.write(folder / "audience" / "memorability.csv", pd.DataFrame(recalled))


def _film(path: Path, story: Sequence[scenes.Scene], with_sound: bool) -> None:
    pictures = (picture for scene in story for picture in scene.pictures())
    sound = np.concatenate([scene.sound for scene in story]) if with_sound else None
    encode.write_mp4(path, pictures, scenes.FPS, sound, scenes.RATE_HZ)
