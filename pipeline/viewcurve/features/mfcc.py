"""The paper's sound feature: python_speech_features' MFCC, streamed and averaged per second."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import ClassVar, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field, model_validator
from python_speech_features import get_filterbanks, lifter
from python_speech_features.sigproc import round_half_up
from scipy import fft

from viewcurve.features.base import Extractor, Needs, Rows
from viewcurve.media.sound import RATE_HZ, Samples
from viewcurve.media.streams import Sound, Timed

_PRE_EMPHASIS = 0.97
_LIFTER = 22
_SILENCE: Samples = np.zeros((1, 2), np.int16)
_FLOOR = np.finfo(float).eps


class Mfcc(Extractor):
    """The mean MFCCs of the windows that start in each second, left channel then right."""

    name: ClassVar[str] = "mfcc"
    revision: ClassVar[int] = 1

    coefficients: int = Field(13, ge=1)
    filters: int = Field(26, ge=1, le=128)
    window_s: float = Field(0.025, ge=0.001, le=1)
    step_s: float = Field(0.010, ge=0.001, le=1)

    @model_validator(mode="after")
    def _enough_filters(self) -> Self:
        if self.coefficients > self.filters:
            raise ValueError(f"{self.filters} filters give no more coefficients. Raise `filters`.")
        return self

    @property
    def width(self) -> int:
        return 2 * self.coefficients

    @property
    def needs(self) -> Needs:
        return Sound()

    def inputs(self, items: Iterator[Timed]) -> Iterator[Timed]:
        window, step = (round_half_up(s * RATE_HZ) for s in (self.window_s, self.step_s))
        size = max(512, 1 << (window - 1).bit_length())
        bank = get_filterbanks(self.filters, size, RATE_HZ).T
        cepstrum = fft.dct(np.eye(self.filters), norm="ortho")[:, : self.coefficients]
        cepstrum = lifter(cepstrum, _LIFTER)

        seconds, before = (item.value for item in items), _SILENCE
        for row, (second, following) in enumerate(pairwise(chain(seconds, [_SILENCE[:0]]))):
            samples = np.concatenate([before, second, following[:window]]).T
            before = second[-1:] if len(second) else _SILENCE
            emphasised = samples[:, 1:] - _PRE_EMPHASIS * samples[:, :-1]

            # Where the sound ends, the last window is the first to reach its end.
            first = -row * RATE_HZ % step
            stop = min(RATE_HZ, max(emphasised.shape[1] - window + step, first + 1))
            padded = np.zeros((2, RATE_HZ + window))
            padded[:, : emphasised.shape[1]] = emphasised
            spectrum = fft.rfft(sliding_window_view(padded, window, 1)[:, first:stop:step], size)

            power = (spectrum.real**2 + spectrum.imag**2) / size
            means = _log(power @ bank).mean(1) @ cepstrum
            means[:, 0] = _log(power.sum(2)).mean(1)
            yield Timed(row, row + 1, means.ravel())


def _log(energy: Rows) -> Rows:
    return np.log(np.where(energy == 0, _FLOOR, energy))
