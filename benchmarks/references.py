"""Our networks against the authors' own, or timm's and transformers', on the same weights.

Needs torch, timm, transformers and pretrainedmodels, none of which viewcurve itself needs.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks import standins
from benchmarks.standins import CAPTIONS
from viewcurve.features.backbones import BACKBONES
from viewcurve.features.registry import EXTRACTORS
from viewcurve.media.streams import Timed

Pair = tuple[Any, Any]  # our rows, and theirs


def ours(name: str, values: Any, **settings: str) -> Any:
    extractor = EXTRACTORS[name](**settings)
    made = extractor.inputs(Timed(n, n + 1, value) for n, value in enumerate(values))
    network = extractor.network("exact")
    assert network
    return network(np.stack([item.value for item in made]))


def backbone(name: str, folder: Path) -> Pair:
    """Through a .pth file, with stand-in weights."""
    import timm

    row = BACKBONES[name]
    if name == "fbresnet152":
        from pretrainedmodels import fbresnet152

        model = fbresnet152(pretrained=None)
    else:
        model = timm.create_model(name.removesuffix("_3d"), num_classes=row.classes)
    if row.clip > 1:
        _inflate(model)
    arrays = standins.vgg19() if name == "vgg19" else standins.resnet(name)
    model.eval().load_state_dict({key: torch.tensor(array) for key, array in arrays.items()})
    state = {f"module.{key}": value for key, value in model.state_dict().items()}
    torch.save({"arch": name, "state_dict": state}, path := folder / f"{name}.pth")

    frames = standins.frames(name)
    x = torch.tensor((frames / 255 - row.mean) / row.std).float().movedim(-1, 1)
    logits = model(x.movedim(0, 1)[None] if row.clip > 1 else x)
    return ours(name, frames, weights=str(path), output="logits"), logits


def _inflate(model: Any) -> None:
    """Give timm's ResNet a time axis, as Hara et al. did torchvision's."""
    nn = torch.nn
    for name, old in list(model.named_modules()):
        if isinstance(old, nn.Conv2d):
            stride = (1, 2, 2) if name == "conv1" else old.stride[0]
            shape = old.in_channels, old.out_channels, old.kernel_size[0]
            model.set_submodule(name, nn.Conv3d(*shape, stride, old.padding[0], bias=False))
        elif isinstance(old, nn.BatchNorm2d):
            model.set_submodule(name, nn.BatchNorm3d(old.num_features))
    model.maxpool = nn.MaxPool3d(3, 2, 1)
    model.global_pool = nn.Sequential(nn.AdaptiveAvgPool3d(1), nn.Flatten())


def whisper_tiny() -> Pair:
    from transformers import WhisperFeatureExtractor, WhisperModel

    samples = standins.sweep(7)
    prepare = WhisperFeatureExtractor.from_pretrained("openai/whisper-tiny")
    spectrogram = prepare(samples / 2**15, sampling_rate=16_000, return_tensors="pt")
    encoder = WhisperModel.from_pretrained("openai/whisper-tiny").encoder
    steps = encoder(spectrogram.input_features).last_hidden_state
    seconds = samples.repeat(2).reshape(7, -1, 2)
    return ours("whisper_tiny", seconds)[0], steps.reshape(30, 50, -1).mean(1)


def minilm() -> Pair:
    from transformers import AutoModel, AutoTokenizer

    name = "sentence-transformers/all-MiniLM-L6-v2"
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    each = (tokenizer(c, truncation=True, max_length=256, return_tensors="pt") for c in CAPTIONS)
    means = torch.cat([model(**tokens).last_hidden_state.mean(1) for tokens in each])
    return ours("minilm", CAPTIONS), torch.nn.functional.normalize(means)


def main() -> None:
    others = {"whisper_tiny": whisper_tiny, "minilm": minilm}
    every = ["vgg19", "resnet152", "fbresnet152", "resnet152_3d", *others]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=every)
    for name in parser.parse_args().names:
        with torch.no_grad(), tempfile.TemporaryDirectory() as folder:
            mine, theirs = others[name]() if name in others else backbone(name, Path(folder))
        cosine = torch.cosine_similarity(torch.tensor(mine).double(), theirs.double()).min()
        error = np.abs(mine - theirs.numpy()).max() / theirs.abs().max()
        print(f"{name}: worst cosine {cosine:.7f}, worst error {error:.0e} of the largest value")


if __name__ == "__main__":
    main()
