"""Shots, key frames and captions from real files, through `crossval` and `predict`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skimage

import viewcurve
from tests import clips, tasks
from tests.project import Project
from viewcurve import catalog, datafolder, runs
from viewcurve.audience import about
from viewcurve.errors import InputError
from viewcurve.features import extraction, registry
from viewcurve.models.linear import Ridge
from viewcurve.store.cache import Store

RED, GREEN, BLUE = 200 * np.eye(3, dtype=int) + 20


def film(path, shots):
    """From (colour, frames) at ten frames a second."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    frames = [np.full((48, 64, 3), colour) for colour, count in shots for _ in range(count)]
    return clips.from_frames(Path(path), frames, fps=10)


def trained_on(folder, feature):
    sources, _ = datafolder.read(Path(folder))
    index = extraction.extract_missing(sources, [registry.named(feature, {}, "fast", "")], Store())
    runs.save(
        tasks.train(tasks.experiment(Path(folder), "liked", index), Ridge(), [feature]), Path("run")
    )


def test_a_shot_between_two_seconds_is_judged_by_its_own_frame_and_a_bad_video_is_counted():
    random, labels = np.random.default_rng(0), []
    for number in range(5):
        liked = random.permutation([0, 0, 1])
        flashes = [[(BLUE, 12), (RED if like else GREEN, 6), (BLUE // 2, 12)] for like in liked]
        film(f"data/videos/{number}.mp4", [shot for three in flashes for shot in three])
        starts = 3 * np.arange(3) + 1.2
        labels.append({"video": number, "start_s": starts, "end_s": starts + 0.6, "liked": liked})
    pd.concat(map(pd.DataFrame, labels)).round(1).to_csv("data/labels.csv", index=False)
    Path("data/videos/broken.mp4").write_text("no video")

    with pytest.raises(InputError, match=r"(?s)broken.*--skip-bad"):
        viewcurve.crossval("data", "liked", "hsv")
    found = viewcurve.crossval("data", "liked", "hsv", skip_bad=True)

    assert [found.metrics[name] for name in ("map", "videos", "left_out")] == [1, 5, 1]
    assert found.position["map"] < 0.9


def test_predict_finds_and_ranks_shots_with_no_training_and_goes_on_past_a_bad_video(tmp_path):
    film("new.mp4", [(BLUE, 22), (RED, 6), (BLUE, 15), (GREEN, 12), (BLUE, 15)])
    Path("broken.mp4").write_text("no video")
    command = "viewcurve predict new.mp4 broken.mp4 --run histface --out s.csv --store store"

    log = Project(tmp_path).run(*command.split(), "--trec", "run.txt", fails=True)

    ranked = pd.read_csv("s.csv")
    assert "- broken: " in log
    assert sorted(ranked["end_s"]) == [2.2, 2.8, 4.3, 5.5, 7]
    assert set(ranked["start_s"][:2]) == {2.2, 4.3}  # the colours that stand out
    assert Path("run.txt").read_text().startswith(("new 0 2.2-2.8.mp4 1 ", "new 0 4.3-5.5.mp4 1 "))


def test_the_heuristic_puts_a_face_first_among_key_frames():
    Path("frames").mkdir()
    face = skimage.data.astronaut()[:256, 100:356]
    for name, picture in {"down": face[::-1], "face": face, "side": np.rot90(face)}.items():
        skimage.io.imsave(f"frames/{name}.png", picture)

    ranked = viewcurve.predict("frames", "histface", mediaeval="run.csv")

    assert ranked.iloc[0][["video", "rank", "film"]].tolist() == ["face", 1, "frames"]
    assert Path("run.csv").read_text().startswith("frames,face.png,1,")


def test_a_file_in_a_data_folder_has_the_caption_that_training_gave_it():
    Path("data/features/a").mkdir(parents=True)
    for name in ("a/1", "2", "3"):
        np.savez(f"data/features/{name}.npz", look=np.ones((1, 2)), step_s=1)
    Path("data/videos.csv").write_text("video,caption\na/1,a cat\n2,\n")
    Path("data/captions.txt").write_text("2\ta dog\n")

    known = about.read(catalog.of_paths(sorted(Path("data").rglob("*.npz"))), None)

    assert known["caption"].to_dict() == {"1": "a cat", "2": "a dog", "3": ""}


@pytest.mark.slow
def test_predict_takes_a_caption(capsys):
    content = film("new.mp4", [(BLUE, 5)]).read_bytes()
    Path("data/videos").mkdir(parents=True)
    for number in range(10):
        Path(f"data/videos/{number}.mp4").write_bytes(content)
    videos = pd.DataFrame({"video": range(10), "caption": ["a puppy", "a tax form"] * 5})
    videos.to_csv("data/videos.csv", index=False)
    videos[["video"]].assign(liked=[0.9, 0.6] * 5).to_csv("data/labels.csv", index=False)
    trained_on("data", "minilm")
    Path("new.csv").write_text("video,caption\nnew.mp4,a tax form\n")

    given = [{"caption": "a puppy"}, {"table": "new.csv"}, {}]
    scores = [viewcurve.predict("new.mp4", "run", **one)["score"].item() for one in given]

    assert scores == pytest.approx([0.9, 0.6, 0.75], abs=0.05)
    assert capsys.readouterr().err.count("No caption for new.") == 1
