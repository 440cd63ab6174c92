"""Networks for sound. Each hears a fragment of several seconds, and gives a row for each."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from viewcurve.features.networks import checkpoints
from viewcurve.features.pretrained import Compile, Graph, Pretrained
from viewcurve.features.runtimes.in_keras import Function
from viewcurve.features.weights import Archive, HuggingFace, Weights
from viewcurve.media.sound import RATE_HZ
from viewcurve.media.streams import Sound, Timed
from viewcurve.spans import Array


class OfFragments(Pretrained):
    fragment_s: ClassVar[int]

    @property
    def needs(self) -> Sound:
        return Sound()

    @abstractmethod
    def prepared(self, mono: Array) -> Array:
        """The network's input for a fragment, whose samples run from -1 to 1."""

    def inputs(self, items: Iterator[Timed]) -> Iterator[Timed]:
        while seconds := list(islice(items, self.fragment_s)):
            mono = np.concatenate([second.value for second in seconds]).mean(1) / 2**15
            filled = np.pad(mono, (0, self.fragment_s * RATE_HZ - len(mono)))
            value = self.prepared(filled).astype(np.float32)
            yield Timed(seconds[0].start_s, seconds[-1].end_s, value)


class NSynth(OfFragments):
    """The first paper's learnt sound feature: the WaveNet encoding of 5 s fragments."""

    name: ClassVar[str] = "nsynth"
    revision: ClassVar[int] = 1
    fragment_s: ClassVar[int] = 5
    heft: ClassVar[int] = 16
    hop: ClassVar[int] = 512

    @property
    def width(self) -> int:
        return 16

    @property
    def published(self) -> Weights:
        bucket = "https://storage.googleapis.com/download.magenta.tensorflow.org"
        return Archive("wavenet-ckpt", f"{bucket}/models/nsynth/wavenet-ckpt.tar")

    @property
    def cost(self) -> tuple[float, str]:
        return 31.5, "second"

    def prepared(self, mono: Array) -> Array:
        whole = mono[: len(mono) // self.hop * self.hop, None]
        mu_law = np.sign(whole) * np.log1p(255 * np.abs(whole)) / np.log(256)
        return np.asarray(np.floor(128 * mu_law) / 128)

    def function(self, path: Path, compiled: Compile) -> Function:
        steps = self.fragment_s * RATE_HZ // self.hop

        def graph(dtype: str) -> Graph:
            from viewcurve.backend import keras
            from viewcurve.features.networks import nsynth

            samples = keras.Input((steps * self.hop, 1))
            return samples, nsynth.build(nsynth.read(path, dtype), samples, self.hop)

        network = compiled(graph)
        # A step belongs to the second that its middle is in.
        seconds = (np.arange(steps) + 0.5) * self.hop // RATE_HZ
        within = seconds == np.arange(self.fragment_s)[:, None]
        means = (within / within.sum(1, keepdims=True)).astype(np.float32)
        return lambda fragments: means @ network(fragments)


class WhisperTiny(OfFragments):
    """The mean of the encoder's output over each second."""

    name: ClassVar[str] = "whisper_tiny"
    revision: ClassVar[int] = 1
    fragment_s: ClassVar[int] = 30
    heft: ClassVar[int] = 16

    @property
    def width(self) -> int:
        return 384

    @property
    def published(self) -> Weights:
        sha256 = "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"
        return HuggingFace.of("openai/whisper-tiny", "Apache-2.0", sha256)

    @property
    def cost(self) -> tuple[float, str]:
        return 0.6, "second"

    def prepared(self, mono: Array) -> Array:
        """The log-mel spectrogram that Whisper was trained on."""
        windows = sliding_window_view(np.pad(mono, _WINDOW // 2, "reflect"), _WINDOW)[:-1:_STEP]
        power = np.abs(fft.rfft(windows * np.hanning(_WINDOW + 1)[:-1])) ** 2
        levels = np.log10(np.maximum(power @ _mel_filters(), 1e-10))
        return np.asarray((np.maximum(levels, levels.max() - 8) + 4) / 4)

    def function(self, path: Path, compiled: Compile) -> Function:
        return compiled(partial(self._graph, path))

    def _graph(self, path: Path, dtype: str) -> Graph:
        from viewcurve.backend import keras
        from viewcurve.features.networks import whisper
        from viewcurve.features.networks.units import Checkpoint

        spectrogram = keras.Input((self.fragment_s * RATE_HZ // _STEP, _MELS))
        steps = whisper.build(Checkpoint(checkpoints.read(path), dtype), spectrogram)
        return spectrogram, keras.layers.AveragePooling1D(RATE_HZ // _STEP // 2)(steps)


_WINDOW, _STEP, _MELS = 400, 160, 80


@cache
def _mel_filters() -> Array:
    """Triangles of equal area on Slaney's scale, which is linear up to mel 15, at 1 kHz."""
    growth = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE_HZ / 2 / 1000) / growth, _MELS + 2)
    edges_hz = np.where(mels < 15, mels / 15, np.exp((mels - 15) * growth)) * 1000
    bins_hz = fft.rfftfreq(_WINDOW, 1 / RATE_HZ)
    corners = sliding_window_view(edges_hz, 3)
    return np.stack([np.interp(bins_hz, at, [0, 2 / (at[2] - at[0]), 0]) for at in corners], 1)
