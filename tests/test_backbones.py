import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import viewcurve
from tests import clips
from viewcurve import backend
from viewcurve.errors import InputError
from viewcurve.features.backbones import BACKBONES
from viewcurve.features.registry import EXTRACTORS
from viewcurve.store import trackfile

PUBLISHED = [name for name, row in BACKBONES.items() if len(row.weights.checksum) == 64]
# The large networks cost a download of 700 MB.
ALL = [pytest.param(n, marks=[] if n == "resnet18" else [pytest.mark.slow]) for n in PUBLISHED]


def cosines(a, b):
    return (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


def scenes(size):
    """Two pictures of a fractal, then two of a test card."""
    sources = (f"-f lavfi -i {name} -r 1 -frames 2" for name in ("mandelbrot", "testsrc2"))
    raw = (
        clips.ffmpeg(*f"{s} -s {size}x{size} -pix_fmt rgb24 -f rawvideo -".split()) for s in sources
    )
    return np.frombuffer(b"".join(raw), np.uint8).reshape(4, size, size, 3)


@pytest.mark.parametrize("name", ALL)
def test_exact_matches_timm_on_the_published_weights(name, shared):
    picture = shared / "reference" / f"picture_{BACKBONES[name].size}.png"

    written = viewcurve.extract(picture, name, out="out", precision="exact")

    (vector,) = trackfile.read(written[name][picture.stem]).vectors
    expected = np.load(shared / "reference" / "vectors.npz")[name]
    assert cosines(vector, expected) > 0.9999
    np.testing.assert_allclose(vector, expected, atol=1e-3)


@pytest.mark.parametrize("name", ALL)
def test_a_backbone_keeps_its_contract(name):
    pictures, network = scenes(BACKBONES[name].size), EXTRACTORS[name]().loaded("float32")

    vectors = network(pictures)

    assert vectors.shape == (4, BACKBONES[name].width)
    assert vectors.dtype == np.float32
    assert cosines(vectors[0], vectors[1]) > cosines(vectors[0], vectors[2]) + 0.1
    np.testing.assert_allclose(network(pictures[2:3])[0], vectors[2], atol=1e-3)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
@pytest.mark.parametrize("name", ALL)
def test_sixteen_bits_agree_with_exact(name, dtype):
    pictures = scenes(BACKBONES[name].size)[1:3]

    fast, exact = (EXTRACTORS[name]().loaded(chosen)(pictures) for chosen in (dtype, "float32"))

    assert cosines(fast, exact).min() > 0.99
    assert not np.array_equal(fast, exact)


@pytest.mark.parametrize(
    ("device", "dtype"),
    [
        (backend.cpu({"avx2", "avx512f", "f16c"}, onednn=True), "float32"),
        (backend.cpu({"avx512_bf16"}, onednn=True), "bfloat16"),
        (backend.cpu({"amx_bf16"}, onednn=True), "bfloat16"),
        (backend.cpu({"avx512_bf16"}, onednn=False), "float32"),
        (backend.gpu("GTX 1080", 6), "float32"),
        (backend.gpu("H100", 9), "float16"),
    ],
)
def test_fast_takes_sixteen_bits_only_where_they_are_quicker(device, dtype):
    assert device.fastest_dtype == dtype


@pytest.mark.parametrize("setting", ["KERAS_BACKEND=jax", "TF_ENABLE_ONEDNN_OPTS=1"])
def test_other_kernels_give_the_same_features_and_say_what_they_run_on(setting):
    clips.from_frames(Path("a.mp4"), scenes(224)[:3], fps=1)
    here = viewcurve.extract("a.mp4", "resnet18", out="here", precision="exact")["resnet18"]["a"]

    arguments = "extract a.mp4 --features resnet18 --precision exact --out there --store other"
    done = subprocess.run(
        [Path(sys.executable).with_name("viewcurve"), *arguments.split()],
        env=os.environ | dict([setting.split("=")]),
        capture_output=True,
        text=True,
        check=True,
    )

    there = Path("there/resnet18/a.parquet")
    np.testing.assert_allclose(*(trackfile.read(p).vectors for p in (here, there)), atol=1e-3)
    assert f"with {'jax' if 'jax' in setting else 'tensorflow'}, in float32" in done.stderr
    assert "WARNING" not in done.stderr


def test_weights_come_from_a_chosen_folder_and_only_if_they_are_the_published_ones(monkeypatch):
    weights = BACKBONES["resnet18"].weights
    published = weights.path().read_bytes()
    monkeypatch.setenv("VIEWCURVE_WEIGHTS", "mine")
    path = Path("mine/timm/resnet18.a1_in1k/model.safetensors")

    with pytest.raises(InputError, match=f"{path} is missing. Save https://huggingface.co/timm/"):
        weights.checked()
    path.parent.mkdir(parents=True)
    path.write_bytes(published[:-4] + bytes([1, 2, 3, 4]))
    with pytest.raises(InputError, match="is damaged, or is not the published file"):
        weights.checked()
    path.write_bytes(published)
    assert weights.checked() == path
