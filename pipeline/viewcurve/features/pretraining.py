"""Pre-train the text CNN on the sentiment of film reviews, as the second paper does."""

import re
import tarfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import Field

from viewcurve import console
from viewcurve.errors import InputError
from viewcurve.features.weights import Weights
from viewcurve.settings import Settings
from viewcurve.spans import Array
from viewcurve.tables import reader, values

IMDB = Weights(
    "aclImdb_v1.tar.gz",
    "https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz",
    checksum="c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe",
)
_BATCH = 32
_FEWEST = 10


class Lessons(Settings):
    reviews: str | None = None  # a CSV of `text,label`; by default, Maas et al.'s archive
    words: int = Field(20_000, ge=1)
    epochs: int = Field(3, ge=1)
    seed: int = Field(0, ge=0, lt=2**32)


class Pretrain(Settings):
    """The `pretrain` section of params.yaml."""

    text_cnn: Lessons | None = None


def text_cnn(lessons: Lessons, out: Path) -> float:
    """Train on four fifths and write the network. Returns its accuracy on the other fifth."""
    path = Path(lessons.reviews).expanduser() if lessons.reviews else IMDB.checked()
    reviews = _archive(path) if path.name.endswith(".tar.gz") else _table(path)
    reviews = reviews.drop_duplicates("text")  # or a held-out review might also be trained on
    if len(reviews) < _FEWEST or reviews["label"].nunique() < 2:
        raise InputError(f"{path} needs at least {_FEWEST} different reviews, of both labels.")
    texts, labels = reviews["text"].to_numpy(object), reviews["label"].to_numpy(np.float32)
    random = np.random.default_rng(lessons.seed)
    held_out, taught = np.split(random.permutation(len(texts)), [len(texts) // 5])

    from viewcurve import backend
    from viewcurve.features.networks.text_cnn import TextCnn, words

    keras = backend.keras
    backend.seed(lessons.seed)
    counts = Counter(word for text in texts[taught] for word in words(text))
    network = TextCnn.untrained([word for word, _ in counts.most_common(lessons.words)])
    logit = keras.layers.Dense(1)(keras.layers.Dropout(0.5)(network.model.output))
    model = keras.Model([network.model.input], logit[:, None])  # a sequence of one step
    model.compile("adam", keras.losses.BinaryCrossentropy(from_logits=True))

    step = backend.training(model)
    with console.progress("pretrain", lessons.epochs * len(taught), "review") as bar:
        for _ in range(lessons.epochs):
            for batch in _batches(texts, taught, random):
                truth = labels[batch, None]
                step([network.ids(texts[batch])], truth[:, None], np.ones_like(truth))
                bar.update(len(batch))
    network.save(out)

    predict = backend.inference(model)
    right = [
        (predict([network.ids(texts[batch])]).ravel() > 0) == labels[batch]
        for batch in _batches(texts, held_out, random)
    ]
    accuracy = float(np.concatenate(right).mean())
    console.say(f"text_cnn: accuracy {accuracy:.3f} on {len(held_out)} held-out reviews")
    return accuracy


def _batches(texts: Array, chosen: Array, random: np.random.Generator) -> list[Array]:
    """Each holds texts of about one length, so that little is spent on padding."""
    lengths = np.array([len(text) for text in texts[chosen]]) * random.uniform(1, 1.2, len(chosen))
    batches = np.array_split(chosen[np.argsort(lengths)], -(-len(chosen) // _BATCH))
    return [batches[index] for index in random.permutation(len(batches))]


def _archive(path: Path) -> pd.DataFrame:
    """The training half of Maas et al.'s archive."""
    rows = []
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                found = re.search(r"train/(pos|neg)/.+\.txt$", member.name)
                if found and (file := archive.extractfile(member)):
                    rows.append((file.read().decode(errors="replace"), found[1] == "pos"))
    except (tarfile.TarError, EOFError) as error:
        raise InputError(f"{path} cannot be read ({error}). Download {IMDB.url} again.") from None
    return pd.DataFrame(rows, columns=["text", "label"])


def _table(path: Path) -> pd.DataFrame:
    table = reader.read(path, "text|label")
    labels = values.numbers(table, ["label"])["label"]
    table.refuse(~labels.isin([0, 1]), "label", "Write 0 or 1.")
    return pd.DataFrame({"text": table.text("text"), "label": labels})
