"""The `export` stage: from the trained networks to the files that ship."""

import hashlib
from pathlib import Path

import keras
import pandas as pd

from dermapp import store
from dermapp.files import write_whole
from dermapp.research import export, int8, manifest, networks, probes, recipes, splits, views
from dermapp.research.network_stages import SERVED


def finished(name: str, table: pd.DataFrame, work: Path, seed: int) -> keras.Model:
    """A trained network as it is served. The transformer loses its last blocks, and gets its probes."""
    weights = work / f"{name}.safetensors"
    network = networks.outliner() if name == "outline" else networks.classifier(name)
    networks.load_variables(network.weights, weights)
    if name != "dinov2":
        return network if name == "outline" else networks.served(network)
    blocks = networks.after_blocks(network, probes.DEPTHS)
    file = work / f"blocks-{hashlib.sha256(weights.read_bytes()).hexdigest()[:12]}.tflite"
    if not file.exists():
        write_whole(file, export.to_litert(blocks))
    probed = networks.with_head(blocks.input, blocks.output, name)
    jobs = views.plan(table, seed).query("kind == 'plain'")
    probed.get_layer("head").set_weights(probes.head(jobs, file, seed))
    return networks.served(probed, len(probes.DEPTHS), probes.usual(jobs, file))


def export_networks(table: pd.DataFrame, work: Path, seed: int) -> None:
    """Convert the trained networks to LiteRT, and record how they were trained. Without masks, the outline stays."""
    names = recipes.CLASSIFIERS if splits.masked(table).empty else SERVED
    training = {name: store.manifest()["training"][name] for name in SERVED if name not in names}
    training |= recipes.records(work, names)
    files = {f"{name}.tflite": export.to_litert(finished(name, table, work, seed)) for name in names}
    files["dinov2.tflite"] = int8.with_int8_blocks(files["dinov2.tflite"])
    images = {split: int(count) for split, count in table["split"].value_counts().items()}
    manifest.record(files, outline={"file": "outline.tflite"}, training=training | {"images": images})
