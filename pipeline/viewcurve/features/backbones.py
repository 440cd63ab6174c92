"""Every network for pictures, as a row of data. `features.embedding` runs them."""

from dataclasses import dataclass

from viewcurve.features.weights import UNSTATED, ByHand, Hub, HuggingFace, Weights

Colour = tuple[float, float, float]


@dataclass(frozen=True)
class Backbone:
    network: str  # a module of features.networks, or a class of keras.applications
    size: int
    width: int
    classes: int  # 0 if it has no classifier
    gmac: float  # billions of multiply-adds for one input
    mean: Colour  # of RGB from 0 to 1
    std: Colour
    weights: Weights
    clip: int = 1  # consecutive frames in one input


UNIT = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
_CENTRED = (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)
_IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_KINETICS = (114.7748 / 255, 107.7354 / 255, 99.4750 / 255), (1 / 255, 1 / 255, 1 / 255)

_APACHE, _BSD = "Apache-2.0", "BSD-3-Clause"


def _keras(name: str, md5: str) -> Weights:
    url = f"https://storage.googleapis.com/tensorflow/keras-applications/{name}"
    return Weights(f"keras/{name}", url, UNSTATED, md5)


# fmt: off
BACKBONES = {
    "inception_v1": Backbone("saved_model", 224, 1024, 1001, 1.5, *UNIT, Hub.of(
        "https://tfhub.dev/google/imagenet/inception_v1/feature_vector/5")),
    "inception_v2": Backbone("saved_model", 224, 1024, 1001, 2.0, *UNIT, Hub.of(
        "https://tfhub.dev/google/imagenet/inception_v2/feature_vector/5")),
    "inception_v3": Backbone("InceptionV3", 299, 2048, 1000, 5.7, *_CENTRED, _keras(
        "inception_v3/inception_v3_weights_tf_dim_ordering_tf_kernels.h5",
        "9a0d58056eeedaa3f26cb7ebd46da564")),
    "inception_v4": Backbone("inception_v4", 299, 1536, 1000, 12.3, *_CENTRED, HuggingFace.of(
        "timm/inception_v4.tf_in1k", _APACHE,
        "a756a086851c8d5a8de135ec15c76b90ea56cb5aef450e3299107e659e725bb1")),
    "vgg16": Backbone("vgg", 224, 4096, 1000, 15.5, *_IMAGENET, HuggingFace.of(
        "timm/vgg16.tv_in1k", _BSD,
        "57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8")),
    "vgg19": Backbone("vgg", 224, 4096, 1000, 19.6, *_IMAGENET, HuggingFace.of(
        "timm/vgg19.tv_in1k", _BSD)),
    "resnet18": Backbone("resnet", 224, 512, 1000, 1.8, *_IMAGENET, HuggingFace.of(
        "timm/resnet18.a1_in1k", _APACHE,
        "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612")),
    "resnet50": Backbone("resnet", 224, 2048, 1000, 4.1, *_IMAGENET, HuggingFace.of(
        "timm/resnet50.a1_in1k", _APACHE,
        "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb")),
    "resnet152": Backbone("resnet", 224, 2048, 1000, 11.6, *_IMAGENET, HuggingFace.of(
        "timm/resnet152.tv_in1k", _BSD)),
    "fbresnet152": Backbone("resnet", 224, 2048, 1000, 11.6, *_IMAGENET, Weights(
        "fbresnet152-2e20f6b4.pth",
        "http://data.lip6.fr/cadene/pretrainedmodels/fbresnet152-2e20f6b4.pth", _BSD, "2e20f6b4")),
    "nasnet_large": Backbone("NASNetLarge", 331, 4032, 1000, 23.9, *_CENTRED, _keras(
        "nasnet/NASNet-large.h5", "11577c9a518f0070763c2b964a382f17")),
    "dinov2_small": Backbone("dinov2", 224, 768, 0, 6.1, *_IMAGENET, HuggingFace.of(
        "facebook/dinov2-small", _APACHE,
        "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1")),
    "resnet152_3d": Backbone("resnet", 112, 2048, 400, 18.6, *_KINETICS, ByHand(
        "resnet-152-kinetics.pth",
        "https://drive.google.com/drive/folders/1zvl89AgFAApbH0At-gMuZSeQB_LpNP-M", "MIT"),
        clip=16),
}
# fmt: on
