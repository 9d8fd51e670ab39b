"""What the export costs: the trained Keras networks beside the LiteRT files, on the same images."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tensorflow as tf
from tqdm import tqdm

from dermapp import images, metrics, predict, store
from dermapp.classes import CLASSES
from dermapp.images import Floats, Pixels
from dermapp.inputs import Frame
from dermapp.research import recipes, shipping, splits

_OTHERS = 200


def _keras_outputs(network: Any, pixels: Pixels) -> list[Floats]:
    return [output[0].numpy() for output in network(pixels[None].astype(np.float32))]


def melanoma_probabilities(work: Path, seed: int = 0) -> pd.DataFrame:
    """For every validation and held-out melanoma, and a seeded sample of the other images."""
    development = splits.for_training()
    table = development.query("split != 'train'")
    table = pd.concat([table.query("label == 'MEL'"), table.query("label != 'MEL'").sample(_OTHERS, random_state=0)])
    model, trained, rows = store.manifest()["models"]["cnn"], {}, []
    for name in recipes.CLASSIFIERS:
        network = shipping.finished(name, development, work, seed)
        trained[f"{name}.tflite"] = partial(_keras_outputs, tf.function(network))
    for path in tqdm(table["path"], desc="Comparing the export with Keras"):
        frame = Frame(images.load(path).pixels)
        both = [predict.run_networks(frame, model["networks"], load).logits for load in (trained.__getitem__, None)]
        rows.append(predict.calibrated(np.array(both), model)[:, CLASSES.index("MEL")])
    return table[["image", "label"]].join(pd.DataFrame(rows, table.index, ["keras", "litert"]))


if __name__ == "__main__":
    scores = melanoma_probabilities(Path(sys.argv[1]), *map(int, sys.argv[2:]))
    for column in ("keras", "litert"):
        print(f"{column}: AUC {metrics.auc((scores['label'] == 'MEL').to_numpy(), scores[column].to_numpy()):.5f}")
    moved = (scores["keras"] - scores["litert"]).abs().max()
    print(f"Of {len(scores)} melanoma probabilities, none moved by more than {moved:.4f}.")
