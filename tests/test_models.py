"""Every model kind, through `crossval` and `predict`, on data with a planted answer."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import viewcurve
from tests import tasks
from tests.tasks import BOTH, experiment, relabel, train
from viewcurve import files, runs
from viewcurve.episodes import Episode
from viewcurve.errors import InputError
from viewcurve.evaluation import scores
from viewcurve.evaluation.metrics import Metrics
from viewcurve.models import linear, recurrent, reduced
from viewcurve.models.base import Lesson

SMALL = {"embedding": 8, "units": 8, "learning_rate": 0.03, "clip_s": 16, "max_epochs": 12}


@pytest.mark.parametrize(
    ("model", "features", "low", "high"),
    [
        ("linear", "look,sound,noise", 0.99, 1),
        ("linear", "noise", -0.15, 0.15),
        ("lasso_lars", "look,sound,noise", 0.99, 1),
        ("elastic_net", "look,sound,noise", 0.99, 1),
        ("svr", "look", 0.6, 0.8),
        ("lstm", "look", 0.55, 0.8),
        ("low_fusion", "look,sound", 0.9, 1),
        ("middle_fusion", "look,sound", 0.9, 1),
        ("high_fusion", "look,sound", 0.9, 1),
    ],
)
def test_a_model_finds_what_its_features_hold_and_no_more(planted, model, features, low, high):
    neural = {"model_params": SMALL} if model == "lstm" or "fusion" in model else {}

    found = viewcurve.crossval(planted, "views", features, model, fold=0, **neural)

    assert low <= found.metrics["srcc"] <= high
    assert found.metrics["videos"] == 4
    assert abs(found.position["srcc"]) < 0.2


def test_position_learns_the_clock_from_videos_of_any_length(planted):
    def hump(table):
        position = (table["second"] + 0.5) / table.groupby("video")["second"].transform("size")
        return table.assign(views=-np.abs(position - 0.3))

    relabel(planted, hump)

    assert viewcurve.crossval(planted, "views", model="position").metrics["rmse"] < 0.02


@pytest.mark.parametrize("scope", ["video", "dataset"])
@pytest.mark.parametrize("model", ["position", "linear", "fisher", "lstm"])
def test_test_labels_change_no_prediction(planted, model, scope):
    def predicted():
        params = {"lstm": SMALL | {"max_epochs": 2}, "fisher": {"gaussians": 2}}.get(model)
        found = viewcurve.crossval(
            planted, "views", None, model, model_params=params, fold=0, scope=scope
        )
        return found.predictions

    before = predicted()
    relabel(
        planted,
        lambda t: t.assign(views=t["views"].mask(t["video"].isin(before["video"]), t["second"])),
    )

    pd.testing.assert_frame_equal(predicted(), before, check_exact=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "model", ["auto", "linear", "lasso_lars", "elastic_net", "svr", "fisher", "lstm"]
)
def test_shuffled_labels_score_at_chance(planted, model):
    shuffle = np.random.default_rng(0).permutation
    relabel(planted, lambda t: t.assign(views=t.groupby("video")["views"].transform(shuffle)))
    params = {"lstm": SMALL | {"max_epochs": 3}, "fisher": {"gaussians": 2}}.get(model)

    found = viewcurve.crossval(planted, "views", BOTH, model, model_params=params, fold=0)

    assert abs(found.metrics["srcc"] or 0) < 3 / np.sqrt(len(found.predictions))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "target", "metric"),
    [(tasks.clips, "recall", "srcc"), (partial(tasks.shots, films=80), "liked", "map")],
)
def test_an_lstm_takes_clips_and_shots_too(tmp_path, make, target, metric):
    folder = make(tmp_path / "data")

    params = SMALL | {"max_epochs": 50, "patience": 50}
    found = viewcurve.crossval(folder, target, BOTH, "lstm", model_params=params, fold=0)

    assert found.metrics[metric] > (found.position[metric] or 0.4) + 0.05


def test_a_steep_trend_flatters_the_clock_unless_it_is_removed(planted):
    def falling(table):
        by_video = table.groupby("video")
        position = (table["second"] + 0.5) / by_video["second"].transform("size")
        return table.assign(
            views=table["views"] / by_video["views"].transform("std") - 30 * position
        )

    relabel(planted, falling)
    noise, real, flat_noise, flat_real = (
        viewcurve.crossval(planted, "views", features, "linear", detrend=detrend).metrics
        for detrend in (False, True)
        for features in ("noise", BOTH)
    )

    assert noise["srcc"] > 0.95
    assert noise["srcc_beyond_position"] in (None, pytest.approx(0, abs=0.15))
    assert real["srcc_beyond_position"] > 0.7
    assert abs(flat_noise["srcc"]) < 0.15
    assert flat_real["srcc"] > 0.85


def test_fisher_sees_a_window_around_each_second(tmp_path):
    """Views follow how much the picture shakes, which no single row and no mean of rows tells."""
    random, labels = np.random.default_rng(0), []
    (tmp_path / "features").mkdir()
    for video in range(10):
        shake = random.uniform(0.2, 2, 8).repeat(12)
        np.savez(f"features/{video}.npz", look=random.normal(size=(96, 6)) * shake[:, None])
        labels.append({"video": video, "second": range(96), "views": shake})
    pd.concat(map(pd.DataFrame, labels)).to_csv("labels.csv", index=False)

    def srcc(window_s):
        params = {"gaussians": 2, "window_s": window_s}
        return viewcurve.crossval(
            ".", "views", None, "fisher", model_params=params, fold=0
        ).metrics["srcc"]

    assert srcc(5) > srcc(1) + 0.1 > 0.5


def test_a_sample_fits_the_pca_and_every_step_fits_the_weights(planted):
    on = experiment(planted)

    run = train(on, reduced.LassoLars(sample=100))

    trained_on = on.targets["video"].isin(on.split.query("part == 'train'")["video"])
    assert run.fitted.notes["steps"] == trained_on.sum() > 500
    assert scores.of_table(on.held_out(run), Metrics())["srcc"] > 0.99


def test_inner_folds_keep_a_group_together():
    videos = [Episode(str(n), 1, {}, group="abcd"[n % 4] * (n < 16)) for n in range(20)]
    lesson = Lesson(videos, [], True, Metrics(), "curve", [])

    folds = [lesson.folds(4, seed) for seed in range(3)]

    assert all((fold[:16].reshape(4, 4) == fold[:4]).all() for fold in folds)
    assert all(set(fold) == {0, 1, 2, 3} for fold in folds)
    assert len({tuple(fold) for fold in folds}) == 3
    with pytest.raises(InputError, match="two training videos or groups"):
        replace(lesson, train=videos[:16:4]).folds(4)


def test_an_interrupted_save_leaves_the_old_run_or_none(planted, monkeypatch):
    on, folder = experiment(planted), Path("runs/run")
    old, new = (train(on, linear.Ridge(), [feature]) for feature in BOTH)

    def interrupted_save():
        def interrupt(*_):
            raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr(files, "write_json", interrupt)  # the arrays are written by then
            with pytest.raises(KeyboardInterrupt):
                runs.save(new, folder)

    interrupted_save()
    assert not list(folder.parent.iterdir())
    runs.save(old, folder)
    interrupted_save()
    assert runs.load(folder).fitted.arrays["mean.0"].shape == (6,)
    runs.save(new, folder)
    assert runs.load(folder).fitted.arrays["mean.0"].shape == (3,)
    assert list(folder.parent.iterdir()) == [folder]


def test_a_target_that_never_varies_is_refused(planted):
    relabel(planted, lambda t: t.assign(views=7))

    with pytest.raises(InputError, match="constant within every training video"):
        viewcurve.crossval(planted, "views", model="lasso_lars")


@pytest.mark.parametrize("model", ["auto", "linear"])
def test_blank_labels_are_neither_learnt_nor_scored(planted, model):
    relabel(planted, lambda t: t.assign(views=t["views"].mask(t["second"] % 3 == 0)))

    assert viewcurve.crossval(planted, "views", model=model, fold=0).metrics["srcc"] > 0.99


def test_labels_may_be_coarser_than_the_features(planted):
    for path in (planted / "features").iterdir():
        np.savez(path, **dict(np.load(path)), step_s=1)

    def in_pairs(table):
        pairs = table.groupby(["video", table["second"] // 2]).agg(
            start_s=("second", "min"), end_s=("second", "max"), views=("views", "mean")
        )
        return pairs.assign(end_s=pairs["end_s"] + 1).droplevel(1).reset_index()

    relabel(planted, in_pairs)
    found = viewcurve.crossval(planted, "views", model="linear")

    assert found.predictions["end_s"][:3].tolist() == [2, 4, 6]
    assert found.metrics["srcc"] > 0.9


def test_training_stops_early_and_keeps_its_best_epoch(planted):
    on = experiment(planted)
    run = train(
        on, recurrent.Lstm(**SMALL | {"max_epochs": 99, "patience": 3}, precision="exact"), ["look"]
    )

    history, best = run.fitted.notes["history"], run.fitted.notes["best_epoch"]
    assert len(history) == best + 3 < 99
    assert history[best - 1] == max(history, key=recurrent.criterion)
    kept = scores.of_table(on.held_out(run, ["val"]), Metrics())
    assert kept["rmse"] == pytest.approx(history[best - 1]["rmse"])


@pytest.fixture
def saved(planted):
    """An ensemble on disk, its members, and a new video for it."""
    on = experiment(planted)
    members = {
        "a": train(on, linear.Ridge(), ["sound"]),
        "b": train(on, recurrent.HighFusion(**SMALL | {"max_epochs": 1})),
    }
    runs.save(runs.Ensemble(members), Path("run"))
    video = on.split.query("part == 'test'")["video"].iloc[0]
    np.savez("new.npz", **dict(np.load(planted / "features" / f"{video}.npz")), step_s=1)
    return [on.held_out(run).set_index("video")["score"][video] for run in members.values()]


def test_a_saved_ensemble_predicts_the_mean_of_its_members(saved):
    predicted = viewcurve.predict("new.npz", "run")

    assert list(predicted) == ["video", "start_s", "end_s", "score"]
    np.testing.assert_allclose(predicted["score"], np.mean(saved, axis=0), atol=1e-6)
    assert {p.suffix for p in Path("run").rglob("*") if p.is_file()} == {".json", ".safetensors"}


def test_predict_refuses_what_it_cannot_score_rightly(planted):
    runs.save(train(experiment(planted), linear.Ridge()), Path("run"))
    np.savez("narrow.npz", look=np.ones((5, 2)), sound=np.ones((5, 3)), step_s=1)
    with pytest.raises(InputError, match=r"takes 'look' 6 wide, but the \.npz files hold it 2"):
        viewcurve.predict("narrow.npz", "run")

    np.savez("coarse.npz", look=np.ones((5, 6)), sound=np.ones((5, 3)), step_s=30)
    with pytest.raises(InputError, match="rows of 1 to 1 s, but these are 30 to 30 s"):
        viewcurve.predict("coarse.npz", "run")

    manifest = json.loads(Path("run/run.json").read_text())
    recipe = {"name": "mfcc", "revision": 0, "settings": {}}
    older = {"name": "mfcc", "width": 26, "row_s": [1, 1], "recipe": recipe}
    for change, message in [
        ({"format_version": 2}, "saved by a newer viewcurve"),
        ({"features": [older]}, "another revision of mfcc"),
        ({"features": None}, "not a whole trained run"),
    ]:
        Path("run/run.json").write_text(json.dumps(manifest | change))
        with pytest.raises(InputError, match=message):
            viewcurve.predict("narrow.npz", "run")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": "linaer"}, "Did you mean 'linear'"),
        ({"model": "high_fusion", "features": "look"}, "needs 2 or more different features"),
        ({"model": "lstm", "model_params": {"unit": 4}}, "no param 'unit'. Did you mean 'units'"),
        ({"features": "engagement"}, "no engagement columns"),
        ({"fold": 9}, "has no fold 9"),
    ],
)
def test_crossval_refuses_bad_arguments(planted, arguments, message):
    with pytest.raises(InputError, match=message):
        viewcurve.crossval(planted, "views", **arguments)


@pytest.mark.slow
@pytest.mark.parametrize(("model", "least"), [("linear", 0.26), ("auto", 0.285)])
def test_a_model_keeps_its_figure_on_tvsum(shared, model, least):
    found = viewcurve.crossval(shared / "tvsum", "importance", model=model)

    assert found.metrics["srcc_per_rater"] >= least
