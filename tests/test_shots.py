"""Shots and key frames, ranked within their film: the third paper."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import pytrec_eval

import viewcurve
from tests import tasks
from viewcurve import runs
from viewcurve.errors import InputError
from viewcurve.models.stacking import Stacking

QUICK = {"repeats": 2, "stackers": ["logistic", "lda"]}
MODELS = {"stacking": QUICK, "linear": {}, "lasso_lars": {}, "svr": {}, "position": {}}


@pytest.fixture
def shots(tmp_path):
    return tasks.shots(tmp_path / "shots")


@pytest.fixture
def key_frames(tmp_path):
    return tasks.shots(tmp_path / "frames", films=10, count=8, as_files=True)


def crossval(folder, model="stacking", **options):
    return viewcurve.crossval(folder, "liked", None, model, model_params=MODELS[model], **options)


def test_the_stack_beats_each_feature_alone_and_with_context(shots):
    found = crossval(shots)

    alone = {name: scores["map"] for name, scores in found.metrics["members"].items()}
    assert found.kind == "shot"
    assert len(alone) == 6
    assert alone["noise"] < 0.45 < 0.55 < alone["look"] < 0.8
    assert alone["noise with context"] < 0.45 < 0.55 < alone["sound with context"] < 0.8
    assert found.metrics["map"] > 0.9


@pytest.mark.parametrize("model", MODELS)
def test_test_labels_change_no_prediction(shots, model):
    before = crossval(shots, model, fold=0).predictions
    tested = before["video"]
    tasks.relabel(
        shots, lambda t: t.assign(liked=t["liked"].mask(t["video"].isin(tested), t.index % 2))
    )

    after = crossval(shots, model, fold=0).predictions

    pd.testing.assert_frame_equal(after, before, check_exact=True)


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
def test_shuffled_labels_score_at_chance(tmp_path, model):
    folder, random = tasks.shots(tmp_path / "many", films=60), np.random.default_rng(0)
    tasks.relabel(
        folder, lambda t: t.assign(liked=t.groupby("video")["liked"].transform(random.permutation))
    )

    # Five of twenty in any order have a mean AP of 0.353, give or take 0.017 over 60 films.
    assert crossval(folder, model).metrics["map"] == pytest.approx(0.353, abs=0.05)


@pytest.mark.parametrize("model", ["linear", "position"])  # the second is all ties
@pytest.mark.parametrize("folder", ["shots", "key_frames"])
def test_trec_eval_scores_our_run_file_as_we_do(folder, model, request):
    folder = request.getfixturevalue(folder)
    tasks.relabel(folder, lambda t: t.assign(liked=t["liked"].mask(t["video"] < "f01", 0)))
    tasks.relabel(folder, lambda t: t.assign(liked=t["liked"].mask(t.index % 11 == 3)))

    ours = crossval(folder, model, trec="run.txt", mediaeval="run.csv").metrics

    with Path("run.qrels").open() as qrels, Path("run.txt").open() as run:
        judge = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(qrels), {"map", "map_cut.10"})
        theirs = pd.DataFrame(judge.evaluate(pytrec_eval.parse_run(run))).T
    assert (ours["videos"], ours["videos_with_no_positive"]) == (len(theirs), 1)
    assert [ours["map"], ours["map_at_10"]] == pytest.approx(
        theirs[["map", "map_cut_10"]].mean().tolist()
    )
    submitted = pd.read_csv("run.csv", header=None)
    trec = pd.read_csv("run.txt", sep=" ", header=None)
    assert submitted[[0, 1, 3]].to_numpy().tolist() == trec[[0, 2, 4]].to_numpy().tolist()
    assert submitted[1].str.fullmatch(r"[\d.]+(-[\d.]+)?\.mp4").all()
    assert submitted[2].isin([0, 1]).all()


def test_predict_ranks_a_videos_shots_as_evaluation_saw_them(shots):
    on = tasks.experiment(shots, "liked")
    runs.save(run := tasks.train(on, Stacking(**QUICK)), Path("run"))
    film, seen = next(iter(on.held_out(run, ["test"]).groupby("video")))

    ranked = viewcurve.predict(shots / f"features/{film}.npz", "run")

    assert list(ranked) == ["video", "start_s", "end_s", "score", "rank", "film"]
    assert ranked["rank"].tolist() == list(range(1, 21))
    best_first = seen.sort_values("score", ascending=False)
    np.testing.assert_allclose(ranked[["start_s", "score"]], best_first[["start_s", "score"]])


def test_key_frames_are_ranked_within_their_film(key_frames):
    on = tasks.experiment(key_frames, "liked")
    runs.save(run := tasks.train(on, Stacking(**QUICK)), Path("run"))
    seen = on.held_out(run, ["test"]).set_index("video")

    by_group = viewcurve.predict(key_frames / "features", "run").set_index("video")
    (key_frames / "videos.csv").unlink()
    by_folder = viewcurve.predict(key_frames / "features", "run").set_index("video")

    pd.testing.assert_frame_equal(by_folder, by_group)
    np.testing.assert_allclose(by_group["score"][seen.index], seen["score"])
    assert by_group.groupby("film")["rank"].max().tolist() == [8] * 10
    assert by_group["rank"][seen.index[seen["target"] == 1]].mean() < 3  # by chance, 4.5


def test_a_table_says_which_files_make_a_film(key_frames):
    runs.save(tasks.train(tasks.experiment(key_frames, "liked"), Stacking(**QUICK)), Path("run"))
    Path("new.csv").write_text("video,group\n0,A\n1,a\n2,b\n3,b\nelsewhere,c\n")
    frames = [key_frames / f"features/f00/{shot}.npz" for shot in range(4)]

    ranked = viewcurve.predict(frames, "run", table="new.csv")

    assert ranked[["film", "rank"]].to_numpy().tolist() == [["a", 1], ["a", 2], ["b", 1], ["b", 2]]
    with pytest.raises(InputError, match=r"new\.csv names none of these videos"):
        viewcurve.predict(key_frames / "features/f00/7.npz", "run", table="new.csv")


@pytest.mark.parametrize("model", ["stacking", "svr", "fisher"])
def test_three_short_films_and_a_feature_that_never_varies_still_train(tmp_path, model):
    folder = tasks.shots(tmp_path / "few", films=3, count=3)
    for path in (folder / "features").iterdir():
        np.savez(path, **dict(np.load(path)) | {"noise": np.zeros((3, 4))})
    params = {"repeats": 1} if model == "stacking" else {}

    found = viewcurve.crossval(folder, "liked", None, model, model_params=params, fold=0)

    assert np.isfinite(found.predictions["score"]).tolist() == [True] * 3


def test_the_task_follows_from_the_labels_unless_it_is_named(shots, key_frames):
    assert crossval(shots, "position", task="curve").kind == "curve"
    assert crossval(key_frames, "position").kind == "shot"
    assert crossval(key_frames, "position", task="clip").kind == "clip"
    with pytest.raises(InputError, match="A clip has one label, but f00 has several"):
        crossval(shots, "position", task="clip")

    (key_frames / "videos.csv").unlink()
    assert crossval(key_frames, "position").kind == "clip"
    with pytest.raises(InputError, match="name every file's film under `group`"):
        crossval(key_frames, "position", task="shot")


@pytest.mark.slow
def test_stacking_reaches_its_figure_on_the_highlights(shared):
    found = viewcurve.crossval(
        shared / "highlights", "highlight", "rgb,flow", "stacking", model_params={"repeats": 2}
    )

    assert found.metrics["trapezoid_map"] >= 0.63
