"""Networks for a video's caption. Each gives one row, for the whole video."""

import json
import os
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from viewcurve import files, paths
from viewcurve.features.base import Caption
from viewcurve.features.networks import checkpoints
from viewcurve.features.pretrained import Compile, Graph, Pretrained
from viewcurve.features.runtimes.in_keras import Function
from viewcurve.features.weights import HuggingFace, Local, Weights
from viewcurve.spans import Array

_MINILM = "sentence-transformers/all-MiniLM-L6-v2", "Apache-2.0"
_MODEL = HuggingFace.of(
    *_MINILM, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"
)
_TOKENIZER = HuggingFace.of(
    *_MINILM, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037", "tokenizer.json"
)
_MOST_TOKENS = 256  # as sentence-transformers has it


class OfCaption(Pretrained):
    has_sixteen_bits: ClassVar[bool] = False  # there is no time to be saved

    @property
    def needs(self) -> Caption:
        return Caption()


class MiniLm(OfCaption):
    """A sentence embedding."""

    name: ClassVar[str] = "minilm"
    revision: ClassVar[int] = 1

    @property
    def width(self) -> int:
        return 384

    @property
    def published(self) -> Weights:
        return _MODEL

    @property
    def cost(self) -> tuple[float, str]:
        return 0.011, "token"

    def function(self, path: Path, compiled: Compile) -> Function:
        def graph(dtype: str) -> Graph:
            from viewcurve.backend import keras
            from viewcurve.features.networks import minilm
            from viewcurve.features.networks.units import Checkpoint

            ids = keras.Input((None,), dtype="int32")
            return ids, minilm.build(Checkpoint(checkpoints.read(path), dtype), ids)

        tokenizer, network = _tokenizer(), compiled(graph)

        def function(captions: Array) -> Array:
            rows = [tokenizer.encode(str(caption)).ids for caption in captions]
            length = 1 << (max(map(len, rows)) - 1).bit_length()  # so that there are few shapes
            return network(np.array([row + [0] * (length - len(row)) for row in rows], np.int32))

        return function


class TextCnn(OfCaption):
    """The second paper's network, as `features.pretraining` leaves it."""

    name: ClassVar[str] = "text_cnn"
    revision: ClassVar[int] = 1
    suits_openvino: ClassVar[bool] = False  # it is too small to gain

    @property
    def width(self) -> int:
        return 300

    @property
    def published(self) -> Weights:
        place = os.path.relpath((paths.project_root() or Path()) / paths.TEXT_CNN)
        return Local(
            place,
            licence="your own",
            cure="Write `pretrain: {text_cnn: {}}` in params.yaml and run `dvc repro`. Or make "
            "them with `viewcurve pretrain`, and name the file in `weights`.",
        )

    @property
    def cost(self) -> tuple[float, str]:
        return 0.00012, "word"

    def function(self, path: Path, compiled: Compile) -> Function:
        from viewcurve.features.networks import text_cnn

        trained = text_cnn.TextCnn.load(path)
        network = compiled(lambda _: (trained.model.input, trained.model.output))
        return lambda captions: network(trained.ids(map(str, captions)))


def _tokenizer() -> Any:
    """With tokenizers 1, or with the 0.x that transformers requires."""
    from tokenizers import Tokenizer

    described = files.read_json(_TOKENIZER.checked()) | {"padding": None}
    described["truncation"]["max_length"] = _MOST_TOKENS
    tokenizer = Tokenizer.from_str(json.dumps(described))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
