"""ConvNeXt-Tiny with timm's ImageNet-22k weights, for which keras-hub has no converter."""

import keras
import safetensors.numpy
from huggingface_hub import hf_hub_download

_REPOSITORY = "timm/convnext_tiny.fb_in22k"
_DEPTHS = (3, 3, 9, 3)


def _names() -> list[str]:
    """timm's arrays, in the order of Keras's variables."""
    parts = ["stem.0", "stem.1"]
    for stage, depth in enumerate(_DEPTHS):
        if stage:
            parts += [f"stages.{stage}.downsample.0", f"stages.{stage}.downsample.1"]
        for block in range(depth):
            parts += [f"stages.{stage}.blocks.{block}.{p}" for p in ("conv_dw", "norm", "mlp.fc1", "mlp.fc2", "gamma")]
    suffixes = (".weight", ".bias")
    return [part + end for part in (*parts, "head.norm") for end in (("",) if part.endswith("gamma") else suffixes)]


def backbone() -> keras.Model:
    model = keras.applications.ConvNeXtTiny(include_top=False, include_preprocessing=False, weights=None)
    stored = safetensors.numpy.load_file(hf_hub_download(_REPOSITORY, "model.safetensors"))
    arrays = (stored[name] for name in _names())
    model.set_weights([array.transpose(2, 3, 1, 0) if array.ndim == 4 else array.T for array in arrays])
    return model
