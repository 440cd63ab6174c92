import io
import tarfile

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file

import viewcurve
from benchmarks.standins import CAPTIONS
from viewcurve.errors import InputError
from viewcurve.features.captions import MiniLm, TextCnn
from viewcurve.features.networks import text_cnn


def reviews(count=600):
    """Only one word of each says anything."""
    random = np.random.default_rng(0)
    labels = np.arange(count) % 2
    texts = [
        " ".join(random.permutation([("dull", "superb")[label], *random.integers(99, size=6)]))
        for label in labels
    ]
    return pd.DataFrame({"text": texts, "label": labels})


@pytest.fixture(scope="module")
def pretrained(tmp_path_factory):
    """From an archive laid out as IMDB's is, whose test half has its labels the wrong way round."""
    folder = tmp_path_factory.mktemp("pretrained")
    with tarfile.open(folder / "aclImdb_v1.tar.gz", "w:gz") as archive:
        for number, (text, label) in enumerate(reviews().itertuples(index=False)):
            for half, side, more in (("train", label, ""), ("test", 1 - label, " too")):
                member = tarfile.TarInfo(f"aclImdb/{half}/{('neg', 'pos')[side]}/{number}_1.txt")
                member.size = len(content := f"{text}{more}".encode())
                archive.addfile(member, io.BytesIO(content))
    path = folder / "text.safetensors"
    return path, viewcurve.pretrain(folder / "aclImdb_v1.tar.gz", out=path)


def test_minilm_matches_transformers_whatever_else_is_in_the_batch():
    network = MiniLm().network("fast")

    found = network(np.array(CAPTIONS))

    expected = [  # from benchmarks/references.py
        [0.0395, -0.0378, -0.0201, 0.0127],
        [0.1167, 0.0117, 0.0621, -0.0226],
        [-0.0577, -0.0717, 0.0701, -0.0849],
    ]
    np.testing.assert_allclose(found[:, :4], expected, atol=1e-4)
    np.testing.assert_allclose(network(np.array(CAPTIONS[:1]))[0], found[0], atol=1e-6)


def test_pretraining_learns_the_word_that_matters(pretrained):
    assert pretrained[1] > 0.95


def test_the_text_cnn_matches_plain_numpy_whatever_else_is_in_the_batch(pretrained):
    path, _ = pretrained
    table, *convolutions = (array for _, array in sorted(load_file(path).items()))
    known = text_cnn.TextCnn.load(path).vocabulary
    x = table[[known["superb"], 1, known["dull"], 0, 0, 0, 0, 0]]
    expected = [
        np.max([np.tensordot(x[n : n + len(k)], k) + bias for n in range(9 - len(k))], 0).clip(0)
        for k, bias in zip(convolutions[::2], convolutions[1::2], strict=True)
    ]

    captions = np.array(["Superb, unheard DULL!", "…", "dull " * 999])
    found = TextCnn(weights=str(path)).network("fast")(captions)

    assert found.shape == (3, 300)
    np.testing.assert_allclose(found[0], np.concatenate(expected), atol=1e-5)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (reviews(20).rename(columns={"text": "review"}), "has no column 'text'"),
        (reviews(20).replace({"label": {1: "pos"}}), "line 3: label is 'pos'"),
        (reviews(20).assign(label=1), "of both labels"),
        (reviews(9), "at least 10 different reviews"),
    ],
)
def test_bad_reviews_are_refused(table, message):
    table.to_csv("reviews.csv", index=False)

    with pytest.raises(InputError, match=message):
        viewcurve.pretrain("reviews.csv", out="text.safetensors")


@pytest.mark.slow
def test_the_text_cnn_reaches_its_figure_on_imdb(shared):
    assert viewcurve.pretrain(shared / "imdb/reviews.csv.gz", out="text.safetensors") >= 0.84
