"""A convolutional network for text (Kim 2014), and the file that holds it with its vocabulary."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import numpy as safetensors
from safetensors import safe_open

from viewcurve import backend, files
from viewcurve.backend import keras
from viewcurve.spans import Array

_EMBEDDING, _FILTERS, _WINDOWS = 100, 100, (3, 4, 5)
_MOST_WORDS = 400
_PADDING, _UNKNOWN, _FIRST_WORD = range(3)


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)?", text.lower().replace("<br />", " "))[:_MOST_WORDS]


@dataclass(frozen=True)
class TextCnn:
    vocabulary: dict[str, int]
    model: Any  # from word ids to each filter's strongest response

    @classmethod
    def untrained(cls, vocabulary: Sequence[str]) -> Self:
        layers, ids = keras.layers, keras.Input((None,), dtype="int32")
        x = layers.Embedding(_FIRST_WORD + len(vocabulary), _EMBEDDING)(ids)
        responses = (layers.Conv1D(_FILTERS, window, activation="relu")(x) for window in _WINDOWS)
        strongest = layers.Concatenate()([layers.GlobalMaxPooling1D()(r) for r in responses])
        numbered = {word: id for id, word in enumerate(vocabulary, _FIRST_WORD)}
        return cls(numbered, keras.Model(ids, strongest))

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, "numpy") as file:
            network = cls.untrained(json.loads((file.metadata() or {})["vocabulary"]))
            count = len(network.model.weights)
            network.model.set_weights([file.get_tensor(str(index)) for index in range(count)])
        return network

    def save(self, path: Path) -> None:
        arrays = {str(index): array for index, array in enumerate(self.model.get_weights())}
        with files.replacing(path) as scratch:
            metadata = {"vocabulary": json.dumps(list(self.vocabulary))}
            scratch.write_bytes(safetensors.save(arrays, metadata))

    def ids(self, texts: Iterable[str]) -> Array:
        """Each text ends in a whole window of padding, so more of it changes no maximum."""
        rows = [[self.vocabulary.get(word, _UNKNOWN) for word in words(text)] for text in texts]
        length = backend.padded_length(max(map(len, rows)) + max(_WINDOWS))
        return np.array([row + [_PADDING] * (length - len(row)) for row in rows], np.int32)
