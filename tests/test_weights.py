"""Each kind of source and file, through a server and files of the test's own."""

import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from benchmarks import standins
from tests.rows import lossless, track
from viewcurve import backend, files, machine
from viewcurve.errors import InputError
from viewcurve.features import registry
from viewcurve.features.backbones import BACKBONES
from viewcurve.features.networks import checkpoints
from viewcurve.features.weights import Archive, Hub, Local, Weights


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(machine, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setenv("TFHUB_CACHE_DIR", str(tmp_path / "hub"))


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The address of the folder `site`."""
    monkeypatch.delenv("VIEWCURVE_WEIGHTS", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "site").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def red():
    return lossless("red.mkv", np.full((2, 16, 16, 3), (255, 51, 0)))


def corner_colour(folder, size=8):
    return standins.saved_model(lambda x: x[:, 0, 0], size, Path(folder))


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


@pytest.mark.parametrize(
    ("name", "where"),
    [
        ("inception_v1", "Unpack https://tfhub.dev/google/imagenet/inception_v1/feature_vector/5"),
        ("inception_v3", "Save https://storage.googleapis.com/tensorflow/keras-applications/"),
        ("fbresnet152", "as FOLDER/fbresnet152-2e20f6b4.pth"),
        ("resnet152_3d", "Download resnet-152-kinetics.pth from https://drive.google.com/"),
        ("nsynth", "wavenet-ckpt.tar to make FOLDER/wavenet-ckpt"),
        ("text_cnn", "Write `pretrain: {text_cnn: {}}` in params.yaml"),
    ],
)
def test_missing_weights_are_an_error_that_says_where_to_get_them(name, where, red, monkeypatch):
    monkeypatch.setenv("VIEWCURVE_WEIGHTS", "empty")  # so nothing is downloaded

    with pytest.raises(InputError, match="missing") as raised:
        track(red, name)

    assert where in str(raised.value)


@pytest.mark.parametrize(("kind", "digits"), [("md5", 32), ("sha256", 8), ("sha256", 64)])
def test_a_file_is_downloaded_once_and_checked(served, kind, digits):
    Path("site/w").write_bytes(b"weights")
    checksum = hashlib.new(kind, b"weights").hexdigest()[:digits]
    weights = Weights("a/w.h5", f"{served}/w", checksum=checksum)

    assert weights.checked().read_bytes() == b"weights"
    Path("site/w").write_bytes(b"altered")
    assert weights.sha256() == hashlib.sha256(b"weights").hexdigest()
    weights.path().unlink()
    with pytest.raises(InputError, match="is not the published file"):
        weights.checked()


@pytest.mark.parametrize("kind", [Weights, Archive, Hub])
def test_a_failed_download_leaves_nothing_and_says_how_to_do_without(served, kind):
    with pytest.raises(InputError, match=r"w cannot be downloaded .*404.* set VIEWCURVE_WEIGHTS"):
        kind("w", f"{served}/absent").path()

    assert not list(Path("cache/weights").iterdir())


def test_an_archive_is_unpacked_within_its_own_folder(served):
    Path("x").write_text("x")
    with tarfile.open("site/a.tar", "w") as archive:
        archive.add("x", "wavenet-ckpt/model.index")
        archive.add("x", "../../outside")

    folder = Archive("w", f"{served}/a.tar").path()

    assert sorted(path.name for path in folder.iterdir()) == ["model.index", "outside"]
    assert [path.name for path in folder.parent.iterdir()] == ["w"]


def test_unpublished_weights_are_hashed_again_only_when_they_change(monkeypatch):
    Path("w").mkdir()
    Path("w/a").write_text("one")
    first = Local("w").sha256()
    Path("w/.DS_Store").write_text("no part of them")

    with monkeypatch.context() as patched:
        patched.setattr(files, "digest_file", None)
        assert Local("w").sha256() == first
    Path("w/a").write_text("other")
    assert Local("w").sha256() != first


def test_a_recipe_holds_the_weights_digest_and_neither_their_path_nor_the_features_name():
    for name, text in {"a": "same", "b": "same", "c": "other"}.items():
        Path(name).write_text(text)

    a, b, c = (
        registry.named(name, {"extractor": "resnet50", "weights": name}, "fast", "").recipe
        for name in "abc"
    )

    assert a == b != c
    assert a["weights_sha256"] == hashlib.sha256(b"same").hexdigest()


@pytest.mark.parametrize(
    ("name", "file"), [("inception_v3", "a.weights.h5"), ("nsynth", "a/b.index")]
)
def test_a_recipe_finds_its_own_weights_in_a_runs_folder(name, file):
    files.write_text(Path(file), "weights")
    feature = registry.named(name, {"weights": file.partition("/")[0]}, "fast", "")
    recipe = feature.recipe
    for place, source in feature.files.items():
        os.renames(source, Path("run/members/first", place))

    found = registry.from_recipe(name, recipe, "run")

    assert found.recipe == recipe
    (path,) = found.files.values()
    assert path.as_posix().endswith(file.removeprefix("a"))
    path.write_text("altered")
    with pytest.raises(InputError, match="or other weights"):
        registry.from_recipe(name, recipe, "run")


@pytest.mark.parametrize(
    ("name", "file", "reason"),
    [
        ("vgg16", "small.safetensors", "it has no 'pre_logits.fc1.weight'"),
        ("resnet18", "small.safetensors", "it gives 2048 numbers, not 512"),
        ("resnet18", "red.mkv", "header"),
        ("nsynth", "red.mkv", "not a folder with one .index file"),
        ("text_cnn", "small.safetensors", "it has no 'vocabulary'"),
    ],
)
def test_the_wrong_file_is_refused(red, name, file, reason):
    save_file(standins.resnet("resnet152", depths=(1, 1, 1, 1)), "small.safetensors")

    with pytest.raises(InputError, match=f"{file} does not hold weights for {name}: .*{reason}"):
        track(red, name, weights=file)


def test_a_pytorch_file_is_converted_once_and_may_hold_no_code(monkeypatch):
    torch = pytest.importorskip("torch")
    state = {"module.fc.weight": torch.arange(6.0).reshape(2, 3).T}
    saved = {"arch": "resnet-152", "state_dict": state}
    torch.save(saved, "old.pth", _use_new_zipfile_serialization=False)
    torch.save({"fc.weight": Weights("", "")}, "code.pth")

    with pytest.raises(InputError, match="holds code as well as weights"):
        checkpoints.read(Path("code.pth"))
    for _ in range(2):
        assert checkpoints.read(Path("old.pth"))["fc.weight"].tolist() == [[0, 3], [1, 4], [2, 5]]
        monkeypatch.setitem(sys.modules, "torch", None)


def test_a_pytorch_file_without_pytorch_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    Path("a.pth").touch()

    with pytest.raises(InputError, match="Install viewcurve's torch extra"):
        checkpoints.read(Path("a.pth"))


def test_a_hub_handle_is_downloaded_and_given_rgb_from_0_to_1(served, red):
    shutil.make_archive("site/colour", "gztar", corner_colour("model"))
    settings = {"weights": f"{served}/colour.tar.gz", "size": 8}

    rows = track(red, "hub", dimensions=3, **settings).vectors

    np.testing.assert_allclose(rows, [[1, 0.2, 0]] * 2, atol=1e-6)
    with pytest.raises(InputError, match="Set `dimensions` to 3"):
        track(red, "hub", dimensions=4, **settings)
    with pytest.raises(InputError, match=r"does not take floats of shape \(1, 9, 9, 3\)"):
        track(red, "hub", dimensions=3, **settings | {"size": 9})


def test_inception_v1_takes_its_logits_from_hubs_classifier(red, monkeypatch):
    folder = Path("mine/tfhub.dev/google/imagenet/inception_v1/classification/5")
    standins.saved_model(lambda x: x[:, 0, 0, 1:2] * np.arange(1001.0, dtype="f"), 224, folder)
    monkeypatch.setenv("VIEWCURVE_WEIGHTS", "mine")

    rows = track(red, "inception_v1", output="logits").vectors

    np.testing.assert_allclose(rows[0], 0.2 * np.arange(1001), rtol=1e-5)


def test_a_keras_export_is_a_backbone_and_its_stored_tracks_need_no_tensorflow(red):
    keras = backend.keras
    pictures = keras.Input((8, 8, 3))
    model = keras.Model(pictures, keras.layers.GlobalMaxPooling2D()(pictures))
    model.export("model", verbose=False)
    rows = track(red, "hub", weights="model", size=8, dimensions=3).vectors

    features = "mine: {extractor: hub, weights: model, size: 8, dimensions: 3}, hsv"
    done = subprocess.run(
        [
            Path(sys.executable).with_name("viewcurve"),
            "extract",
            red,
            "--out=o",
            f"--features={features}",
        ],
        env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1", "XDG_CACHE_HOME": str(Path.cwd())},
        capture_output=True,
        text=True,
        check=True,
    )

    np.testing.assert_allclose(rows, [[1, 0.2, 0]] * 2, atol=1e-6)
    assert Path("o/mine/red.parquet").exists()
    assert "pydantic" in done.stderr
    assert "tensorflow" not in done.stderr


def test_a_run_cannot_bring_or_name_a_saved_model(monkeypatch):
    settings = {"weights": str(corner_colour("model")), "size": 8, "dimensions": 3}
    feature = registry.named("hub", settings, "fast", "")
    recipe, sha256 = feature.recipe, feature.recipe["weights_sha256"]
    assert not feature.files
    assert registry.from_recipe("hub", recipe, "run").recipe == recipe

    shutil.rmtree("cache/saved_models")  # as on another machine
    shutil.copytree("model", f"run/weights/{sha256}")
    for given in (recipe, recipe | {"settings": recipe["settings"] | settings}):
        with pytest.raises(InputError, match=f"If you trust it, copy it to FOLDER/{sha256}"):
            registry.from_recipe("hub", given, "run")
    monkeypatch.setenv("VIEWCURVE_WEIGHTS", "run/weights")
    assert registry.from_recipe("hub", recipe, "run").recipe == recipe
