"""From a trained project to reels, ad breaks and plots of an unseen video."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import viewcurve
from tests import clips, studio
from tests.project import Project, errors
from viewcurve import InputError
from viewcurve.media import clock, cutting

LOUDNESS = [1, 9, 0, 2, 7, 8, 0, 1]  # for shots of 3 s


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return studio.trained(tmp_path_factory.mktemp("studio") / "project")


@pytest.fixture
def run(project):
    return project / "out/runs/loud"


@pytest.fixture
def video():
    return studio.video("new.mp4", LOUDNESS)


def test_highlights_writes_the_loudest_shots_as_a_reel_and_three_lists(project, tmp_path):
    video = studio.video(tmp_path / "=new & 100%.mp4", LOUDNESS)

    log = project.run(
        "viewcurve", "highlights", video, "--seconds=9", "--out", tmp_path / "a/r.mp4"
    )

    assert sorted(path.name for path in Path("a").iterdir()) == ["r.csv", "r.edl", "r.mp4", "r.vtt"]
    segments = pd.read_csv("a/r.csv")
    np.testing.assert_allclose(segments[["start_s", "end_s"]], [[3, 6], [12, 18]])
    assert set(segments["video"]) == {"'=new & 100%"}
    assert clock.read(Path("a/r.mp4")).duration_s == pytest.approx(9)
    assert "=new &amp; 100%, 0:12 to 0:18" in Path("a/r.vtt").read_text()
    assert "00:00:12:00 00:00:18:00 00:00:03:00 00:00:09:00" in Path("a/r.edl").read_text()
    assert "0:12.00  0:18.00  cut" in log


def test_a_reel_replaces_an_earlier_reel_and_no_other_file(video, run):
    shutil.copy(video, "other.mp4")
    Path("link.mp4").symlink_to(video)
    Path("labels.csv").write_text("mine")

    for seconds in (3, 6):
        viewcurve.highlights(video, seconds, out="reel.mp4", run=run)
    for out in ("new.mp4", "link.mp4", "other.mp4", "labels.mp4", "reel.mov"):
        with pytest.raises(InputError, match="--out"):
            viewcurve.highlights(video, 6, out=out, run=run)
    with pytest.raises(InputError, match="no reel of this video"):
        viewcurve.highlights("other.mp4", 6, out="reel.mp4", run=run)
    with pytest.raises(InputError, match="the video to cut"):
        viewcurve.highlights("reel.mp4", 3, out="reel.mp4", run=run)

    assert clock.read(Path("reel.mp4")).duration_s == pytest.approx(6)
    assert Path("other.mp4").read_bytes() == video.read_bytes()
    assert Path("labels.csv").read_text() == "mine"


def test_a_full_disk_leaves_no_part_of_a_reel(video, run, monkeypatch):
    def fails(clock, shape, segments, out):
        out.write_bytes(b"half")
        raise OSError("No space left on device")

    monkeypatch.setattr(cutting, "reel", fails)

    with pytest.raises(OSError, match="No space"):
        viewcurve.highlights(video, 6, out="a/reel.mp4", run=run)
    assert not list(Path("a").iterdir())


def test_breaks_go_where_the_audience_is_highest_and_keep_apart(video, run, tmp_path):
    command = ("viewcurve", "breaks", video, "--run", run, "--count=2", "--min-gap=6")

    log = Project(tmp_path).run(*command, "--out=slots.csv")

    slots = pd.read_csv("slots.csv")
    np.testing.assert_allclose(slots["time_s"], [3, 15])
    assert list(slots) == ["video", "time_s", "at", "score"]
    assert "0:15.00  cut" in log


@pytest.mark.parametrize(
    ("function", "request_", "message"),
    [
        ("highlights", {"seconds": 30}, "lasts 24.0 s, .* such as --seconds 6"),
        ("highlights", {"seconds": float("nan")}, "at least 1 s"),
        ("breaks", {}, "new.mp4: 3 breaks do not fit 300 s .*--count 1, or for --min-gap 9"),
        ("breaks", {"count": 0}, "1 break or more"),
        ("breaks", {"min_gap": -1}, "--min-gap is -1"),
        ("report", {"out": "new.mp4"}, "ends in .html"),
    ],
)
def test_a_refusal_says_why_and_what_would_work(video, run, function, request_, message):
    with pytest.raises(InputError, match=message):
        getattr(viewcurve, function)(video, run=run, **request_)


def test_a_report_outside_a_project_says_what_it_needs(tmp_path):
    (error,) = errors(Project(tmp_path).run("viewcurve", "report", fails=True))

    assert "dvc repro" in error


def test_in_a_notebook_a_loaded_run_predicts_plots_and_stands_for_its_folder(video, run):
    loaded = viewcurve.load(run)

    scores = loaded.predict(video)
    figure = viewcurve.plot(scores.assign(video="$5 or \\x$"), "curve.png")

    assert (loaded.kind, loaded.features) == ("curve", ["mfcc"])
    assert figure.axes[0].patches[0].get_data().values.tolist() == scores["score"].tolist()
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert Image.open("curve.png").width == 1200
    assert viewcurve.highlights(video, 3, run=loaded)["start_s"].tolist() == [3]


def test_predict_draws_its_scores_but_not_over_a_picture_that_it_scores(video, run, tmp_path):
    here, command = Project(tmp_path), ("viewcurve", "predict", "--run", run, "--plot=a/p.png")

    here.run(*command, video)
    (error,) = errors(here.run(*command, "a", fails=True))

    assert Image.open("a/p.png").format == "PNG"
    assert "one of the pictures to score" in error


def test_a_bad_video_stops_a_report_unless_it_is_to_be_skipped(video, run):
    Path("bad.mp4").write_text("no video")

    with pytest.raises(InputError, match=r"(?s)bad\.mp4.*--skip-bad"):
        viewcurve.report([video, "bad.mp4"], run)
    assert not Path("report.html").exists()
    page = viewcurve.report([video, "bad.mp4"], run, caption="A loud one", skip_bad=True)

    assert '"caption":"A loud one"' in page.read_text()
    assert '"bad"' not in page.read_text()


def test_a_report_replaces_only_its_own_page_and_takes_none_of_its_files_for_videos(video, run):
    Path("clips").mkdir()
    Path("clips/a.mp4").write_bytes(video.read_bytes())
    Path("report.html").write_text("mine")

    with pytest.raises(InputError, match="no report of ours"):
        viewcurve.report("clips", run)
    first, second = (viewcurve.report("clips", run, out="clips/r.html").read_text() for _ in "12")

    assert Path("report.html").read_text() == "mine"
    assert first == second


def test_a_list_of_addresses_beside_a_folder_named_videos_is_no_obstacle(video, run):
    Path("videos").mkdir()
    Path("videos/a.mp4").write_bytes(video.read_bytes())
    Path("videos.txt").write_text("https://example.com/a\n")

    assert '"id":"a"' in viewcurve.report("videos/a.mp4", run).read_text()


def test_clip_scores_are_plotted_as_bars_with_the_best_on_top():
    scores = pd.DataFrame({"video": [*"abc"], "start_s": 0, "end_s": 7, "score": [0.7, 0.9, 0.8]})

    (axes,) = viewcurve.plot(scores).axes

    assert [label.get_text() for label in axes.get_yticklabels()] == ["a", "c", "b"]
    assert [bar.get_width() for bar in axes.patches] == [0.7, 0.8, 0.9]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["highlights --seconds=50 --out=a/r.mp4", "report --out=a/r.html"]
)
def test_ctrl_c_while_encoding_leaves_no_file_no_message_and_no_process(command, run):
    clips.ffmpeg("-f", "lavfi", "-i", "testsrc2=s=640x360:d=60", "-c:v", "mpeg4", "long.avi")
    program = Path(sys.executable).with_name("viewcurve")
    process = subprocess.Popen(
        [program, *command.split(), "long.avi", "--run", run],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    while not any(_is_mp4(file) for file in Path("a").rglob("*.tmp")):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)

    os.killpg(process.pid, signal.SIGINT)  # as a terminal sends it

    log = process.communicate()[1]
    assert process.returncode == 130
    assert "rror" not in log
    assert not [path for path in Path("a").rglob("*") if path.is_file()]
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def _is_mp4(path):
    with suppress(FileNotFoundError):
        return b"ftyp" in path.read_bytes()[:12]
