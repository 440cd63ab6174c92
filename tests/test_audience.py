from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from viewcurve.audience import labels, targets, videos
from viewcurve.audience.targets import Target
from viewcurve.errors import InputError
from viewcurve.evaluation import engagement
from viewcurve.sources import Media, Source

SOURCES = [Source(id, Media(f"videos/{id}.mp4", "", 1, 9.5, 10, True)) for id in ("007", "pilot")]


def read_labels(text, target="views"):
    Path("labels.csv").write_text(text)
    return labels.read(Path(), SOURCES, target)


def read_videos(text):
    Path("videos.csv").write_text(text)
    return videos.read(Path(), SOURCES)


def test_seconds_become_spans_and_blanks_stay_unlabelled():
    read = read_labels(
        "video,second,views,exits,rater_1,note\n007,9,,1,2,x\n007.mp4,0,5,,3,y\npilot,0,,1,1,\n"
    )

    assert list(read) == ["video", "start_s", "end_s", "target", "exits", "rater_1"]
    assert read["video"].tolist() == ["007", "007"]
    np.testing.assert_array_equal(read.iloc[:, 1:], [[0, 1, 5, np.nan, 3], [9, 10, np.nan, 1, 2]])


def test_an_indicator_that_is_the_target_is_not_also_an_input():
    assert "exits" not in read_labels("video,second,exits\n007,0,1\n", target="exits")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("video,second,views\n007,0,1\npilto,0,1", "line 3: there is no video 'pilto'.*'pilot'"),
        ("video,second,views\n007,10,1", "line 2: the span is 10 to 11 s, but 007 lasts 9.5 s"),
        ("video,start_s,end_s,views\n007,0,9000,1", "line 2: .*milliseconds"),
        ("video,start_s,end_s,views\n007,2,2,1", "line 2: end_s is '2'. A span must end after"),
        ("video,second,views\n007,-1,1", "line 2: second is '-1'"),
        ("video,second,views\n007,,1", "line 2: second is ''"),
        ("video,second,views\n,1,1", "line 2: video is ''"),
        ("video,second,views\n007,1,1\n007,1,2", "line 3: 007 has other values above for 1 to 2 s"),
        ("video,second,veiws\n007,1,1", "no column 'views' .*Did you mean 'veiws'"),
        ("second,views\n0,1", "no column 'video'"),
        ("video,second,views\n", "no values under 'views'"),
    ],
)
def test_bad_labels_get_the_place_and_the_cure(text, message):
    with pytest.raises(InputError, match=f"labels.csv.*{message}"):
        read_labels(text)


def test_videos_csv_may_leave_videos_and_columns_out():
    read = read_videos("Video;Split;Fold;Other\npilot;Validation;2,0;x\n")

    assert read[["video", "split", "fold", "group"]].to_numpy().tolist() == [
        ["007", "", "", ""],
        ["pilot", "val", "2", ""],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("video,split\n007,tset", "line 2: split is 'tset'"),
        ("video,split\n007,test\n007,train", "line 3: video is '007'. It has another row"),
        ("video,group,split\n007,a,test\npilot,a,train", "line 3: .*same group"),
        ("video,group,fold\n007,a,0\npilot,a,1", "line 3: .*same group"),
    ],
)
def test_contradictions_in_videos_csv_are_refused(text, message):
    with pytest.raises(InputError, match=f"videos.csv, {message}"):
        read_videos(text)


def standardised(views, **settings):
    """Two seconds each of a and b (category x, train), c (x, test) and d (y, test)."""
    ids = pd.Series(list("abcd"))
    uploaded = pd.to_datetime(["2024-01-10", "2024-01-09", "2024-01-01", "2024-01-11"])
    about = pd.DataFrame(
        {
            "video": ids,
            "category": list("xxxy"),
            "group": "",
            "uploaded": uploaded,
            "duration_s": 2.0,
        }
    )
    split = pd.DataFrame({"video": ids, "part": ["train", "train", "test", "test"]})
    spans = pd.DataFrame({"video": list("aabbccdd"), "target": np.array(views, float)})
    spans = spans.assign(start_s=[0.0, 1.0] * 4, end_s=[1.0, 2.0] * 4)
    return targets.standardised(spans, about, split, Target(**settings))["target"].tolist()


def test_each_video_is_standardised_by_itself_and_a_flat_one_becomes_zero():
    scores = standardised([1, 3, 500, 100, 0.1, 0.1, np.nan, 2])

    np.testing.assert_allclose(scores, [-1, 1, 1, -1, 0, 0, np.nan, 0])


@pytest.mark.parametrize("scope", ["category", "dataset"])
def test_wider_scopes_are_fitted_on_training_videos_only(scope):
    assert standardised([1, 1, 3, 3, 12, 2, 5, 0], scope=scope) == [-1, -1, 1, 1, 10, 0, 3, -2]


def test_counts_are_divided_by_the_days_online():
    scores = standardised([1, 3, 2, 6, 10, 30, 1, 3], scope="dataset", collected=date(2024, 1, 11))

    assert scores == [-1, 1] * 4


def test_detrending_removes_the_mean_curve_of_the_training_videos_alone():
    # Both training videos fall by 2, so a test video that does too has nothing left.
    scores = standardised([4, 2, 2, 0, 3, 1, 0, 8], scope="dataset", detrend=True)

    assert scores == pytest.approx([1, 1, -1, -1, 0, 0, -3, 7])


def test_a_video_uploaded_after_collection_is_refused():
    with pytest.raises(InputError, match="on or before 2024-01-10 for d"):
        standardised(range(8), collected=date(2024, 1, 10))


def test_the_engagement_table_has_three_measures_and_no_number_for_a_constant():
    table = pd.DataFrame({"target": [-1.0, 0, 1], "exits": [2.0, 1, -3], "rewind_ends": 0.0})

    exits, rewinds = engagement.correlations(table).to_dict("records")

    pcc = pytest.approx(-5 / np.sqrt(28))
    assert exits == {"indicator": "exits", "pcc": pcc, "cosine": pcc, "srcc": pytest.approx(-1)}
    assert pd.isna([rewinds["pcc"], rewinds["cosine"], rewinds["srcc"]]).all()
