"""Grad-CAM, and drawing it."""

from dataclasses import dataclass

import cv2
import numpy as np

from dermapp.classes import CLASSES
from dermapp.field import Field
from dermapp.images import Floats, Mask, Pixels
from dermapp.overlays import ramp


@dataclass(frozen=True, eq=False)
class GradCam:
    """One network's maps for all seven classes.

    Under average pooling and a linear head, a logit's gradient on the feature map is the head's own weights
    over the number of cells. The exported network applies them to each cell, in the pass that predicts.
    """

    network: str
    evidence: Floats  # rows × columns × classes
    field: Field  # the part of the image that the cells cover

    def heat(self, label: str, interpolation: int = cv2.INTER_LINEAR) -> Floats:
        """A class's map over the image, from 0 to 1. All zero where nothing speaks for the class."""
        heat = self.field.spread(np.maximum(self.evidence[..., CLASSES.index(label)], 0), interpolation)
        return heat / heat.max() if heat.any() else heat

    def share_inside(self, label: str, mask: Mask) -> float | None:
        """The share of the heat that lies on the lesion, or None if there is no heat."""
        heat = self.heat(label)
        return float(heat[mask].sum() / heat.sum()) if heat.any() else None

    def overlay(self, rgb: Pixels, label: str, opacity: float = 0.5) -> Pixels:
        """What the network did not read stays untinted, since the ramp's darkest colour means no evidence."""
        heat = ramp(self.field.cut(self.heat(label)))
        return self.field.changed(rgb, lambda part: cv2.addWeighted(heat, opacity, part, 1 - opacity, 0))
