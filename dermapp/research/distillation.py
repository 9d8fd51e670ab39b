"""Large networks learn the diagnoses, and then the two served ones learn from them. This needs a GPU."""

from collections.abc import Callable
from typing import Any, NamedTuple

import keras
from keras import layers, ops

from dermapp.research import networks, recipes
from dermapp.research.recipes import Run, cross_entropy


class Teacher(NamedTuple):
    backbone: str
    rate: float
    #: How it turns an image when it teaches, so that the mean answer is also a mean over poses. Its own inverse.
    turn: Callable[[Any], Any]


TEACHERS = {
    "teacher1": Teacher("dinov2_base", 1e-4, lambda x: x),
    "teacher2": Teacher("dinov2_base", 6e-5, lambda x: x[:, ::-1, ::-1]),
    "teacher3": Teacher("convnext", 2e-4, lambda x: ops.swapaxes(x, 1, 2)),
}
_TEMPERATURE = 2.0
#: The transformer ends this share of the way back to its pretrained weights, where it is less often sure and wrong.
_RETREAT = 0.2


class _WithTwins(keras.Model):
    """Trains on batches that end in `Feed.twins`.

    Unless each is held to its original's logits, a network tells a clinic by its files' compression, and guesses the
    diagnosis from the clinic.
    """

    def __init__(self, inputs: Any, outputs: Any, twins: int) -> None:
        super().__init__(inputs, outputs)
        self.twins = twins

    def unsteadiness(self, logits: Any) -> Any:
        return ops.mean(ops.var(logits[: self.twins] - logits[-self.twins :], axis=-1))


class Teaching(_WithTwins):
    def compute_loss(
        self, x: Any = None, y: Any = None, y_pred: Any = None, sample_weight: Any = None, training: bool = True
    ) -> Any:
        logits, _ = y_pred
        return cross_entropy(y[: -self.twins], logits[: -self.twins]) + self.unsteadiness(logits)


class Distilling(_WithTwins):
    """Each student matches the teachers' softened mean answer and their feature maps, and the label a little."""

    def compute_loss(
        self, x: Any = None, y: Any = None, y_pred: Any = None, sample_weight: Any = None, training: bool = True
    ) -> Any:
        teachers, students = y_pred
        taught, originals = ops.mean(ops.stack([logits for logits, _ in teachers]), axis=0), slice(-self.twins)
        return sum(
            divergence(taught, logits[originals])
            + 0.5 * sum(_unlike(true, guess[originals]) for (_, true), guess in zip(teachers, guesses, strict=True))
            + 0.1 * cross_entropy(y[originals], logits[originals])
            + 2 * self.unsteadiness(logits)
            for logits, guesses in students
        )


def divergence(taught: Any, logits: Any) -> Any:
    """How far an answer is from a teacher's, once both are softened."""
    soft = ops.softmax(taught / _TEMPERATURE)
    return _TEMPERATURE**2 * (cross_entropy(soft, logits / _TEMPERATURE) - cross_entropy(soft, taught / _TEMPERATURE))


def _unlike(true: Any, guess: Any) -> Any:
    """The mean cosine distance of two feature maps' cells, leaving out what all the true ones share."""
    true = ops.image.resize(true, guess.shape[1:3], antialias=True)
    return 1 + ops.mean(keras.losses.cosine_similarity(true - ops.mean(true, (0, 1, 2)), ops.cast(guess, "float32")))


class OnPart(layers.Layer):
    """A classifier's logits and feature map for a part of a batch, in inference mode. `turn` is as a `Teacher`'s."""

    def __init__(
        self, network: keras.Model, part: slice, trainable: bool, turn: Callable[[Any], Any] = lambda x: x
    ) -> None:
        super().__init__(dtype="float32")
        self.network, self.part, self.trainable, self.turn = network, part, trainable, turn

    def call(self, pixels: Any) -> list[Any]:
        logits, features = self.network(self.turn(pixels[self.part]), training=False)
        return [ops.cast(output, "float32") for output in (logits, self.turn(features))]


def _consulted(name: str, run: Run) -> OnPart:
    """A finished teacher, which reads a batch without its twins."""
    network = networks.classifier(TEACHERS[name].backbone)
    networks.load_variables(network.weights, run.work / f"{name}.safetensors")
    return OnPart(network, slice(-_twins(run)), False, TEACHERS[name].turn)


def _twins(run: Run) -> int:
    return max(1, run.batch_size // 6)


def teach(name: str, run: Run) -> None:
    teacher = TEACHERS[name]
    network = networks.classifier(teacher.backbone)
    model = Teaching(network.input, network.outputs, _twins(run))
    rates = {} if teacher.backbone == "convnext" else recipes.transformer_rates(network, teacher.rate)
    rates |= {id(v): 5e-4 for v in network.get_layer("head").weights}
    feed = run.feed(recipes.harder_nevi(run.train), mixup=0.25, twins=model.twins)
    run.fit({name: network}, model, [rates.get(id(v), teacher.rate) for v in model.trainable_variables], feed)


def retreat_from(backbone: keras.Model) -> Callable[[], None]:
    """A function that blends the weights which `backbone` has now into those that it has by then."""
    pretrained = backbone.get_weights()

    def retreat() -> None:
        pairs = zip(backbone.get_weights(), pretrained, strict=True)
        backbone.set_weights([(1 - _RETREAT) * learnt + _RETREAT * first for learnt, first in pairs])

    return retreat


def distil(run: Run) -> None:
    teachers = recipes.records(run.work, TEACHERS)
    students = {name: networks.classifier(name) for name in recipes.CLASSIFIERS}
    pixels = keras.Input(students["dinov2"].input_shape[1:])
    taught = [_consulted(name, run)(pixels) for name in TEACHERS]
    learnt = [
        [logits, [layers.Dense(true.shape[-1])(features) for _, true in taught]]
        for logits, features in (student(pixels) for student in students.values())
    ]
    model = Distilling(pixels, [taught, learnt], _twins(run))
    rates = recipes.transformer_rates(students["dinov2"], 2.5e-4)
    feed = run.feed(recipes.harder_nevi(run.train), mixup=0.4, twins=model.twins)
    every_rate = [rates.get(id(v), 1.2e-3) for v in model.trainable_variables]
    run.fit(
        students, model, every_rate, feed, retreat_from(networks.transformer(students["dinov2"])), teachers=teachers
    )
