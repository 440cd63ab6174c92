"""Both pages, opened from disk in Chromium and used as a person uses them."""

import io
import json
import re
import shutil
from contextlib import chdir
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import viewcurve
from benchmarks import chromium
from tests import studio, tasks
from viewcurve import catalog
from viewcurve.reporting import videos
from viewcurve.spans import Curve, Spans

HOSTILE = "<img src=x onerror=alert(1)> \"'#?%41&amp; {{7}}"
CAPTION = "</script><script>alert(1)</script><!--"


@pytest.fixture(scope="module")
def browser():
    with chromium.started() as started:
        yield started


@pytest.fixture
def visit(browser):
    """Whatever a test does, the page logs nothing, runs no user's text and asks no server."""
    page, trouble = browser.new_page(viewport={"width": 1280, "height": 900}), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: trouble.append(what))
    page.on("request", lambda r: re.match("file:|data:", r.url) or trouble.append(r.url))

    def opened(path):
        page.goto(Path(path).resolve().as_uri())
        return page

    yield opened
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.close()
    assert not trouble


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return studio.trained(tmp_path_factory.mktemp("studio") / "project") / "out/runs/loud"


@pytest.fixture
def project(planted):
    """Twelve test videos. The labels of one, which has a hostile name, are upside down."""
    (planted / "features/v03.npz").rename(planted / f"features/{HOSTILE}.npz")
    labels = pd.read_csv(planted / "labels.csv").replace({"video": {"v03": HOSTILE}})
    views = labels["views"].mask(labels["video"] == HOSTILE, 10_000 - labels["views"])
    labels.assign(views=views, exits=10_000 - views).to_csv(planted / "labels.csv", index=False)
    split = ["test"] * 12 + ["val"] * 2 + ["train"] * 6
    about = pd.DataFrame({"video": labels["video"].unique(), "split": split, "caption": CAPTION})
    about.to_csv(planted / "videos.csv", index=False)
    runs = {"both": ["look", "sound"], "look": ["look"], "noise": ["noise"]}
    project = studio.configured(Path.cwd() / "p", ["look", "sound", "noise"], runs)
    shutil.move(planted, project / "data")
    return studio.train(project)


def data_of(path):
    return json.loads(re.search('id="data">(.*?)</script>', Path(path).read_text())[1])


def time_s(page):
    page.wait_for_function("() => player.readyState >= 2 && !player.seeking")
    return page.evaluate("player.currentTime")


def colour(element):
    picture = Image.open(io.BytesIO(element.screenshot())).convert("RGB")
    return picture.getpixel((picture.width // 2, picture.height // 3))


def test_the_command_writes_the_stages_page_from_anywhere_and_only_the_demo_is_simulated(project):
    staged = (project / "out/report.html").read_text()

    with chdir(project / "data"):
        again = viewcurve.report(out="again.html").read_text()
        with project.params() as params:
            params["data_dir"] = "data/demo"
        demo = viewcurve.report().read_text()

    assert again == staged
    assert CAPTION not in staged
    assert "Simulated" not in staged
    assert "Simulated" in demo
    figures = {
        case["id"]: case["figures"] for case in data_of(project / "out/report.html")[0]["cases"]
    }
    assert figures[HOSTILE]["both"] < -0.99 < 0.99 < figures["v00"]["both"]


def test_only_a_video_that_browsers_cannot_play_is_copied_and_only_once(run):
    files = [studio.video(name, [1, 9, 3]) for name in ("a.mp4", "b.mkv")]

    first = data_of(viewcurve.report(files, run, out="pages/r.html"))["videos"]
    copy = Path("pages", first[1]["url"])
    written = copy.stat()
    portable = data_of(viewcurve.report(files, run, out="pages/r.html", portable=True))["videos"]

    assert first[0]["url"] == "../a.mp4"
    assert [Path(video["url"]).parent.name for video in portable] == ["r_files"] * 2
    assert copy.stat().st_ino == written.st_ino
    assert 3 <= first[0]["strongest"][0][0] < 6


@pytest.mark.slow
def test_the_projects_page_leads_to_the_worst_video_and_marks_clear_differences(project, visit):
    page = visit(project / "out/report.html")
    names, figure = page.locator(".cases .name"), page.locator(".cases figure")

    expect(page.locator(".tiles .figure").first).to_have_text("both")
    expect(page.locator(".caution")).to_have_count(0)
    expect(page.locator(".runs .best .clear.strong")).to_have_count(1)
    expect(page.locator(".runs tr", has_text="noise").locator(".clear.weak")).to_have_count(1)
    expect(page.locator(".engagement tbody")).to_contain_text("Exits \N{MINUS SIGN}1.000")
    expect(figure.locator("h3")).to_have_text(HOSTILE)
    expect(figure.locator(".note")).to_have_text(CAPTION)
    expect(figure.locator("path:not(.grid)")).to_have_count(3)

    page.get_by_label("Order").select_option("name")
    page.get_by_label("Find by name").fill("V0")
    for key in ("Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(names).to_have_count(9)
    expect(figure.locator("h3")).to_have_text("v01")

    rows = pd.read_parquet(project / "out/predictions/look.parquet").query("video == 'v00'")
    page.get_by_label("Run", exact=True).select_option("look")
    width = figure.locator(".chart").bounding_box()["width"]
    figure.locator(".chart").hover(position={"x": width * 10.5 / len(rows), "y": 50})
    shown = [
        text.replace("\N{MINUS SIGN}", "-")
        for text in page.locator(".tip .number").all_inner_texts()
    ]
    np.testing.assert_allclose(
        np.float64(shown), rows[["trend", "target", "score"]].iloc[10], atol=0.02
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("write", "column", "metric", "cases"),
    [
        (tasks.clips, "recall", "SRCC", 24),
        (tasks.shots, "liked", "MAP@10", 3),
        (partial(tasks.shots, count=8, as_files=True), "liked", "MAP@10", 3),
    ],
)
def test_clips_shots_and_key_frames_have_their_page_too(visit, write, column, metric, cases):
    project = studio.configured(Path.cwd() / "p", ["look"], {"look": ["look"]}, column)
    write(project / "data")

    page = visit(studio.train(project) / "out/report.html")

    figures = np.float64(page.locator(".cases .rows .number").all_inner_texts())
    assert figures.tolist() == sorted(figures, reverse=column == "recall")  # errors, or precisions
    assert len(figures) == cases
    expect(page.locator(".runs thead")).to_contain_text(f"Test {metric}")
    expect(page.locator(".cases path:not(.grid)")).to_have_count(3)
    expect(page.locator(".caution")).to_have_count(int(cases < 10))


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".mp4", ".avi"])
def test_a_click_seeks_the_playhead_follows_and_hovering_shows_that_moment(run, visit, suffix):
    video = studio.video(HOSTILE + suffix, [1, 2, 9, 3, 0, 4])
    page = visit(viewcurve.report(video, run, out="my pages/#1.html"))
    curve = page.get_by_role("slider")
    box = curve.bounding_box()

    expect(page.locator("h1")).to_have_text(HOSTILE)
    curve.click(position={"x": box["width"] * 10.5 / 18, "y": 40})
    assert time_s(page) == pytest.approx(10.5, abs=0.2)
    np.testing.assert_allclose(colour(page.locator("video")), studio.COLOURS[3], atol=25)

    curve.hover(position={"x": box["width"] * 13.5 / 18, "y": 40})
    np.testing.assert_allclose(colour(page.locator(".tip .thumb")), studio.COLOURS[4], atol=12)

    for key in ("Home", "ArrowUp", "ArrowLeft"):
        page.keyboard.press(key)
    assert time_s(page) == 9
    page.keyboard.press("Space")
    page.wait_for_function("() => player.currentTime > 9.5")
    page.keyboard.press("Space")
    expected_x = box["x"] + box["width"] * time_s(page) / 18
    page.wait_for_function(
        "x => Math.abs(document.querySelector('.playhead').getBoundingClientRect().x - x) < 5",
        arg=expected_x,
    )

    page.locator("#strongest button").first.click()
    assert 6 <= time_s(page) < 9
    expect(page.locator("#shots")).to_be_hidden()


@pytest.mark.slow
def test_each_video_shows_its_own_ranked_shots_and_clip_score(visit):
    (source,) = catalog.of_paths([studio.video("a.mp4", [1, 1, 1])])
    shots = Spans.regular(3, studio.SHOT_S)
    predicted = [
        videos.Predicted(
            replace(source, id=id, caption=CAPTION),
            [
                videos.Scored("stack", "shot", "liked", Curve(shots, np.array(ranks))),
                videos.Scored(
                    "svr", "clip", "memorability", Curve(Spans.regular(1, 9), np.array([score]))
                ),
            ],
        )
        for id, ranks, score in [("a", [0.9, 0.5, 0.1], 0.71), (HOSTILE, [0.2, 0.1, 0.8], 0.86)]
    ]
    videos.write(Path("r.html"), predicted, simulated=True, portable=False)
    page = visit("r.html")

    page.get_by_role("combobox").select_option(index=1)

    expect(page.locator("h1")).to_have_text(HOSTILE)
    expect(page.locator("#about")).to_contain_text(CAPTION)
    expect(page.locator("#clips p")).to_have_text(["memorability", "0.86", "Number 1 of these 2"])
    expect(page.locator("#shots .score")).to_have_text(["0.80", "0.20", "0.10"])
    expect(page.get_by_role("note")).to_contain_text("Simulated")
    np.testing.assert_allclose(
        colour(page.locator("#shots .thumb").first), studio.COLOURS[2], atol=12
    )
    page.locator("#shots button").first.click()
    assert time_s(page) == pytest.approx(6, abs=0.01)
    page.reload()
    expect(page.locator("h1")).to_have_text(HOSTILE)
