import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import viewcurve
from tests import clips
from viewcurve import catalog
from viewcurve.errors import InputError
from viewcurve.features import extraction, registry
from viewcurve.media import frames, isolation
from viewcurve.store import trackfile
from viewcurve.store.cache import Store


@pytest.fixture
def videos():
    Path("videos/season 1").mkdir(parents=True)
    silent = clips.numbered(Path("videos/silent.mp4"), 60)
    clips.with_sound(Path("videos/season 1/é.1.mkv"), silent, clips.click(1.2, 2.4), 48_000)
    Path("videos/notes.txt").write_text("not a video")
    Path("videos/._silent.mp4").write_text("nor this")
    return Path("videos")


@pytest.fixture
def decoded(monkeypatch):
    """The name of each file whose pictures are decoded, as it happens."""
    names, at = [], frames.at
    monkeypatch.setattr(isolation, "each", lambda function, *arguments: function(*arguments))
    monkeypatch.setattr(frames, "at", lambda c, *a: names.append(c.path.name) or at(c, *a))
    return names


def test_tracks_are_plain_parquet_that_says_how_it_was_made(videos):
    viewcurve.extract(videos, "resnet18,mfcc", out="out", precision="exact")

    table = pd.read_parquet("out/resnet18/season 1/é.1.parquet")
    assert list(table) == ["start_s", "end_s", "vector", "present"]
    assert table[["start_s", "end_s"]].to_numpy().tolist() == [[0, 1], [1, 2], [2, 3]]
    assert np.stack(table["vector"]).shape == (3, 512)
    about = json.loads(pq.read_schema("out/resnet18/silent.parquet").metadata[b"viewcurve"])
    assert (about["format_version"], about["arithmetic"]) == (1, "float32")
    assert about["recipe"]["weights_sha256"].startswith("80c49dee")
    assert pd.read_parquet("out/mfcc/season 1/é.1.parquet")["present"].tolist() == [True] * 3
    assert pd.read_parquet("out/mfcc/silent.parquet")["present"].tolist() == [False] * 3


def test_only_new_content_is_decoded(videos, decoded):
    shutil.copy(videos / "silent.mp4", videos / "twin.mp4")
    viewcurve.extract(videos, "resnet18", out="out")
    assert sorted(decoded) == ["silent.mp4", "é.1.mkv"]

    decoded.clear()
    (videos / "twin.mp4").rename(videos / "renamed.mp4")
    clips.numbered(videos / "silent.mp4", 30)
    written = viewcurve.extract(videos, "resnet18", out="out")

    assert decoded == ["silent.mp4"]
    assert [len(trackfile.read(path).spans) for path in written["resnet18"].values()] == [3, 3, 2]


def test_other_mfcc_settings_decode_no_pictures(videos, decoded):
    sources = catalog.of_paths([videos])
    for coefficients in (13, 20):
        decoded.clear()
        settings = {"resnet18": {}, "mfcc": {"coefficients": coefficients}}
        features = [registry.named(*pair, "fast", "") for pair in settings.items()]
        index = extraction.extract_missing(sources, features, Store())

    assert decoded == []
    assert trackfile.read(index["mfcc"].paths["season 1/é.1"]).vectors.shape == (3, 40)


def test_a_long_track_is_the_same_alone_or_in_company(monkeypatch):
    monkeypatch.setattr(trackfile, "_GROUP_BYTES", 1000)
    plain = clips.numbered(Path("plain.mp4"), 150, fps=2)
    video = clips.with_sound(Path("a.mp4"), plain, clips.click(70.5, 75), 48_000)

    together = viewcurve.extract(video, "resnet18,mfcc", out="together")

    for name in together:
        alone = viewcurve.extract(video, name, out="alone", store="other")
        assert alone[name]["a"].read_bytes() == together[name]["a"].read_bytes()
    assert trackfile.read(together["mfcc"]["a"]).vectors[:, 0].argmax() == 70


def test_editing_an_output_or_emptying_an_entry_changes_no_later_result(videos):
    path = viewcurve.extract(videos, "mfcc", out="out")["mfcc"]["season 1/é.1"]
    before = path.read_bytes()

    pq.write_table(pq.read_table(path).slice(1), path)
    viewcurve.extract(videos, "mfcc", out="out")
    assert path.read_bytes() == before

    for entry in Path("store").rglob("*.parquet"):
        entry.unlink()
        entry.touch()
    viewcurve.extract(videos, "mfcc", out="out")
    assert path.read_bytes() == before


def test_a_failure_leaves_no_partial_entry(videos, decoded, monkeypatch):
    def failing(*arguments):
        yield from ()
        raise InputError("broken")

    monkeypatch.setattr(frames, "at", failing)

    with pytest.raises(InputError, match="broken"):
        viewcurve.extract(videos, "resnet18", out="out")
    assert [path for path in Path("store").rglob("*") if path.is_file()] == []


def test_two_files_with_one_id_are_both_named(videos):
    shutil.copy(videos / "silent.mp4", videos / "silent.mov")

    with pytest.raises(InputError, match=r"silent\.mov and videos/silent\.mp4 both have the id"):
        viewcurve.extract(videos, "mfcc", out="out")


def test_a_misspelt_feature_gets_a_suggestion(videos):
    with pytest.raises(InputError, match=r"no extractor 'resnet81'.*Did you mean 'resnet18'"):
        viewcurve.extract(videos, "resnet81", out="out")


@pytest.mark.parametrize(
    ("times", "starts"),
    [
        ({"step_s": 2, "fps": 25}, [0, 2, 4]),
        ({"start_s": [0, 1, 5], "end_s": [3, 4, 6]}, [0, 1, 5]),
    ],
)
def test_precomputed_features_keep_their_stated_times(times, starts):
    np.savez("a.npz", rgb=np.arange(6, dtype=np.float16).reshape(3, 2), **times)

    track = trackfile.read(viewcurve.extract("a.npz", "rgb", out="out")["rgb"]["a"])

    assert track.spans.start_s.tolist() == starts
    assert track.vectors.tolist() == [[0, 1], [2, 3], [4, 5]]


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"rgb": np.ones((3, 2))}, "does not say when its rows are"),
        ({"flow": np.ones((3, 2)), "step_s": 1}, "holds flow, but no 'rgb'"),
        ({"rgb": [[1.0], [np.nan]], "step_s": 1}, "row 1 of 'rgb' holds NaN"),
        ({"rgb": np.ones((3, 2)), "a": np.ones(1), "step_s": 1}, "a has 1, rgb has 3"),
        ({"rgb": np.ones((3, 2)), "start_s": [0, 1, 2]}, "either step_s, or both"),
        ({"rgb": np.ones((3, 2)), "step_s": 0}, "give each row some length"),
        ({"rgb": np.ones((3, 2)), "start_s": [0, 1], "end_s": [1, 2]}, r"\(3, 2\), but 2 rows"),
        ({"rgb": np.array([{}, {}]), "step_s": 1}, "not an .npz file of numeric arrays"),
    ],
)
def test_bad_precomputed_features_are_refused(arrays, message):
    np.savez("a.npz", **arrays)

    with pytest.raises(InputError, match=f"a.npz.*{message}"):
        viewcurve.extract("a.npz", "rgb", out="out")
