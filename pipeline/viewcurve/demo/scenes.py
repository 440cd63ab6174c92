"""Made-up scenes. Each has a kind of picture and a kind of sound, and each kind has an appeal."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from viewcurve.spans import Array

FPS = 10
RATE_HZ = 16_000
_Y, _X = np.mgrid[0:120, 0:160] / 120  # in picture heights


def _chase(t: float, look: Array) -> Array:
    picture = np.full((*_X.shape, 3), (0.1, 0.35 + 0.3 * look[0], 0.1))
    for n, colour in enumerate([(1, 0.2, 0.1), (1, 0.9, 0.1), (0.2, 0.4, 1), (1, 1, 1)]):
        x, y = (
            0.67 + 0.5 * np.sin(3 * t + 9 * look[n]),
            0.5 + 0.35 * np.cos(2 * t + 9 * look[n + 1]),
        )
        picture[np.hypot(_X - x, _Y - y) < 0.11] = colour
    return picture


def _face(t: float, look: Array) -> Array:
    picture = np.full((*_X.shape, 3), 0.2 + 0.4 * look[:3])
    x, y = _X - 0.45 - 0.4 * look[3], _Y - 0.5
    picture[np.hypot(x, y / 1.2) < 0.3] = (0.95, 0.75, 0.6)
    picture[np.hypot(np.abs(x) - 0.11, y + 0.08) < 0.035] = 0.1
    picture[np.hypot(x / 3, (y - 0.17) / (1.3 + np.sin(9 * t))) < 0.035] = (0.6, 0.1, 0.1)
    return picture


def _hills(t: float, look: Array) -> Array:
    picture = np.stack([0.4 + 0.5 * _Y, 0.6 + 0.3 * _Y, np.full_like(_Y, 0.95)], axis=-1)
    for n in (1, 2):
        ridge = 0.35 + 0.2 * n + 0.1 * np.sin((3 + 4 * look[n]) * _X + 0.3 * n * t + 9 * look[0])
        picture[ridge < _Y] = (0.45 - 0.15 * n, 0.5 - 0.1 * n, 0.4 - 0.15 * n)
    return picture


def _credits(t: float, look: Array) -> Array:
    line, within = np.divmod((_Y + 0.1 * t) * 9, 1)
    lettering = np.sin(150 * _X + 7 * line) * np.sin(41 * _X + 99 * look[0] * line) > -0.2
    ink = (within < 0.4) & (np.abs(_X - 0.67) < 0.3 + 0.15 * np.sin(5 * line)) & lettering
    return np.repeat(0.9 * ink[..., None], 3, axis=-1)


def _melody(t: Array, random: Generator) -> Array:
    notes = 440 * 2 ** (random.choice([0, 2, 4, 7, 9, 12], int(4 * t[-1]) + 1) / 12)
    return np.asarray(0.3 * np.sin(2 * np.pi * notes[(4 * t).astype(int)] * t) * (1 - 4 * t % 1))


def _murmur(t: Array, random: Generator) -> Array:
    return np.asarray(0.15 * (random.uniform(110, 190) * t % 1 - 0.5) * (1 + np.sin(25 * t)))


def _hiss(t: Array, random: Generator) -> Array:
    return random.normal(0, random.uniform(0.03, 0.1), len(t))


_PICTURES = [(_chase, 1.0), (_face, 0.3), (_hills, -0.3), (_credits, -1.0)]
_SOUNDS = [(_melody, 0.7), (_murmur, 0.0), (_hiss, -0.7)]


@dataclass(frozen=True)
class Scene:
    seconds: int
    draw: Callable[[float, Array], Array]
    look: Array
    sound: Array  # (samples, 2)
    appeal: float

    def pictures(self) -> Iterator[Array]:
        for frame in range(self.seconds * FPS):
            yield (255 * self.draw(frame / FPS, self.look)).astype(np.uint8)


def episode(seconds: int, random: Generator, with_sound: bool) -> list[Scene]:
    scenes: list[Scene] = []
    while left := seconds - sum(scene.seconds for scene in scenes):
        length = min(left, int(random.integers(2, 6)))
        draw, appeal = _PICTURES[random.integers(len(_PICTURES))]
        play, sound_appeal = _SOUNDS[random.integers(len(_SOUNDS))]
        mono = play(np.arange(length * RATE_HZ) / RATE_HZ, random)
        sound = (32767 * np.outer(mono, random.uniform(0.6, 1, 2))).astype(np.int16)
        appeal += sound_appeal * with_sound
        scenes.append(Scene(length, draw, random.random(5), sound, appeal))
    return scenes
