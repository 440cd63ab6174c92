"""Platforms' exports and plain tables, through `viewcurve labels`."""

import json
import zipfile
from datetime import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import viewcurve
from tests import clips, exports
from viewcurve.errors import InputError

NAMES = [{"name": "audienceWatchRatio"}, {"name": "elapsedVideoTimeRatio"}]
CURVE = np.linspace(1.04, 0.05, 100).round(4)


def rows(*files, duration=None):
    return viewcurve.labels(files, duration).to_numpy().tolist()


def write(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def assert_is_the_curve(file, duration=50):
    table = viewcurve.labels(file, duration)

    assert list(table) == ["video", "start_s", "end_s", "views"]
    assert set(table["video"]) == {"-pilot.1"}
    np.testing.assert_allclose(table["start_s"], np.arange(100) / 2)
    np.testing.assert_allclose(table["end_s"], np.arange(1, 101) / 2)
    np.testing.assert_allclose(table["views"], CURVE)


def test_studio_in_english_and_as_a_german_spreadsheet_saves_it():
    english = exports.studio(CURVE)
    german = english.replace(",", ";").replace(".", ",").replace("Video position", "Videoposition")

    assert_is_the_curve(write("-pilot.1.csv", english, "utf-8-sig"))
    assert_is_the_curve(write("-pilot.1.csv", f"Zuschauerbindung\n\n{german}", "utf-16"))


def test_studios_columns_go_by_name_and_brackets_may_be_wide():
    rows = "".join(f"-5,{100 * value:.2f},{n}\n" for n, value in enumerate(CURVE))
    header = (
        "Compared to other videos (%),Absolute audience retention (%),Video position \uff08%\uff09"
    )

    assert_is_the_curve(write("-pilot.1.csv", f"{header}\n{rows}"))


def test_minutes_and_seconds_that_a_spreadsheet_took_for_hours_are_refused():
    pd.DataFrame({"time": [time(0, 1), time(0, 2)], "views": 1}).to_excel("a.xlsx", index=False)

    with pytest.raises(InputError, match=r"a\.xlsx, line 2: .*hours and minutes"):
        viewcurve.labels("a.xlsx")


def test_studios_zip_gives_the_curve_of_all_viewers():
    with zipfile.ZipFile("-pilot.1.zip", "w") as archive:
        archive.writestr("Organic.csv", exports.studio(CURVE / 2))
        archive.writestr("All.csv", exports.studio(CURVE))
        archive.writestr("Detailed activity.csv", "Video position (%),Started watching\n0,5\n")

    assert_is_the_curve("-pilot.1.zip")


def test_an_analytics_ratio_is_the_end_of_its_bucket():
    report = {"columnHeaders": NAMES, "rows": [[v, (n + 1) / 100] for n, v in enumerate(CURVE)]}

    assert_is_the_curve(write("-pilot.1.json", json.dumps(report, indent=2)))


def test_a_heatmap_has_its_own_times():
    assert_is_the_curve(write("-pilot.1.info.json", exports.info(CURVE, 50)), duration=None)


def test_percents_take_the_true_length_of_a_video_beside_the_file():
    clips.numbered(Path("-pilot.1.mp4"), 100, fps=2)

    assert_is_the_curve(write("-pilot.1.csv", exports.studio(CURVE)), duration=None)


@pytest.mark.parametrize(
    "fields",
    [
        "{s},1,25,255,1439126550,0,abcdef,5000000000000000",
        "{s},1,25,255,1439126550,0,abcdef,5000000000000000,10",
        "5000000000000000,0,{ms},1,25,16777215,1537204270,0,abcdef",
    ],
)
def test_bullet_screens_are_counted_by_second_in_each_layout(fields):
    comments = [f'<d p="{fields.format(s=ms / 1000, ms=ms)}">hi\x08</d>' for ms in (2999, 10, 2000)]
    write("a.xml", f'<?xml version="2.0" encoding="UTF-8"?><i>{"".join(comments)}</i>')

    assert rows("a.xml", duration=3.5) == [["a", t, t + 1, n] for t, n in enumerate([1, 0, 2, 0])]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.info.json", '{"heatmap": null}', "has no curve in it"),
        ("a.info.json", exports.info(CURVE, 90), "covers 90 s, but a lasts 50 s"),
        (
            "a.json",
            json.dumps({"columnHeaders": NAMES}),
            "has no curve in it",
        ),
        ("a.json", "[1]", "is not a retention report"),
        ("a.json", '{\n"rows": ', "line 2: it is broken here"),
        ("a.csv", "Video position (%),Absolute audience retention (%)\n0,\n", "has no curve in it"),
        ("a.csv", exports.studio(CURVE) + "3,50\n", "line 102: .* another row above"),
        ("a.csv", "Video position (%),Relative retention (%)\n0,5\n", "no column of absolute"),
        ("a.csv", "video,start_ms,end_ms,views\na,0,900,1\n", "looks like milliseconds"),
        ("a.csv", "video_id,second,views\nb,0,1\n", "'video_id' may be meant"),
        ("a.csv", 'second,views,note\n0,1,"a\n1,2,b\n2,3,"c\n', "line 2: a quote opens here"),
        ("a.zip", "no zip", "is not a zip"),
        ("a.xml", "<i></i>", "has no curve in it"),
        ("a.xml", '<i><d p="60,1,25,255,1439126550,0,a,1">hi</d></i>', "come too late"),
        ("a.xml", '<!DOCTYPE i [<!ENTITY a "aaaa">]><i>&a;</i>', "declares XML entities"),
        ("a.xlsx", "no workbook", "is damaged"),
        ("a.parquet", "no table", "is damaged"),
        ("a.csv.gz", "not zipped", "is damaged"),
        ("a.pdf", "", "no kind of audience file"),
        ("a.csv", "second,views\n0,\n", "has no values"),
        ("a.csv", "second,views\n0,1\n1200,2\n", "line 3: .*looks like frame numbers"),
        ("a.csv", "start,end,views\n0,40000,1\n", "line 2: .*looks like milliseconds"),
        ("a.csv", "Frame,views\n0,1\n25,2\n", "'frame' looks like milliseconds or frame numbers"),
        ("a.csv", "video,t,views\na,0,1\na,1,2\n", "line 3: .*no column says when"),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_that_cannot_be_used_is_reported_by_name(name, text, message):
    with pytest.raises(InputError, match=f"^{name}.*{message}"):
        viewcurve.labels(write(name, text), 50)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (exports.studio(CURVE), "Give --duration"),
        ("time,views\n0,1\n1000,2\n2000,3\n", "line 4: a time of 2000 looks like milliseconds"),
    ],
    ids=["percents", "milliseconds"],
)
def test_with_no_duration_unclear_times_are_refused(text, message):
    with pytest.raises(InputError, match=f"^a.csv.*{message}"):
        viewcurve.labels(write("a.csv", text))


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet", "csv.gz"])
def test_plain_tables_read_the_same_in_every_container(suffix):
    table = pd.DataFrame(
        {
            "Video": ["007", "1e3", "NA"],
            "Start": ["0", "1:02.5", "1:00:00"],
            "End": [2.125, 70, 3601],
            "Views": [1234.567, None, 0],
            "Note": ["a", "b", None],
        }
    )
    name = f"all.{suffix}"
    if suffix == "xlsx":
        table.assign(Start=[0, "1:02.5", time(1)]).to_excel(
            name, index=False, startrow=2, startcol=1
        )
    elif suffix == "parquet":
        table.to_parquet(name)
    else:
        table.to_csv(name, index=False, sep="\t" if suffix == "tsv" else ",")

    read = viewcurve.labels(name)

    assert read.pop("video").tolist() == ["007", "1e3", "NA"]
    np.testing.assert_array_equal(read, [[0, 2.125, 1234.567], [62.5, 70, np.nan], [3600, 3601, 0]])


def test_a_table_without_ids_is_about_the_video_that_it_is_named_after():
    assert rows(write("007.csv", "second,views\n3,5\n")) == [["007", 3, 4, 5]]


def test_mediaevals_ground_truth_and_captions_read_as_they_are():
    header = "video,short-term_memorability,nb_short-term_annotations,long-term_memorability"
    write("ground-truth_dev-set.csv", f"{header}\nvideo3.webm,0.924,34,0.846\n")
    write("dev-set_video-captions.txt", 'video3.webm\t"big"-wave,-slow-motion\n')

    table = viewcurve.labels(["ground-truth_dev-set.csv", "dev-set_video-captions.txt"])

    assert list(table) == [*header.split(","), "caption"]
    assert table.to_numpy().tolist() == [["video3", 0.924, 34, 0.846, '"big"-wave,-slow-motion']]


@pytest.mark.parametrize(
    ("name", "duration", "row", "expected"),
    [
        ("analytics_api.json", 884, 0, [0, 8.84, 0.9871]),
        ("analytics_api.json", 884, 99, [875.16, 884, 0.2395]),
        ("studio_two_columns.csv", 200, 0, [0, 2, 1.0397]),
        ("studio_three_columns.csv", 200, 99, [198, 200, 0.2007]),
        ("studio_blank_cells.csv", 200, 0, [0, 2, np.nan]),
        ("studio_blank_cells.csv", 200, 99, [198, 200, 0.3026]),
        ("episode01.info.json", None, 0, [0, 9.68, 0.4613]),
    ],
)
def test_real_curves(shared, name, duration, row, expected):
    table = viewcurve.labels(shared / "audience" / name, duration)

    assert len(table) == 100
    np.testing.assert_allclose(table.iloc[row, 1:].astype(float), expected, atol=5e-5)


@pytest.mark.parametrize(("fields", "first_s", "seconds"), [(8, 106, 295), (9, 302, 360)])
def test_real_bullet_screens(shared, fields, first_s, seconds):
    counts = viewcurve.labels(shared / f"audience/danmaku_{fields}_fields.xml")["bullet_screens"]

    assert (counts.sum(), len(counts)) == (300, seconds)
    assert counts[first_s] > 0
