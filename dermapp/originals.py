"""The file behind a picture, which has the detail that the working copy lost."""

from dataclasses import dataclass, field, replace

import numpy as np

from dermapp import images
from dermapp.errors import DermappError
from dermapp.images import Floats, Pixels

#: No file is held in memory larger than this.
_LONGEST = 4096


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
        span = max(np.ptp(self.corners, axis=0).min(), 1 / _LONGEST)
        whole = images.load(self.source, side=min(round(2 * side / span), _LONGEST)).pixels
        (left, top), (right, bottom) = np.rint(self.corners * whole.shape[1::-1]).astype(int)
        if min(right - left, bottom - top) < 2:
            raise DermappError("That crop is empty: click two opposite corners.")
        return images.shrunk(whole[top:bottom, left:right], side)
