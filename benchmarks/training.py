"""Time one high-fusion step of 16 x 300 beside the same model in stock Keras layers."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from viewcurve import backend
from viewcurve.backend import keras
from viewcurve.models import layers, networks, recurrent

WIDTHS = (1536, 26)


def step_s(name: str, dtype: str, lstm: Callable[[int, str], Any]) -> float:
    random = np.random.default_rng(0)
    clips = [
        recurrent.Clip([random.normal(size=(300, n)) for n in WIDTHS], random.normal(size=300))
        for _ in range(16)
    ]
    batch = recurrent.padded(clips, 300)
    backend.seed(0)
    step = recurrent.trainer(networks.build("high_fusion", WIDTHS, 512, 512, dtype, lstm), 5e-4)
    times = []
    for _ in range(6):
        started = time.perf_counter()
        loss = step(*batch)
        times.append(time.perf_counter() - started)
    median = float(np.median(times[1:]))  # the first step compiles
    print(f"{name}: {median:.2f} s a step, loss {loss:.5f}")
    return median


def main() -> None:
    print(f"on {backend.device()}")
    stock = step_s(
        "stock Keras", "float32", lambda n, _: keras.layers.LSTM(n, return_sequences=True)
    )
    for dtype in sorted({"float32", recurrent.HighFusion().training_dtype()}):
        print(
            f"speed: {stock / step_s(f'viewcurve in {dtype}', dtype, layers.lstm):.2f}x stock Keras"
        )


if __name__ == "__main__":
    main()
