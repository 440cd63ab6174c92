"""One score for each clip: the second paper."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import viewcurve
from tests import tasks
from viewcurve import runs
from viewcurve.errors import InputError
from viewcurve.models import reduced

MODELS = ["linear", "lasso_lars", "elastic_net", "svr", "fisher"]


@pytest.fixture(scope="module")
def _clips(tmp_path_factory):
    return tasks.clips(tmp_path_factory.mktemp("clips"))


@pytest.fixture
def clips(_clips, tmp_path):
    return shutil.copytree(_clips, tmp_path / "clips")


@pytest.mark.parametrize("model", MODELS)
def test_a_model_finds_the_planted_score_and_never_sees_a_test_label(clips, model):
    found = viewcurve.crossval(clips, "recall", None, model, fold=0)
    tested = found.predictions["video"]
    tasks.relabel(clips, lambda t: t.assign(recall=t["recall"].mask(t["video"].isin(tested), 5)))
    again = viewcurve.crossval(clips, "recall", None, model, fold=0)

    assert found.kind == "clip"
    assert found.metrics["srcc"] > (0.75 if model == "fisher" else 0.95)
    assert found.metrics["mse"] < found.position["mse"] / 2 < 0.005
    pd.testing.assert_frame_equal(again.predictions, found.predictions, check_exact=True)
    assert again.metrics["test_set"] != found.metrics["test_set"] == found.position["test_set"]


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
def test_shuffled_labels_score_at_chance(clips, model):
    tasks.relabel(
        clips, lambda t: t.assign(recall=t["recall"].sample(frac=1, random_state=0).array)
    )

    # One-sided: each fold's mean goes against the labels that it leaves out.
    found = viewcurve.crossval(clips, "recall", None, model)
    assert (found.metrics["srcc"] or 0) < 2 / np.sqrt(120)
    assert found.position["srcc"] is None


def test_each_feature_has_its_own_pca_or_none(clips):
    on = tasks.experiment(clips, "recall")

    few, whole = (tasks.train(on, reduced.Svr(components=count)) for count in (4, None))

    assert [few.fitted.arrays[f"axes.{n}"].shape for n in (0, 1)] == [(6, 4), (3, 3)]
    assert whole.fitted.arrays["support"].shape[1] - few.fitted.arrays["support"].shape[1] == 2


def test_fisher_vectors_see_what_a_mean_hides(tmp_path):
    """Every clip's rows have the mean 0, and its label is their spread."""
    random, spreads = np.random.default_rng(0), np.linspace(0.5, 2, 60)
    (tmp_path / "features").mkdir()
    for number, spread in enumerate(spreads):
        rows = random.normal(0, spread, (int(random.integers(10, 40)), 4))
        np.savez(f"features/{number}.npz", motion=np.vstack([rows, -rows]) + 1, step_s=0.64)
    pd.Series(spreads, name="recall").rename_axis("video").to_csv("labels.csv")

    def srcc(model, **params):
        return viewcurve.crossval(".", "recall", None, model, model_params=params, fold=0).metrics[
            "srcc"
        ]

    assert srcc("fisher") > 0.75
    assert srcc("fisher", components=None, regressor="svr") > 0.75
    assert srcc("svr") is None


@pytest.mark.parametrize("model", [reduced.LassoLars(), reduced.Fisher(regressor="svr")])
def test_predict_gives_a_row_a_clip_in_the_labels_units_and_a_run_file(clips, model):
    on = tasks.experiment(clips, "recall")
    runs.save(run := tasks.train(on, model), Path("run"))
    held_out = on.held_out(run, ["test"])
    new = [clips / f"features/{id}.npz" for id in held_out["video"]]

    predicted = viewcurve.predict(new, "run", mediaeval="run.csv")

    pd.testing.assert_frame_equal(predicted, held_out[["video", "start_s", "end_s", "score"]])
    np.testing.assert_allclose(predicted["score"], held_out["target"], atol=0.12)
    names, scores, confidences = pd.read_csv("run.csv", header=None).T.to_numpy()
    assert list(names) == [f"{id}.webm" for id in held_out["video"]]
    np.testing.assert_allclose(scores.astype(float), predicted["score"])
    assert set(confidences) == {1}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": "curve"}, "one value for each video, which makes no curve"),
        ({"task": "shot"}, "A shot's label is 0 or 1, but c000 has 0.8"),
        ({"model": "stacking"}, "stacking is a model for shot tasks"),
        ({"detrend": True}, "detrend and the scope category are for curves"),
        ({"trec": "run.txt"}, "A TREC run ranks shots"),
    ],
)
def test_what_does_not_suit_clips_is_refused(clips, arguments, message):
    with pytest.raises(InputError, match=message):
        viewcurve.crossval(clips, "recall", **arguments)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "feature", "least"),
    [("lasso_lars", "inception_v4", 0.5), ("svr", "dinov2_small", 0.68)],
)
def test_a_model_reaches_its_figure_on_oasis(shared, model, feature, least):
    assert viewcurve.crossval(shared / "oasis", "arousal", feature, model).metrics["srcc"] >= least
