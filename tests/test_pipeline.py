"""The whole job through real DVC, FFmpeg and weights, on a small simulated data folder."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from tests import clips
from tests.project import Project, errors, stages_run
from viewcurve.demo import folder as demo

LOG = "data/demo/audience/player.csv"
TASK = {"task": "attractiveness"}
SMALL = {"embedding": 16, "units": 16, "learning_rate": 0.01, "max_epochs": 15}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("trained") / "project")
    demo.write(project / "data/demo", episodes=10, seconds=18)
    with project.params() as params:
        params["features"] = {"resnet18": {}, "mfcc": {}}
        params["runs"] = {
            "visual": TASK | {"model": "linear", "features": ["resnet18"]},
            "audience": TASK | {"model": "linear", "features": ["engagement"]},
            "fusion": TASK | {"model": "high_fusion", "features": ["resnet18", "mfcc"]} | SMALL,
        }
        params["ensembles"] = {"both": TASK | {"members": ["visual", "fusion"]}}
    project.repro()
    return project


@pytest.fixture
def project(trained, tmp_path):
    return trained.copy(tmp_path / "project")


def test_the_table_has_every_run_and_the_position_baseline(trained):
    table = pd.read_csv(trained / "out/results.csv", index_col="run")

    assert list(table.index) == ["(position)", "visual", "audience", "fusion", "both"]
    assert np.isfinite(table[["val_srcc", "srcc", "mae", "rmse", "rmsle"]]).all(axis=None)
    assert table["srcc"]["audience"] > 0.6
    gains = table["srcc"] - table["srcc"]["(position)"]
    np.testing.assert_allclose(table["over_position"][1:], gains[1:])
    assert table["over_best"].isna().tolist() == table["is_best"].tolist()
    indicators = pd.read_csv(trained / "out/engagement/attractiveness.csv", index_col="indicator")
    assert indicators.shape == (9, 3)
    assert (
        indicators["srcc"]["fast_forward_skips"] < -0.5 < 0.5 < indicators["srcc"]["rewind_skips"]
    )


def test_dvc_shows_the_metrics_and_plots(trained):
    shown = json.loads(trained.run("dvc", "metrics", "show", "--json"))[""]["data"]
    plots = json.loads(trained.run("dvc", "plots", "show", "--json"))["data"]

    assert shown["out/metrics/both.json"]["data"]["test"]["videos"] == 2
    assert len(plots) == 4
    points = plots["out/curves/fusion.csv"][0]["content"]["data"]["values"]
    assert {point["field"] for point in points} == {"actual", "predicted"}


def test_no_viewer_reaches_any_output(trained):
    assert b"viewer1" in (trained / LOG).read_bytes()
    for path, content in contents(trained / "out").items():
        text = pd.read_parquet(path).to_csv().encode() if path.suffix == ".parquet" else content
        assert b"viewer1" not in text, path


def test_a_second_repro_does_nothing(trained):
    assert "Data and pipelines are up to date" in trained.repro()


def test_a_new_video_is_the_only_one_extracted_and_the_users_files_stay(project):
    clips.numbered(project / "data/demo/videos/mine.mp4", 60)
    (project / "data/notes.txt").write_text("mine too")
    before = contents(project / "data")

    log = project.repro()

    assert "resnet18: 1 of 11 videos to extract" in log
    assert not [stage for stage in stages_run(log) if stage.startswith("train")]
    assert len(pd.read_parquet(project / "out/features/resnet18/mine.parquet")) == 3
    project.repro("--force", "demo")
    assert contents(project / "data") == before


@pytest.mark.slow
def test_new_mfcc_params_decode_no_pictures_and_retrain_no_visual_run(project):
    with project.params() as params:
        params["features"]["mfcc"] = {"coefficients": 10}

    log = project.repro()

    assert "resnet18: 0 of 10 videos to extract" in log
    assert "resnet18: on the" not in log
    assert {stage for stage in stages_run(log) if stage.startswith("train")} == {"train@fusion"}


def test_the_same_seed_gives_the_same_run(project, trained):
    assert stages_run(project.repro("--force", "--single-item", "train@fusion"))

    for name in ("out/runs/fusion/arrays.safetensors", "out/predictions/fusion.parquet"):
        assert (project / name).read_bytes() == (trained / name).read_bytes()


@pytest.mark.slow
def test_a_users_own_folder_needs_no_demo_and_no_optional_file(tmp_path, planted):
    project = Project.create(tmp_path / "own")
    shutil.copytree(planted, project / "data")
    with project.params() as params:
        params |= {"data_dir": "data", "features": {"look": {}, "sound": {}}, "ensembles": {}}
        params["runs"] = {"ridge": TASK | {"model": "linear", "features": ["look", "sound"]}}

    project.repro()

    assert json.loads((project / "out/metrics/ridge.json").read_text())["test"]["srcc"] > 0.99
    assert not contents(project / "data/demo")
    assert not stages_run(project.repro())

    shutil.rmtree(project / "data/features")
    (project / "data/features").symlink_to(planted / "features")
    (error,) = errors(project.repro(fails=True))
    assert "data/features is a link to a folder" in error


def test_predict_gives_what_evaluation_saw_from_a_copy_of_the_run(trained, tmp_path):
    held_out = pd.read_parquet(trained / "out/predictions/both.parquet")
    video = held_out["video"].iloc[-1]
    elsewhere = Project(shutil.copytree(trained / "out/ensembles/both", tmp_path / "elsewhere"))
    videos = [trained / f"data/demo/videos/{video}.mp4", clips.numbered(tmp_path / "mute.mp4", 60)]

    elsewhere.run("viewcurve", "predict", *videos, "--run=.", "--out=s.csv", "--store=empty")

    scores = pd.read_csv(elsewhere / "s.csv", index_col="video")["score"]
    np.testing.assert_allclose(scores[video], held_out.query("video == @video")["score"], atol=1e-4)
    assert np.isfinite(scores["mute"]).tolist() == [True] * 3


def test_predict_takes_the_best_run_that_needs_no_audience(trained, tmp_path):
    command = (
        "viewcurve",
        "predict",
        "data/demo/videos/episode01.mp4",
        "--out",
        tmp_path / "s.csv",
    )
    table = pd.read_csv(trained / "out/results.csv", index_col="run")

    (refusal,) = errors(trained.run(*command, "--run", "audience", fails=True))
    log = trained.run(*command)

    assert "predicts from engagement indicators" in refusal
    assert f"Using {table['val_srcc'][['visual', 'fusion', 'both']].idxmax()}," in log
    assert "resnet18: on the" not in log


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("params.yaml", "units:", "unit:", "params.yaml, runs.fusion: .*'unit'.*mean 'units'"),
        (LOG, "episode01,", "episod01,", "player.csv, line 2: .*mean 'episode01'"),
        (LOG, ",play,0", ",play,99", r"player.csv, line \d+: .*lasts"),
    ],
)
def test_a_mistake_stops_repro_with_one_message_before_any_long_stage(
    project, file, old, new, message
):
    (project / file).write_text((project / file).read_text().replace(old, new))
    clips.numbered(project / "data/demo/videos/mine.mp4", 60)

    log = project.repro(fails=True)

    (error,) = errors(log)
    assert re.search(message, error)
    assert "extract" not in stages_run(log)


def test_weights_that_cannot_be_had_stop_repro(project, tmp_path):
    clips.numbered(project / "data/demo/videos/mine.mp4", 60)
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "VIEWCURVE_WEIGHTS": ""}

    (error,) = errors(project.repro(fails=True, **offline))

    assert re.search("timm/resnet18.a1_in1k/.* cannot be downloaded.*VIEWCURVE_WEIGHTS", error)
    assert not list((project / "out").glob("features/*/mine.parquet"))


def test_every_real_clip_gets_a_finite_score_each_second(trained, shared, tmp_path):
    out, store = tmp_path / "s.parquet", tmp_path / "store"

    trained.run(
        "viewcurve", "predict", shared / "clips", "--run=both", "--out", out, "--store", store
    )

    scores = pd.read_parquet(out)
    assert scores.groupby("video").size().tolist() == [5, 5, 10, 30, 10, 1, 2, 71, 13]
    assert np.isfinite(scores["score"]).all()


@pytest.mark.slow
def test_the_demo_as_it_ships_trains_every_kind(tmp_path):
    project = Project.create(tmp_path / "demo", whole_demo=True)

    project.repro()

    table = pd.read_csv(project / "out/results.csv", index_col="run")
    assert (
        table["srcc"][["short_fused", "short_fused_no_pca", "short_auto", "long_fused"]].min() > 0.5
    )
    assert table["map"]["stacking"] > 0.7
    srcc = table.query("kind == 'curve'")["srcc"]
    assert len(srcc) == 11
    assert np.isfinite(srcc).all()
    both_senses = [
        "auto",
        "linear",
        "lasso_lars",
        "low_fusion",
        "middle_fusion",
        "high_fusion",
        "ensemble",
    ]
    assert srcc[both_senses].min() > srcc["position"] + 0.2
