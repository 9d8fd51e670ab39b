"""An endless, seeded stream of augmented batches, made on every core."""

import multiprocessing
import os
from collections import deque
from collections.abc import Generator as Stream
from collections.abc import Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd
from numpy.random import Generator
from tqdm import tqdm

from dermapp import __version__, datasets, images
from dermapp.classes import CLASSES
from dermapp.images import Floats, Pixels
from dermapp.inputs import SIDE, Frame, Pose, network_input, square
from dermapp.research import augment, hair
from dermapp.research.screening import alter
from dermapp.research.traces import TRACES

#: A classifier sees this share of its images only turned or mirrored, with their true shape, size and colour.
_PLAIN_SHARE = 0.4
#: The chance of real hair for a classifier's image, and for a contrasted twin. Untaught, veils speak for a nevus.
_VEILED_SHARE, _VEILED_TWINS = 0.1, 0.25
#: The contrasted twins that get a trace, and no veil or other camera.
_TRACED_TWINS = 0.45
_SQUARE = np.dtype([("pixels", np.uint8, (SIDE, SIDE, 4)), ("aspect", float)])


def squares(table: pd.DataFrame, work: Path) -> Path:
    """Decode every image once into an array file, as the models will be served it.

    `pixels` holds RGB and then the mask, which is empty where there is none. `aspect` is the field of view's.
    """
    listed = pd.util.hash_pandas_object(table[["image", "path", "aspect"]]).to_numpy().sum()
    path = work / f"squares-{listed:x}-{__version__}.npy"
    if not path.exists():
        work.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}.partial")
        array = np.lib.format.open_memmap(partial, "w+", _SQUARE, (len(table),))

        def decode(index: int, image: str, mask: str | None, aspect: float) -> None:
            frame = Frame(images.load(image).pixels)
            field, pixels = frame.field, array["pixels"][index]
            pixels[..., :3] = frame.pose.undo(frame.posed)
            if mask:
                drawn = datasets.read_mask(mask).astype(np.uint8) * 255
                pixels[..., 3] = square(field.cut(cv2.resize(drawn, field.shape[::-1], interpolation=cv2.INTER_AREA)))
            across, down = np.divide(field.size, field.shape[::-1])
            array["aspect"][index] = aspect * across / down

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(tqdm(pool.map(decode, count(), table["path"], table["mask"], table["aspect"]), "Decoding", len(table)))
        partial.replace(path)
    return path


def _lesion_or_skin(rgb: Pixels, mask: Pixels, rng: Generator) -> tuple[Pixels, Pixels]:
    """At times only the skin beside the lesion, and as sharp as a lesion, so that blur is no sign of bare skin."""
    if rng.random() < 0.17 and (skin := augment.bare_skin(rgb, mask, rng)) is not None:
        rgb, mask = alter.spread_out(skin, rng), np.zeros_like(mask)
    if rng.random() < (0.25 if mask.any() else 0.6):
        rgb = alter.roughened(rgb, rng)
    return alter.off_centre(rgb, rng) if rng.random() < (0.1 if mask.any() else 0.3) else rgb, mask


@dataclass(frozen=True)
class Feed:
    """What to draw from. Targets are masks if `outlines`, and class probabilities otherwise."""

    squares: Path
    weights: Floats
    labels: Floats
    batch_size: int
    seed: int
    outlines: bool = False
    mixup: float = 0.0
    twins: int = 0  # so many of a batch's last images are its first ones again, as another program might save them
    donors: Sequence[str] = ()  # images whose hair others get
    contrasted: bool = False  # the first images are clean, and their twins are as a worse camera would show them

    def _veiled(self, rgb: Pixels, rng: Generator, share: float) -> Pixels:
        """With real hair at the chance `share`, and with clutter or a wash at twice that."""
        if (roll := rng.random()) < share and self.donors:
            return hair.transplanted(rgb, rng.choice(self.donors), rng)
        return augment.VEILS[rng.choice(list(augment.VEILS))](rgb, rng) if roll > 1 - 2 * share else rgb

    def _twin(self, rgb: Pixels, rng: Generator) -> Pixels:
        if not self.contrasted:
            return augment.saved_again(rgb, rng)
        if rng.random() < _TRACED_TWINS:
            return augment.resample(TRACES[rng.choice(list(TRACES))](rgb, rng), rng)
        rgb = self._veiled(rgb, rng, _VEILED_TWINS)
        return augment.camera(rgb, rng)[0] if rng.random() < 0.5 else augment.resample(rgb, rng)

    def _example(self, array: Pixels, rng: Generator, index: int) -> tuple[Pixels, Floats]:
        pixels, aspect = array[index]
        rgb, mask = np.ascontiguousarray(pixels[..., :3]), np.ascontiguousarray(pixels[..., 3])
        if self.outlines:
            rgb, mask = _lesion_or_skin(rgb, mask, rng)
        elif not self.contrasted:
            rgb = self._veiled(rgb, rng, _VEILED_SHARE)
        if self.outlines or rng.random() > _PLAIN_SHARE:
            rgb, mask = (augment.reframe if self.contrasted else augment.view)(rgb, mask, aspect, rng)
        else:
            rgb = Pose(*(rng.random(3) < 0.5)).apply(rgb)
        target = (
            cv2.pyrDown(mask)[..., None]
            if self.outlines
            else np.eye(len(CLASSES), dtype=np.float32)[self.labels[index]]
        )
        return rgb, target

    def fill(self, step: int, out: Pixels) -> Floats:
        """Write the images of batch number `step` into `out`, and return their targets."""
        rng = np.random.default_rng([self.seed, step])
        array = np.load(self.squares, mmap_mode="r")
        examples: list[tuple[Pixels, Floats]] = []
        for index in rng.choice(len(self.weights), self.batch_size - self.twins, p=self.weights):
            rgb, target = self._example(array, rng, index)
            if examples and rng.random() < self.mixup:
                share, (other, other_target) = rng.uniform(0, 0.5), examples[-1]
                rgb = cv2.addWeighted(rgb, 1 - share, other, share, 0)
                target = (1 - share) * target + share * other_target
            examples.append((rgb, target))
        examples += [(self._twin(rgb, rng), target) for rgb, target in examples[: self.twins]]
        out[:] = [network_input(rgb) for rgb, _ in examples]
        return np.stack([target for _, target in examples])


_worker: dict[str, Any] = {}


def _slots(feed: Feed, memory: Any) -> Pixels:
    return np.frombuffer(memory, np.uint8).reshape(-1, feed.batch_size, SIDE, SIDE, 3)


def _start(feed: Feed, memory: Any) -> None:
    cv2.setNumThreads(1)
    _worker.update(feed=feed, slots=_slots(feed, memory))


def _fill(step: int) -> Floats:
    targets: Floats = _worker["feed"].fill(step, _worker["slots"][step % len(_worker["slots"])])
    return targets


def stream(feed: Feed, first_step: int) -> Stream[tuple[Pixels, Floats], None, None]:
    """Images come back through shared memory: pickling them would starve a GPU."""
    workers = max(1, min(os.cpu_count() or 1, 16) - 2)
    context = multiprocessing.get_context("spawn")
    memory = context.RawArray("B", 2 * workers * feed.batch_size * SIDE * SIDE * 3)
    slots = _slots(feed, memory)
    pending: deque[Future[Floats]] = deque()
    with ProcessPoolExecutor(workers, context, _start, (feed, memory)) as pool:
        for step in count(first_step):
            while len(pending) < len(slots):
                pending.append(pool.submit(_fill, step + len(pending)))
            targets = pending.popleft().result()
            yield slots[step % len(slots)].copy(), targets
