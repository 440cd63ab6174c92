"""Random weights at full size, with the published names and in the published formats.

They time a network and test its arithmetic. The features that they give mean nothing.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file
from skimage import data, transform

from viewcurve.features.backbones import BACKBONES
from viewcurve.features.networks.checkpoints import Arrays

NAMES = [
    *("inception_v1", "inception_v2", "inception_v3", "vgg19", "resnet152", "fbresnet152"),
    *("nasnet_large", "resnet152_3d", "nsynth", "text_cnn"),
]
CAPTIONS = ["A dog runs after a red ball.", "Café, naïve… 東京!", "and so on " * 200]


def frames(name: str) -> Any:
    """One input for a backbone: a photograph, which in a clip slides sideways."""
    row = BACKBONES[name]
    picture = transform.resize(data.astronaut(), (row.size,) * 2, preserve_range=True)
    return np.stack([np.roll(picture, 3 * n, 1) for n in range(row.clip)]).astype(np.uint8)


def sweep(seconds: int) -> Any:
    """A rising tone in noise, at 16 kHz."""
    time_s = np.arange(seconds * 16_000) / 16_000
    noise = np.random.default_rng(0).normal(0, 300, len(time_s))
    return (9000 * np.sin(900 * time_s**2) + noise).astype(np.int16)


def write(name: str, folder: Path) -> Path:
    """What to give the extractor as its `weights`."""
    if name == "nsynth":
        return tf_checkpoint(wavenet(), folder / "wavenet-ckpt")
    if name in ("inception_v1", "inception_v2"):
        return googlenet(folder / name)
    if name in ("inception_v3", "nasnet_large"):
        application(BACKBONES[name].network).save_weights(path := folder / f"{name}.h5")
        return path
    path = folder / f"{name}.safetensors"
    if name == "text_cnn":
        from viewcurve.features.networks.text_cnn import TextCnn

        TextCnn.untrained([f"word{number}" for number in range(20_000)]).save(path)
    else:
        save_file(vgg19() if name == "vgg19" else resnet(name), path)
    return path


class _Maker:
    def __init__(self) -> None:
        self.arrays: Arrays = {}
        self._random = np.random.default_rng(0)

    def around(self, middle: float, reach: float, *shape: int) -> Any:
        return np.float32(middle - reach) + np.float32(2 * reach) * self._random.random(shape, "f")

    def layer(self, name: str, *shape: int, bias: bool = True) -> None:
        self.arrays[f"{name}.weight"] = self.around(0, (6 / np.prod(shape[1:])) ** 0.5, *shape)
        if bias:
            self.arrays[f"{name}.bias"] = self.around(0, 0.1, shape[0])

    def norm(self, name: str, width: int, gain: float = 1) -> None:
        for part, middle in {
            "weight": gain,
            "bias": 0,
            "running_mean": 0,
            "running_var": 1,
        }.items():
            self.arrays[f"{name}.{part}"] = self.around(middle, 0.1, width)


def resnet(name: str, depths: tuple[int, ...] = (3, 8, 36, 3)) -> Arrays:
    maker, row, facebook = _Maker(), BACKBONES[name], name == "fbresnet152"

    def unit(conv: str, norm: str, out: int, into: int, side: int, gain: float = 1) -> None:
        maker.layer(conv, out, into, *[side] * (3 if row.clip > 1 else 2), bias=facebook)
        maker.norm(norm, out, gain)

    unit("conv1", "bn1", into := 64, 3, 7)
    for stage, depth in enumerate(depths):
        width = 64 << stage
        for block in (f"layer{stage + 1}.{index}" for index in range(depth)):
            unit(f"{block}.conv1", f"{block}.bn1", width, into, 1)
            unit(f"{block}.conv2", f"{block}.bn2", width, width, 3)
            unit(f"{block}.conv3", f"{block}.bn3", 4 * width, width, 1, gain=0.1)
            if into != 4 * width:
                unit(f"{block}.downsample.0", f"{block}.downsample.1", 4 * width, into, 1, 0.7)
            into = 4 * width
    maker.layer("last_linear" if facebook else "fc", row.classes, into)
    return maker.arrays


def vgg19() -> Arrays:
    maker, index, into = _Maker(), 0, 3
    for width, depth in ((64, 2), (128, 2), (256, 4), (512, 4), (512, 4)):
        for _ in range(depth):
            maker.layer(f"features.{index}", width, into, 3, 3)
            index, into = index + 2, width
        index += 1
    maker.layer("pre_logits.fc1", 4096, 512, 7, 7)
    maker.layer("pre_logits.fc2", 4096, 4096, 1, 1)
    maker.layer("head.fc", 1000, 4096)
    return maker.arrays


def wavenet() -> Arrays:
    """Magenta's variables, beside the moving averages that must be passed over."""
    maker, shapes = _Maker(), {"ae_startconv": (3, 1, 128), "ae_bottleneck": (1, 128, 16)}
    for n in range(1, 31):
        shapes |= {f"ae_dilatedconv_{n}": (3, 128, 128), f"ae_res_{n}": (1, 128, 128)}
    for scope, (length, into, out) in shapes.items():
        for average in ("", "/ExponentialMovingAverage"):
            kernel = maker.around(0, (1.5 / length / into) ** 0.5, 1, length, into, out)
            maker.arrays[f"{scope}/W{average}"] = kernel
            maker.arrays[f"{scope}/biases{average}"] = maker.around(0, 0.01, out)
    return maker.arrays


def tf_checkpoint(arrays: Arrays, folder: Path) -> Path:
    tf = _tensorflow()
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        variables = {name: tf.compat.v1.Variable(array) for name, array in arrays.items()}
        session.run(tf.compat.v1.global_variables_initializer())
        saver = tf.compat.v1.train.Saver(variables)
        saver.save(session, str(folder / "model.ckpt"), 200_000, write_meta_graph=False)
    return folder


@cache
def application(name: str) -> Any:
    """In Keras 2, which wrote the published files."""
    _tensorflow()
    import tf_keras

    maker = _Maker()
    model = getattr(tf_keras.applications, name)(weights=None, classifier_activation=None)
    for variable in model.weights:
        shape = variable.shape
        if len(shape) > 1:
            inputs = np.prod(shape[:2] if "depthwise" in variable.name else shape[:-1])
            variable.assign(
                maker.around(0, ((6 if name == "InceptionV3" else 3) / inputs) ** 0.5, *shape)
            )
        else:
            scales = "gamma" in variable.name or "variance" in variable.name
            variable.assign(maker.around(float(scales), 0.1, *shape))
    return model


def googlenet(folder: Path) -> Path:
    """A SavedModel of Inception V1's shape. It stands in for V2 too, which is a third larger."""
    tf, maker = _tensorflow(), _Maker()
    blocks = [
        [(64, 96, 128, 16, 32, 32), (128, 128, 192, 32, 96, 64)],
        [
            *[(192, 96, 208, 16, 48, 64), (160, 112, 224, 24, 64, 64), (128, 128, 256, 24, 64, 64)],
            *[(112, 144, 288, 32, 64, 64), (256, 160, 320, 32, 128, 128)],
        ],
        [(256, 160, 320, 32, 128, 128), (384, 192, 384, 48, 128, 128)],
    ]

    def conv(x: Any, width: int, side: int = 1, stride: int = 1) -> Any:
        kernel = maker.around(0, (6 / x.shape[-1]) ** 0.5 / side, side, side, x.shape[-1], width)
        return tf.nn.relu(tf.nn.conv2d(x, kernel, stride, "SAME"))

    def network(x: Any) -> Any:
        x = conv(conv(tf.nn.max_pool(conv(2 * x - 1, 64, 7, 2), 3, 2, "SAME"), 64), 192, 3)
        for stage in blocks:
            x = tf.nn.max_pool(x, 3, 2, "SAME")
            for a, b, c, d, e, f in stage:
                pooled = conv(tf.nn.max_pool(x, 3, 1, "SAME"), f)
                x = tf.concat(
                    [conv(x, a), conv(conv(x, b), c, 3), conv(conv(x, d), e, 3), pooled], 3
                )
        return tf.reduce_mean(x, (1, 2))

    return saved_model(network, 224, folder)


def saved_model(function: Any, size: int, folder: Path) -> Path:
    """With the interface of TensorFlow Hub's models for pictures."""
    tf = _tensorflow()
    module = tf.Module()
    module.__call__ = tf.function(function, [tf.TensorSpec((None, size, size, 3))], autograph=False)
    tf.saved_model.save(module, str(folder))
    return folder


def _tensorflow() -> Any:
    from viewcurve import backend  # noqa: F401, I001 (it loads TensorFlow quietly)

    import tensorflow

    return tensorflow
