"""The file behind a picture, which has the detail that the working copy lost."""

from dataclasses import dataclass, field, replace

import numpy as np

from dermapp import images
from dermapp.images import Floats, Pixels


@dataclass(frozen=True, eq=False)
class Original:
    """A file, or a part of one. Corners are the top left and bottom right (x, y), as shares of the width and height."""

    source: images.Source
    corners: Floats = field(default_factory=lambda: np.array([[0.0, 0.0], [1.0, 1.0]]))

    def part(self, corners: Floats) -> "Original":
        """`corners` lie in this part, so a crop of a crop is still cut from the file."""
        first, last = self.corners
        return replace(self, corners=first + corners * (last - first))

    def pixels(self, side: int) -> Pixels:
        """Decoded again, and no longer than `side`."""
        return images.load_part(self.source, self.corners, side)
