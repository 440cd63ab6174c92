import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from viewcurve import backend
from viewcurve.backend import keras
from viewcurve.episodes import Inputs
from viewcurve.models import layers, networks, recurrent, scaling
from viewcurve.models.recurrent import Clip
from viewcurve.spans import Spans, Track


def stepper(model):
    model.compile(keras.optimizers.SGD(0.5), keras.losses.MeanSquaredError(reduction="sum"))
    return backend.training(model)


def clip(length, seed=0):
    random = np.random.default_rng(seed)
    return Clip([random.normal(size=(length, n)) for n in (5, 3)], random.normal(size=length))


def test_our_lstm_learns_exactly_as_the_stock_one():
    ours = networks.build("high_fusion", [5, 3], 6, 4, lstm=layers.HoistedLSTM)
    stock = networks.build(
        "high_fusion",
        [5, 3],
        6,
        4,
        lstm=lambda units, _: keras.layers.LSTM(units, return_sequences=True),
    )
    stock.set_weights(start := ours.get_weights())
    batch = recurrent.padded([clip(9), clip(6, seed=1)], 9)

    losses = [[step(*batch) for _ in range(3)] for step in map(stepper, (ours, stock))]

    np.testing.assert_allclose(*losses, rtol=1e-4)
    for before, mine, theirs in zip(start, ours.get_weights(), stock.get_weights(), strict=True):
        assert np.abs(mine - before).max() > 1e-6
        np.testing.assert_allclose(mine - before, theirs - before, rtol=1e-3, atol=1e-6)


def test_in_bfloat16_it_learns_much_as_in_float32():
    exact, fast = (networks.build("high_fusion", [5, 3], 6, 4, t) for t in ("float32", "bfloat16"))
    fast.set_weights(exact.get_weights())
    batch = recurrent.padded([clip(9), clip(6, seed=1)], 9)

    losses = [[step(*batch) for _ in range(5)] for step in map(stepper, (exact, fast))]

    np.testing.assert_allclose(*losses, rtol=0.02)
    assert losses[0] != losses[1]
    assert {weights.dtype.name for weights in fast.get_weights()} == {"float32"}


def test_padding_and_unlabelled_steps_are_not_in_the_loss():
    model = networks.build("low_fusion", [5, 3], 6, 4)
    clips = [clip(9), clip(4, seed=1)]
    clips[0].target[2:5] = np.nan
    predict = backend.inference(model)
    errors = [
        predict([f[None].astype(np.float32) for f in c.features]).ravel() - c.target for c in clips
    ]

    loss = recurrent.trainer(model, 0.01)(*recurrent.padded(clips, 16))

    assert loss == pytest.approx(np.nanmean(np.concatenate(errors) ** 2), rel=1e-5)


def test_a_short_last_clip_is_kept():
    track = Track(Spans.regular(7, 2.0), np.ones((7, 1), np.float32), np.ones(7, bool))
    inputs = Inputs(track.spans, np.zeros(7), [track], np.arange(7.0))

    clips = recurrent.cut(scaling.fit([inputs]), inputs, clip_s=6)

    assert [c.target.tolist() for c in clips] == [[0, 1, 2], [3, 4, 5], [6]]


def test_a_bounded_pool_gives_every_clip_once_and_reads_only_a_little_ahead(monkeypatch):
    clips, read = [clip(4, seed) for seed in range(50)], []
    monkeypatch.setattr(recurrent, "_SHUFFLED_BYTES", 10 * clips[0].nbytes)
    coming = (read.append(c) or c for c in clips)

    drawn = [(id(c), len(read)) for c in recurrent.shuffled(coming, np.random.default_rng(0))]

    assert sorted(key for key, _ in drawn) == sorted(map(id, clips))
    assert [key for key, _ in drawn] != list(map(id, clips))
    assert max(count - n for n, (_, count) in enumerate(drawn)) == 11


def test_context_gating_is_the_papers_formula():
    given = keras.Input((None, 2))
    model = keras.Model([given], layers.context_gate(given))
    model.set_weights([np.array([[0, np.log(3)], [0, 0]]), np.zeros(2)])

    gated = backend.inference(model)([np.array([[[1, 8]]], np.float32)])

    assert gated.ravel() == pytest.approx([1 / 2, 8 * 3 / 4])


def test_each_kind_has_the_layers_of_the_papers_figure():
    def dense(inputs, outputs):
        return (inputs + 1) * outputs

    def lstm(inputs):
        return dense(inputs + 4, 4 * 4)

    gates, apart, joint = dense(5, 5) + dense(3, 3), dense(5, 6) + dense(3, 6), dense(8, 6)
    expected = {
        "lstm": dense(8, 8) + joint + lstm(6),
        "low_fusion": gates + joint + lstm(6),
        "middle_fusion": gates + apart + joint + lstm(18),
        "high_fusion": gates + apart + 2 * lstm(6) + lstm(8),
    }

    built = {kind: networks.build(kind, [5, 3], 6, 4).count_params() for kind in expected}

    assert built == {kind: count + dense(4, 1) for kind, count in expected.items()}


def test_the_best_epoch_is_the_papers_and_never_one_without_a_correlation():
    good = {"srcc": 0.5, "mae": 0.6, "rmse": 0.7, "rmsle": 0.1}
    flat = {"srcc": None, "mae": 0.1, "rmse": 0.1, "rmsle": 0.0}

    assert recurrent.criterion(good)[1] == pytest.approx(0.1)
    assert recurrent.criterion(good | {"srcc": -0.5}) > recurrent.criterion(flat)


@pytest.mark.slow
def test_all_of_this_and_training_hold_on_jax():
    tests = [__file__, f"{Path(__file__).parent}/test_models.py"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-m", "not slow", *tests],
        env=os.environ | {"KERAS_BACKEND": "jax"},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout
