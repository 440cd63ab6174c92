"""The default model, on data with planted answers."""

import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import viewcurve
from tests import tasks
from viewcurve import runs
from viewcurve.episodes import Episode
from viewcurve.evaluation.metrics import Metrics, pcc, rmse
from viewcurve.models.auto import filters, views
from viewcurve.models.auto.model import Auto
from viewcurve.models.base import Lesson
from viewcurve.models.linear import Ridge
from viewcurve.spans import Curve, Spans, Track


@pytest.fixture(autouse=True)
def few_landmarks(monkeypatch):
    monkeypatch.setattr(views, "_LANDMARKS", 128)  # only for speed


def videos(rule, count=14, steps=80, seed=0, **widths):
    """White-noise features, and the target that `rule` makes of them."""
    random, spans, made = np.random.default_rng(seed), Spans.regular(steps), []
    for number in range(count):
        rows = {name: random.normal(size=(steps, n)).astype("f4") for name, n in widths.items()}
        tracks = {name: Track(spans, rows[name], np.ones(steps, bool)) for name in rows}
        target = rule(random=random, **rows)
        made.append(Episode(str(number), steps, tracks, Curve(spans, target), spans))
    return made


def fit(train, model=None, per_video=True):
    model = model or Auto()
    fitted = model.fit(Lesson(train, [], per_video, Metrics(), "curve", list(train[0].features)))
    predictor = model.predictor(fitted.arrays)
    return lambda episode: predictor(episode.load()), fitted


def score(episodes, model=None, metric=pcc, per_video=True):
    """On all but the first ten, which it trains on."""
    predict, _ = fit(episodes[:10], model, per_video)
    return np.mean([metric(e.labels.values, predict(e)) for e in episodes[10:]])


def without(episode, name):
    track = episode.features[name]
    absent = Track(track.spans, 0 * track.vectors, ~track.present)
    return replace(episode, features=episode.features | {name: absent})


@pytest.mark.parametrize(
    ("features", "low", "high"),
    [("look,sound,noise", 0.99, 1), ("look", 0.6, 0.8), ("noise", -0.15, 0.15)],
)
def test_it_finds_what_its_features_hold_and_no_more(planted, features, low, high):
    assert (
        low
        <= viewcurve.crossval(planted, "views", features, "auto", fold=0).metrics["srcc"]
        <= high
    )


@pytest.mark.parametrize(
    "rule",
    [
        lambda look, **_: look[:, 0] * look[:, 1],
        lambda look, **_: np.convolve(look[:, 0], np.r_[0, 0.7 ** np.arange(12)])[: len(look)],
    ],
    ids=["a product", "an echo"],
)
def test_it_learns_what_the_ridge_cannot(rule):
    episodes = videos(rule, look=3)

    assert score(episodes) > max(0.8, score(episodes, Ridge()) + 0.15)


def test_one_number_a_second_is_enough():
    episodes = videos(lambda look, **_: look[:, 0] - look.mean(), look=1)

    assert score(episodes) > 0.995


def test_a_wide_feature_of_pure_noise_costs_next_to_nothing():
    episodes = videos(
        lambda look, random, **_: look[:, 0] + random.normal(size=80), look=8, noise=200
    )

    notes = fit(episodes[:10])[1].notes["explained"]

    assert score(episodes) > score([e.using(["look"]) for e in episodes]) - 0.01 > 0.6
    assert sum(notes["look"].values()) == pytest.approx(0.5, abs=0.1)
    assert abs(sum(notes["noise"].values())) < 0.02


def test_a_steep_trend_neither_hides_the_content_nor_is_missed():
    retention = 40 * np.exp(-np.arange(80) / 4) - np.arange(80) / 4
    episodes = videos(lambda look, **_: stats.zscore(retention + look[:, 0]), look=8)

    assert (
        score(episodes, metric=rmse) < 0.25 / retention.std()
    )  # the trend alone leaves 4 times that


def test_the_other_features_stand_in_for_a_missing_one():
    """The sound says what the picture says, less clearly, so with both it counts for little."""
    episodes = videos(lambda look, **_: look[:, 0] - look[:, 0].mean(), look=2, sound=2)
    for episode in episodes:
        sound = episode.features["sound"].vectors
        sound[:] = episode.features["look"].vectors + sound / 2
    predict, _ = fit(episodes[:10])

    errors = [rmse(e.labels.values, predict(without(e, "look"))) for e in episodes[10:]]

    assert np.mean(errors) == pytest.approx(np.sqrt(0.2), abs=0.06)  # the best there is
    assert np.isfinite(predict(without(without(episodes[-1], "look"), "sound"))).all()


@pytest.mark.parametrize("idle", ["absent", "constant in each video"])
def test_a_feature_that_says_nothing_in_training_is_ignored(idle):
    episodes = videos(lambda look, **_: look[:, 0], look=4, other=4)
    for number, episode in enumerate(episodes[:10]):
        episode.features["other"].vectors[:] = episode.features["other"].vectors[0]
        episodes[number] = without(episode, "other") if idle == "absent" else episode

    assert score(episodes) > 0.99


def test_beyond_the_scope_of_a_video_its_level_is_predicted_too():
    episodes = videos(lambda look, **_: look[:, 0].copy(), look=4)
    for level, episode in zip(np.random.default_rng(0).normal(0, 3, 14), episodes, strict=True):
        episode.features["look"].vectors[:, 0] += level
        episode.labels.values[:] += level + 5

    assert score(episodes, metric=rmse, per_video=False) < 0.2


def test_training_videos_with_flat_labels_do_not_swamp_the_others():
    episodes = videos(lambda look, **_: 1.0 * (look[:, 0] > 0.5), steps=77, look=4)
    for episode in episodes[:3]:
        episode.labels.values[:] = 0

    assert score(episodes) > 0.8


def test_two_short_videos_are_enough_to_run():
    episodes = videos(lambda look, **_: look[:, 0], count=3, steps=2, look=4)

    assert np.isfinite(fit(episodes[:2])[0](episodes[2])).all()


def test_the_seed_decides_everything():
    episodes = videos(lambda look, **_: np.abs(look[:, 0]), count=6, look=4)

    first, again, other = (fit(episodes[:5], Auto(seed=s))[0](episodes[5]) for s in (0, 0, 1))

    assert first.tolist() == again.tolist() != other.tolist()


def test_memory_does_not_grow_with_the_videos():
    def peak(count):
        episodes = videos(lambda look, **_: look[:, 0], count, steps=600, look=32)
        tracemalloc.start()
        fit(episodes)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(40) < 1.1 * peak(10)


@pytest.mark.parametrize("scope", ["video", "dataset"])
def test_test_labels_change_no_prediction(planted, scope):
    def predicted():
        return viewcurve.crossval(planted, "views", "look", "auto", fold=0, scope=scope).predictions

    before = predicted()
    tested = before["video"]
    tasks.relabel(
        planted, lambda t: t.assign(views=t["views"].mask(t["video"].isin(tested), t["second"]))
    )

    pd.testing.assert_frame_equal(predicted(), before, check_exact=True)


def test_clips_are_predicted_in_their_own_units(tmp_path):
    found = viewcurve.crossval(tasks.clips(tmp_path / "clips"), "recall", model="auto", fold=0)

    assert found.metrics["mse"] < 0.02 * found.position["mse"]


@pytest.mark.parametrize("as_files", [False, True])
def test_shots_are_ranked_within_their_film(tmp_path, as_files):
    folder = tasks.shots(tmp_path / "shots", as_files=as_files)

    assert viewcurve.crossval(folder, "liked", "look,sound", "auto").metrics["map"] > 0.85


def test_a_saved_run_predicts_as_it_did_in_training(planted):
    on = tasks.experiment(planted)
    run = tasks.train(on, Auto())
    runs.save(run, Path("run"))
    video = on.split.query("part == 'test'")["video"].iloc[0]
    np.savez("new.npz", **dict(np.load(planted / "features" / f"{video}.npz")), step_s=1)

    expected = on.held_out(run).set_index("video")["score"][video]
    np.testing.assert_allclose(viewcurve.predict("new.npz", "run")["score"], expected, atol=1e-5)


def test_attention_gives_all_steps_of_a_scene_one_score():
    keys = np.eye(2)[[0, 0, 1, 1, 0, 1]]

    shared = filters.attended(np.array([4.0, 2, 1, -1, 3, 0]), keys)

    np.testing.assert_allclose(shared, 1.5 + np.sqrt(35 / 12) * np.array([1, 1, -1, -1, 1, -1]))


def test_memory_of_a_step_fades_and_never_runs_ahead():
    faded = filters.remembered(np.array([0, 1, 0, 0.0]), 1 / np.log(2))

    np.testing.assert_allclose(faded, [0, 0.5, 0.25, 0.125])
