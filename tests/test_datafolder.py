"""Several kinds of audience file in one data folder, and `viewcurve check`."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import viewcurve
from tests import clips, exports
from tests.project import Project
from viewcurve import datafolder
from viewcurve.audience import labels
from viewcurve.errors import InputError

RISING = np.arange(100) / 100


@pytest.fixture
def data():
    """Five silent videos of 10 s."""
    Path("data/audience").mkdir(parents=True)
    Path("data/videos").mkdir()
    content = clips.numbered(Path("clip.mp4"), 20, fps=2).read_bytes()
    for name in "abcde":
        Path(f"data/videos/{name}.mp4").write_bytes(content)
    return Path("data")


def put(data, files):
    for name, text in files.items():
        (data / name).write_text(text)


def read(data, target="views"):
    sources, videos = datafolder.read(data)
    return labels.read(data, sources, target), videos.set_index("video")


def test_each_video_may_have_its_own_kind_of_file(data, capsys):
    comments = "".join(f'<d p="{s},1,25,255,1439126550,0,a,1">hi</d>' for s in (0.2, 0.7, 9.5))
    put(
        data,
        {
            "labels.csv": "video,second,views\na,0,7\na,1,8\n",
            "audience/b.csv": exports.studio(RISING),
            "audience/b.comments.xml": f"<i>{comments}</i>",
            "videos/b.info.json": exports.info(1 - RISING, 10),
            "videos/c.info.json": exports.info(1 - RISING, 10),
            "videos/c.webp": "a thumbnail",
            "videos/d.info.json": exports.info([], 10),
            "videos.tsv": "video\tuploaded\nb\t2023-05-06\nc\t\n",
            "captions.txt": "e.mp4\ta-cat\n",
        },
    )

    spans, videos = read(data)

    by_video = dict(list(spans.groupby("video")))
    assert list(by_video) == ["a", "b", "c"]
    np.testing.assert_allclose(by_video["b"]["target"], RISING)  # the export beats the heatmap
    np.testing.assert_allclose(by_video["b"]["bullet_screens"], [2] * 10 + [0] * 80 + [1] * 10)
    np.testing.assert_allclose(by_video["c"]["target"], 1 - RISING)
    assert videos["uploaded"]["b":"c"].dt.year.tolist() == [2023, 2024]
    assert videos["caption"].tolist() == ["", "", "", "", "a-cat"]
    assert "d.info.json has no heatmap" in capsys.readouterr().err


def test_files_may_share_a_curve_out_but_not_disagree(data):
    put(
        data, {"audience/a.1.csv": "second,views\n0,1\n", "audience/a.2.csv": "second,views\n1,2\n"}
    )
    assert read(data)[0]["target"].tolist() == [1, 2]

    put(data, {"audience/a.csv": exports.studio(RISING)})
    with pytest.raises(InputError, match=r"a\.2\.csv and .*a\.csv give different 'views' for a"):
        read(data)


def test_a_blank_target_keeps_the_other_files_values_and_clips_do_not_mix_with_curves(data):
    put(
        data, {"audience/a.csv": "second,views\n0,1\n1,\n", "audience/a.x.csv": "time,exits\n1,5\n"}
    )
    np.testing.assert_array_equal(read(data)[0][["target", "exits"]], [[1, np.nan], [np.nan, 5]])

    put(data, {"labels.csv": "video,views,memorability\nb,1000,0.5\n"})
    assert read(data, "memorability")[0]["target"].tolist() == [0.5]
    with pytest.raises(InputError, match=r"labels\.csv labels whole clips, but"):
        read(data)


def test_a_whole_clip_is_one_span(data):
    put(data, {"audience/truth.csv": "video,short-term_memorability\na.webm,0.9\n"})

    assert read(data, "short-term_memorability")[0].to_numpy().tolist() == [["a", 0, 10, 0.9]]


def test_labels_out_of_order_cannot_give_an_npz_file_its_times(planted):
    pd.read_csv(planted / "labels.csv")[::-1].to_csv(planted / "labels.csv", index=False)

    with pytest.raises(InputError, match=r"line \d+: the rows of v00 go back in time"):
        datafolder.read(planted)


def test_check_sums_up_a_good_folder_and_extracts_nothing(data):
    put(data, {f"audience/{name}.csv": exports.studio(RISING) for name in "abc"})
    put(data, {"audience/d.csv": "start,end,views\n0,4,1\n2,5,2\n5,9,\n"})

    found = viewcurve.check(data)

    assert found.problems == []
    assert found.summary == [
        "Videos: 5, 0.01 hours (5 with no sound, 0 with precomputed features)",
        "Labels for 'views': 4 videos, 70% of all time; 0 engagement indicators, 0 raters",
        "Unlabelled: e",
        "Split: 2 train, 1 val, 1 test videos",
    ]
    assert not Path("store").exists()


def test_check_lists_every_problem_at_once(data, tmp_path):
    log = "viewer,video,time,event,position\nann,d,0,play,0\nann,d,3,scrub,1\nann,y,0,play,0\n"
    put(
        data,
        {
            "videos/broken.mp4": "no video",
            "videos.csv": "video,split,uploaded\na,tset,\nb,,03/04/2024\n",
            "labels.csv": "video,second,views\na,0,1\na,1,many\nx,0,1\nx,1,1\n"
            "a,99,1\na,0,2\nb,0,3\n",
            "audience/c.json": "{}",
            "audience/z.csv": exports.studio(RISING),
            "audience/log.csv": log,
        },
    )

    printed = Project(tmp_path).run("viewcurve", "check", fails=True)

    expected = [
        "broken.mp4: FFmpeg cannot read it",
        "videos.csv, line 2: split is 'tset'",
        "videos.csv, line 3: .*Which is the month",
        "labels.csv, line 3: views is 'many'",
        r"labels.csv, line 4: there is no video 'x'.*\(and 1 more like it\)",
        "labels.csv, line 6: .*a lasts 10 s",
        "labels.csv, line 7: a has other values above",
        "c.json is not a retention report",
        "z.csv is named after its video",
        "log.csv, line 3: the event 'scrub'",
        "log.csv, line 4: there is no such video",
    ]
    assert [pattern for pattern in expected if not re.search(pattern, printed)] == []
    assert f"Problems: {len(expected)}\n" in printed
    assert "Videos: 6" in printed
