"""Texture injection: melanoma against nevus, from a five-block CNN with LBP and GLCM joined to its flattened layer."""

from functools import cache, partial

import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier

from dermapp import datasets
from dermapp.inputs import SIDE, square
from dermapp.papers import descriptors
from dermapp.pipelines import TEXTURE_INJECTION
from dermapp.preprocess import Pipeline
from dermapp.research import splits
from dermapp.research.papers import learners, neural, sampling
from dermapp.research.papers.cache import each
from dermapp.research.papers.experiment import Budget, Experiment, Fold, Source, Split

CLASSES = ("NV", "MEL")
_NEVI_A_MELANOMA = 19_580 / 5_635
#: For each class balance: nevi to one melanoma, copies of each melanoma, and its description.
_BALANCES = {
    "even": (1.0, 1, "nevi cut to the number of melanomas"),
    "natural": (_NEVI_A_MELANOMA, 1, "3.5 nevi to a melanoma, as in the paper's whole set"),
    "tripled": (_NEVI_A_MELANOMA, 3, "3.5 nevi to a melanoma, then the melanomas tripled by augmentation"),
}
_TEXTURES = {"glcm": ("glcm",), "lbp": ("lbp",), "both": ("glcm", "lbp")}
#: The network whose activations each row reads, the channels that it keeps, and what stands in.
_FROZEN = {
    "mobilenet": ("mobilenet", None, "MobileNetV3-Large stands in for MobileNet, whose weights were not available."),
    "resnet50": ("resnet50", None, None),
    "densenet121": ("densenet121", None, None),
    "densenet201": ("densenet201", None, None),
    "densenet169": (
        "densenet201",
        1408,
        "DenseNet201 cut to 169 layers stands in for DenseNet169, whose weights were not available.",
    ),
    "vgg16": ("vgg16", None, None),
}

_DATA = (
    "The paper's 5,635 melanomas count HAM10000 twice, since ISIC 2019 contains it. Ours count each image once.",
    "Images are 224 × 224 before any step, and the validation tenth is split by lesion.",
)
_TEXTURE = (
    "LBP has 24 points at radius 3. GLCM is the product's: 32 grey levels, symmetric and normalised.",
    "Texture values are standardised on the training images; the paper does not say that it scales them.",
)
_STEPS = (
    "The steps are the product's: equalisation of lightness, Shades of Gray, and σ in pixels of the 224 × 224 image."
)


def _dermis() -> pd.DataFrame:
    """A user's own copy: `dermis/melanoma/` and `dermis/benign/` under `DERMAPP_DATA`."""
    rows = [
        {"image": f"dermis/{folder}/{path.name}", "path": str(path), "label": label, "copy": 0}
        for folder, label in (("melanoma", "MEL"), ("benign", "NV"))
        for path in sorted((datasets.root() / "dermis" / folder).glob("[!.]*"))
        if path.suffix.lower() in (".jpg", ".jpeg", ".png", ".bmp")
    ]
    return pd.DataFrame([row | {"lesion": row["image"]} for row in rows])


def _folds(balance: str, seed: int, outside: bool) -> list[Fold]:
    ratio, copies, _ = _BALANCES[balance]
    table = sampling.melanoma_or_nevus("development")
    parts = []
    for validating in (False, True):
        part = table[table["lesion"].map(lambda lesion: splits.fold(lesion, 10) == 0) == validating]
        melanomas, nevi = part[part["label"] == "MEL"], part[part["label"] == "NV"]
        nevi = sampling.take(nevi, round(ratio * len(melanomas)), seed)
        parts.append(pd.concat([sampling.grown(melanomas, copies * len(melanomas), seed), nevi]))
    tests = {"isic2018": sampling.melanoma_or_nevus("isic2018_test")}
    if outside:
        tests["isic2016"] = sampling.dataset("isic2016_test")
        if not (dermis := _dermis()).empty:
            tests["dermis"] = dermis
    return [Fold(parts[0], parts[1], tests)]


def experiments(budget: Budget) -> list[Experiment]:
    @cache
    def split(balance: str = "even", outside: bool = False) -> Split:
        data = f"HAM10000 and ISIC 2019, {_BALANCES[balance][2]}"
        method = "a separate test set; a tenth of the training lesions validate"
        return Split(data, method, CLASSES, partial(_folds, balance, budget.seed, outside))

    @cache
    def source(variant: str = "untouched") -> Source:
        pipeline = TEXTURE_INJECTION.get(variant, Pipeline())
        blocks = {"pixels": each(partial(descriptors.shrunk, side=budget.side)), "lbp": each(descriptors.lbp)}
        return Source(f"texture-{variant}", lambda rgb, _: pipeline(square(rgb)), blocks)

    untouched = source()
    untouched = Source(untouched.name, untouched.prepare, {**untouched.blocks, "glcm": each(descriptors.glcm)})
    epoch = f"{budget.epoch_images:,} images" if budget.epoch_images else "the training set"
    cnn_budget = (
        f"{budget.side} px, {budget.width} first filters, {budget.epochs} epochs of {epoch}, batches of {budget.batch}"
    )
    smaller = ("The paper trains at 224 px with 32 first filters, for 100 epochs in batches of 128.",)
    cnn_departures = (
        *_DATA,
        *(smaller if budget.side < SIDE else ()),
        "The epoch with the lowest validation loss is kept; the paper does not say which it keeps.",
    )

    def cnn(
        name: str, texture: dict[str, int | None], data: Split, images: Source = untouched, seed: int = 0
    ) -> Experiment:
        model = " + ".join(
            ["Five-block CNN", *(f"{k.upper()}{f' (PCA to {n})' * bool(n)}" for k, n in texture.items())]
        )
        notes = cnn_departures + _TEXTURE * bool(texture) + (_STEPS,) * (images is not untouched)
        inputs, learner = {"pixels": None} | texture, neural.five_blocks(budget)
        return Experiment(name, data, images, inputs, learner, model, cnn_budget, notes, budget.seed + seed)

    rows = []
    for name, blocks in _TEXTURES.items():
        both = name == "both"
        svm = (learners.linear_svm(100), "Linear SVM, C = 100, squared hinge loss")
        classifiers = {
            "svm": svm if both else (learners.rbf_svm(1000, 0.001), "RBF SVM, C = 1000, γ = 0.001"),
            "knn": (learners.estimator(KNeighborsClassifier(9 + both)), f"{9 + both} nearest neighbours"),
            "lda": (learners.estimator(LinearDiscriminantAnalysis()), "Linear discriminant analysis"),
        }
        rows += [
            Experiment(
                f"{kind}-{name}",
                split(),
                untouched,
                dict.fromkeys(blocks),
                learner,
                model,
                "the paper's settings, with no search",
                _DATA + _TEXTURE,
                budget.seed,
            )
            for kind, (learner, model) in classifiers.items()
        ]
    rows += [cnn("cnn", {}, split()), cnn("cnn-lbp", {"lbp": None}, split(outside=True))]
    rows += [cnn(f"cnn-{name}", dict.fromkeys(_TEXTURES[name]), split()) for name in ("glcm", "both")]
    rows += [cnn("cnn-pca-third", {"lbp": 9}, split()), cnn("cnn-pca-half", {"lbp": 13}, split())]
    rows += [cnn(f"cnn-{variant}", {"lbp": None}, split(), source(variant)) for variant in TEXTURE_INJECTION]
    rows += [cnn(f"cnn-{balance}", {"lbp": None}, split(balance)) for balance in ("natural", "tripled")]
    for name, (network, channels, stand_in) in _FROZEN.items():
        activations = Source(
            f"frozen-{network}", lambda rgb, _: square(rgb), {network: neural.frozen(network, budget.side)}
        )
        notes = ("The output layer reads the pooled feature map, where the paper's reads it flattened.", stand_in)
        rows.append(
            Experiment(
                f"frozen-{name}",
                split(),
                activations,
                {network: None},
                learners.on_first(channels, learners.softmax_head),
                f"Frozen {network} with a new output layer",
                f"{budget.side} px; the paper uses 224",
                _DATA + tuple(filter(None, notes)),
                budget.seed,
            )
        )
    return [*rows, *(cnn(f"cnn-lbp-seed{seed}", {"lbp": None}, split(), seed=seed) for seed in (1, 2))]
