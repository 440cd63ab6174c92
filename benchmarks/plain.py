"""The plain way to extract: ffmpeg-python, stock float32 Keras, then python_speech_features."""

import sys
from typing import Any

import ffmpeg
import numpy as np
import python_speech_features

from viewcurve.backend import keras
from viewcurve.features.backbones import BACKBONES
from viewcurve.features.networks import checkpoints, inception_v4
from viewcurve.features.networks.units import Checkpoint, Tensor
from viewcurve.media import encode


class Unfolded(Checkpoint):
    """The same weights in the usual three layers: convolution, batch norm and ReLU."""

    def conv(self, x: Tensor, name: str, **options: Any) -> Tensor:
        kernel = self.arrays[f"{name}.weight"].transpose(2, 3, 1, 0)
        padding = "same" if options["padded"] else "valid"
        conv = keras.layers.Conv2D(
            kernel.shape[-1], kernel.shape[:2], options["stride"], padding, use_bias=False
        )
        norm_name, epsilon = options["norm"]
        norm = keras.layers.BatchNormalization(epsilon=epsilon)
        x = norm(conv(x))
        conv.set_weights([kernel])
        parts = ("weight", "bias", "running_mean", "running_var")
        norm.set_weights([self.arrays[f"{norm_name}.{part}"] for part in parts])
        return keras.layers.ReLU()(x) if options["relu"] else x


def decoded(output: Any, dtype: str) -> Any:
    return np.frombuffer(encode.start(output, pipe_stdout=True).communicate()[0], dtype)


def main(video: str, out: str) -> None:
    scaled = ffmpeg.input(video).filter("fps", 1).filter("scale", 299, 299)
    frames = decoded(scaled.output("pipe:", f="rawvideo", pix_fmt="rgb24"), "uint8")

    pictures = keras.Input((299, 299, 3), dtype="uint8")
    weights = Unfolded(checkpoints.read(BACKBONES["inception_v4"].weights.path()), "float32")
    vectors = inception_v4.build(weights, keras.layers.Rescaling(1 / 127.5, -1)(pictures))
    visual = keras.Model(pictures, vectors).predict(frames.reshape(-1, 299, 299, 3), verbose=0)

    sound = decoded(ffmpeg.input(video).output("pipe:", f="s16le", ac=2, ar=16_000), "int16")
    windows = np.hstack([python_speech_features.mfcc(side) for side in sound.reshape(-1, 2).T])
    mfcc = [windows[start : start + 100].mean(0) for start in range(0, len(windows), 100)]
    np.savez(out, inception_v4=visual, mfcc=mfcc)


if __name__ == "__main__":
    main(*sys.argv[1:])
