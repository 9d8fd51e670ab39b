"""Fused features: two networks' activations and 255 handcrafted values, on HAM10000 and PH2."""

from functools import partial

import pandas as pd

from dermapp import pipelines
from dermapp.classes import CLASSES
from dermapp.inputs import SIDE, square
from dermapp.papers import descriptors
from dermapp.research.papers import learners, neural, sampling
from dermapp.research.papers.cache import each
from dermapp.research.papers.experiment import Budget, Experiment, Fold, Learner, Source, Split

COMPONENTS = 475
_PH2_CLASSES = ("ATYP", "MEL", "NV")
_NETWORKS = {"mobilenet": "MobileNetV3-Large", "resnet50": "ResNet50"}
_STAND_INS = {
    "mobilenet": "MobileNetV3-Large stands in for MobileNet, whose weights were not available.",
    "resnet50": "ResNet50 stands in for ResNet101, whose weights were not available.",
}
#: Each protocol's dataset, the column that stays on one side, how many of the five folds are tested, and a text.
_PROTOCOLS = {
    "ham-paper": ("ham10000", "image", 1, "64% training, 16% validation and 20% test, by image, as in the paper"),
    "ham-honest": ("ham10000", "lesion", 1, "64% training, 16% validation and 20% test, by lesion"),
    "ph2-paper": ("ph2", "image", 1, "64% training, 16% validation and 20% test, as in the paper"),
    "ph2-honest": ("ph2", "lesion", 5, "the paper's shares, cross-validated so that every lesion is tested once"),
}


def _folds(protocol: str, budget: Budget) -> list[Fold]:
    name, unit, count, _ = _PROTOCOLS[protocol]
    table = sampling.ph2_by_diagnosis() if name == "ph2" else sampling.dataset(name)
    outer, folds = sampling.assign_folds(table, 5, budget.seed, unit), []
    for index in range(count):
        rest = table[outer != index]
        validating = sampling.assign_folds(rest, 5, budget.seed, unit) == 0
        classes = [part for _, part in rest[~validating].groupby("label")]
        train = pd.concat([sampling.grown(part, budget.per_class[name], budget.seed) for part in classes])
        checks = [sampling.take(part, budget.validation, budget.seed) for _, part in rest[validating].groupby("label")]
        tests = {name: table[outer == index]}
        if protocol == "ham-honest":
            tests["isic2018"] = sampling.melanoma_or_nevus("isic2018_test")
        folds.append(Fold(train, pd.concat(checks), tests))
    return folds


def experiments(budget: Budget) -> list[Experiment]:
    sides = {"mobilenet": SIDE, "resnet50": budget.resnet_side}
    blocks = {"mobilenet": each(descriptors.mobilenet), "resnet50": neural.frozen("resnet50", budget.resnet_side)}
    source = Source(
        "fused",
        lambda rgb, _: pipelines.PAPERS["fused-features"](square(rgb)),
        blocks | {"handcrafted": each(descriptors.handcrafted)},
    )
    pictures = Source("fused-pixels", source.prepare, {"pixels": each(square)})

    def experiment(protocol: str, kind: str, networks: tuple[str, ...]) -> Experiment:
        name, _, _, method = _PROTOCOLS[protocol]
        data, classes = ("PH2", _PH2_CLASSES) if name == "ph2" else ("HAM10000", CLASSES)
        title = " + ".join(_NETWORKS[network] for network in networks)
        inputs: dict[str, int | None] = dict.fromkeys(networks, COMPONENTS)
        notes = [_STAND_INS[network] for network in networks]
        notes.append("Enhancement and hair removal run at 224 × 224. Only training images are augmented.")
        learner: Learner
        if kind == "alone" and budget.fine_tune:
            inputs, learner, model = {"pixels": None}, neural.fine_tuned(networks[0]), f"{title}, fine-tuned"
        elif kind == "alone":
            inputs, learner, model = {networks[0]: None}, learners.softmax_head, f"{title} with a new output layer"
            notes.append("The network is frozen and only its output layer trains.")
        else:
            notes.append("The features are the frozen ImageNet network's, and PCA is fitted on the training set alone.")
            if kind == "svm":
                learner, model = learners.rbf_svm(10), f"{title}, PCA, SVM"
                notes.append("The paper names no kernel: ours is RBF, with C = 10 and γ = 1 / features.")
            else:
                learner, model = learners.pattern_network(20), f"{title}, PCA, 255 handcrafted values, ANN"
                inputs["handcrafted"] = None
                notes += [
                    "“20 hidden layers” is read as one hidden layer of 20 units, as MATLAB's pattern network has.",
                    "The paper does not say how LBP gives 203 values: ours are uniform patterns of eight planes.",
                    "Handcrafted values describe the whole frame, since the paper has no segmentation step.",
                ]
        count, paper = budget.per_class[name], "1,500" if name == "ph2" else "4,200"
        sizes = ", ".join(f"{_NETWORKS[network]} at {sides[network]} px" for network in networks)
        return Experiment(
            f"{protocol}-{kind}-{networks[0] if len(networks) == 1 else 'both'}",
            Split(data, method, classes, partial(_folds, protocol, budget), honest=protocol != "ham-paper"),
            pictures if "pixels" in inputs else source,
            inputs,
            learner,
            model,
            f"each class cut or augmented to {count:,} training images (the paper: about {paper}); {sizes}",
            tuple(notes),
            budget.seed,
        )

    methods: list[tuple[str, tuple[str, ...]]] = [
        (kind, (network,)) for kind in ("alone", "svm", "ann") for network in _NETWORKS
    ]
    methods.append(("svm", tuple(_NETWORKS)))
    return [experiment(protocol, *method) for protocol in _PROTOCOLS for method in methods]
