import gc
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import viewcurve
from benchmarks import standins
from tests import clips
from tests.rows import cosines, lossless, spans, track
from viewcurve import hardware, machine
from viewcurve.features import pretrained
from viewcurve.features.backbones import BACKBONES
from viewcurve.features.registry import EXTRACTORS
from viewcurve.media.streams import Timed
from viewcurve.store import trackfile


def marked(names):
    """The large networks cost a download of 900 MB, or seconds to make."""
    return [pytest.param(n, marks=[] if n == "resnet18" else [pytest.mark.slow]) for n in names]


PUBLISHED = marked(name for name in BACKBONES if name not in standins.NAMES)


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    """A backbone's `weights` setting: a stand-in, unless the published ones are easily had."""
    folder = tmp_path_factory.mktemp("standins")
    yield cache(lambda n: str(standins.write(n, folder)) if n in standins.NAMES else None)
    shutil.rmtree(folder)


@pytest.fixture(autouse=True)
def one_network_at_a_time(tmp_path_factory, monkeypatch):
    """Together they would hold 16 GB. Their conversions are kept from test to test."""
    monkeypatch.setattr(machine, "cache_folder", lambda: tmp_path_factory.getbasetemp() / "kept")
    yield
    pretrained._loaded.cache_clear()
    gc.collect()


def scenes(size):
    """Two pictures of a fractal, then two of a test card."""
    sources = (f"-f lavfi -i {name} -r 1 -frames 2" for name in ("mandelbrot", "testsrc2"))
    raw = (
        clips.ffmpeg(*f"{s} -s {size}x{size} -pix_fmt rgb24 -f rawvideo -".split()) for s in sources
    )
    return np.frombuffer(b"".join(raw), np.uint8).reshape(4, size, size, 3)


@pytest.mark.parametrize("name", marked(BACKBONES))
def test_a_backbone_keeps_its_contract(name, weights):
    row = BACKBONES[name]
    frames = scenes(128)[:3].repeat(row.clip, axis=0)

    whole, last = (
        track(lossless(file, part, fps=row.clip), name, weights=weights(name))
        for file, part in {"whole.mkv": frames, "last.mkv": frames[-row.clip :]}.items()
    )

    assert whole.vectors.shape == (3, row.width)
    assert spans(whole) == [[0, 1], [1, 2], [2, 3]]
    fractal, alike, card = whole.vectors
    assert np.linalg.norm(fractal - card) > 1.5 * np.linalg.norm(fractal - alike) > 0
    np.testing.assert_allclose(last.vectors[0], card, atol=1e-4 * card.max())


@pytest.mark.parametrize("name", PUBLISHED)
def test_exact_matches_the_reference_on_the_published_weights(name, shared):
    picture = shared / "reference" / f"picture_{BACKBONES[name].size}.png"
    expected = np.load(shared / "reference" / "vectors.npz")
    outputs = {name: "features"}
    if BACKBONES[name].classes:
        outputs[f"{name}_logits"] = "logits"

    for key, output in outputs.items():
        (vector,) = track(picture, name, output=output).vectors

        assert cosines(vector, expected[key]) > 0.9999
        np.testing.assert_allclose(vector, expected[key], atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "first_logits"),  # from the PyTorch networks of benchmarks/references.py
    [
        ("vgg19", [0.6768, -2.0751, 0.6629, -1.1745]),
        ("resnet152", [-0.4636, -0.7419, -1.4268, 0.7277]),
        ("fbresnet152", [1.9698, -0.3508, -0.7593, -0.9617]),
        ("resnet152_3d", [-74.4322, 74.4738, 43.4441, -6.2685]),
    ],
)
def test_exact_matches_pytorch_on_stand_in_weights(name, first_logits, weights):
    video = lossless("a.mkv", standins.frames(name), fps=16)

    (logits,) = track(video, name, weights=weights(name), output="logits").vectors

    assert logits.shape == (BACKBONES[name].classes,)
    np.testing.assert_allclose(logits[:4], first_logits, atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "output"), [("inception_v3", "logits"), ("nasnet_large", "features")]
)
def test_exact_matches_the_keras_2_that_wrote_the_file(name, output, weights):
    frames, model = standins.frames(name), standins.application(BACKBONES[name].network)
    layer = model.output if output == "logits" else model.layers[-1].input

    found = track(lossless("a.mkv", frames), name, weights=weights(name), output=output).vectors

    expected = type(model)(model.input, layer)(frames / 127.5 - 1).numpy()
    np.testing.assert_allclose(found, expected, atol=1e-4 * expected.max())


@pytest.mark.parametrize("name", PUBLISHED)
def test_fast_agrees_with_exact(name):
    pictures = scenes(BACKBONES[name].size)[1:3]

    fast, exact = (EXTRACTORS[name]().network(precision) for precision in ("fast", "exact"))

    assert cosines(fast(pictures), exact(pictures)).min() > 0.99
    assert np.array_equal(fast(pictures), exact(pictures)) == (fast.dtype == "float32")


@pytest.mark.parametrize("name", marked(["resnet18", "inception_v4", "dinov2_small"]))
def test_a_gpus_float16_agrees_with_exact(name, monkeypatch):
    pictures = scenes(BACKBONES[name].size)[1:3]
    exact = EXTRACTORS[name]().network("exact")(pictures)
    monkeypatch.setenv("VIEWCURVE_RUNTIME", "keras")

    fast = EXTRACTORS[name]().loaded("float16")(pictures)

    assert cosines(fast, exact).min() > 0.99
    assert not np.array_equal(fast, exact)


def test_the_middle_frame_alone_stands_for_the_whole_video():
    video = lossless("a.mkv", scenes(64)[[0, 1, 2, 3, 0]], fps=1)

    middle, each = (track(video, "resnet18", frames=frames) for frames in ("middle", "seconds"))

    assert spans(middle) == [[0, 5]]
    np.testing.assert_allclose(middle.vectors[0], each.vectors[2], atol=1e-4)


def test_clips_are_consecutive_frames_and_the_last_is_filled_by_playing_it_again():
    frames = (Timed(n / 10, (n + 1) / 10, np.array(n)) for n in range(22))

    first, last = EXTRACTORS["resnet152_3d"]().inputs(frames)

    assert (first.start_s, first.end_s, last.start_s, last.end_s) == (0, 1.6, 1.6, 2.2)
    assert first.value.tolist() == list(range(16))
    assert last.value.tolist() == [*range(16, 22), *range(16, 22), *range(16, 20)]


@pytest.mark.parametrize(
    ("device", "dtype"),
    [
        (hardware.cpu("", {"avx2", "avx512f", "f16c"}), "float32"),
        (hardware.cpu("", {"avx512_bf16"}), "bfloat16"),
        (hardware.cpu("", {"amx_bf16"}), "bfloat16"),
        (hardware.gpu("", "GTX 1080", 6), "float32"),
        (hardware.gpu("", "H100", 9), "float16"),
    ],
)
def test_fast_takes_sixteen_bits_only_where_they_are_quicker(device, dtype):
    assert device.fastest_dtype == dtype


@pytest.mark.parametrize("name", marked(["resnet18", "dinov2_small"]))
@pytest.mark.parametrize("setting", ["KERAS_BACKEND=jax", "VIEWCURVE_RUNTIME=keras"])
def test_other_runtimes_give_the_same_features_and_say_what_they_are(setting, name):
    clips.from_frames(Path("a.mp4"), scenes(224)[:3], fps=1)
    here = viewcurve.extract("a.mp4", name, out="here", precision="exact")[name]["a"]

    arguments = f"extract a.mp4 --features {name} --precision exact --out there --store other"
    done = subprocess.run(
        [Path(sys.executable).with_name("viewcurve"), *arguments.split()],
        env=os.environ | dict([setting.split("=")]),
        capture_output=True,
        text=True,
        check=True,
    )

    there = Path("there", name, "a.parquet")
    np.testing.assert_allclose(*(trackfile.read(p).vectors for p in (here, there)), atol=1e-3)
    assert f"with {'jax' if 'jax' in setting else 'tensorflow'}, in float32" in done.stderr
    assert "WARNING" not in done.stderr
