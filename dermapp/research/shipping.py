"""The `export` stage: from the trained networks to the files that ship."""

import hashlib
import json
from pathlib import Path

import keras
import pandas as pd

from dermapp.errors import DermappError
from dermapp.files import write_whole
from dermapp.research import export, manifest, networks, probes, views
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
    """Convert the trained networks to LiteRT, and record how they were trained."""
    records = {stage: work / f"{stage}.json" for stage in SERVED}
    if unfinished := [stage for stage, record in records.items() if not record.exists()]:
        raise DermappError(f"Train first: dermapp train {' '.join(unfinished)}")
    files = {f"{name}.tflite": export.to_litert(finished(name, table, work, seed)) for name in SERVED}
    training = {stage: json.loads(record.read_text()) for stage, record in records.items()}
    images = {split: int(count) for split, count in table["split"].value_counts().items()}
    manifest.record(files, outline={"file": "outline.tflite"}, training=training | {"images": images})
