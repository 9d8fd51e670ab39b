"""A lesion's outline by persistent homology and an isocontour (Vandaele et al. 2020)."""

import cv2
import numpy as np

from dermapp.errors import RefusedImage
from dermapp.images import Mask, Pixels, fit
from dermapp.segment import to_mask

_SIDE, _SMOOTHING = 96, 5


def outline(rgb: Pixels) -> Mask:
    """Keep the dark components that outlive the rest, flatten everything else, and cut at the mean level."""
    import cripser

    gray = cv2.cvtColor(fit(rgb, _SIDE), cv2.COLOR_RGB2GRAY).astype(float)
    gray = cv2.blur(gray, (_SMOOTHING, _SMOOTHING))
    # With the border darkest of all, whatever is joined to it, such as a dermoscope's ring, never dies.
    gray[[0, -1]] = gray[:, [0, -1]] = gray.min() - 1
    diagram = cripser.computePH(gray, maxdim=0)
    diagram = diagram[diagram[:, 2] <= gray.max()]
    if not len(diagram):
        raise RefusedImage("Persistent homology found no dark region clear of the image's border.")
    diagram = diagram[np.argsort(diagram[:, 1] - diagram[:, 2])]
    lifetimes = np.append(diagram[:, 2] - diagram[:, 1], 0)
    lasting = diagram[: np.argmax(-np.diff(lifetimes)) + 1]

    inside = np.zeros(gray.shape, bool)
    for _, _, death, row, column, *_ in lasting:
        _, pieces = cv2.connectedComponents((gray < death).astype(np.uint8), connectivity=4)
        inside |= pieces == pieces[int(row), int(column)]
    flattened = np.where(inside, gray, lasting[:, 2].max())
    return to_mask((flattened < flattened.mean()).astype(np.float32), rgb.shape)
