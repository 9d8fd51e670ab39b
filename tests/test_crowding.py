import numpy as np
import pytest

import dermapp
from dermapp import artefacts, example, images
from dermapp.cases import Case
from dermapp.crowding import is_crowded
from dermapp.doubts import SEVERAL
from dermapp.inputs import Frame

LAYOUTS = {
    "side by side": lambda a, b: artefacts.panels([[a, b]]),
    "one above the other": lambda a, b: artefacts.panels([[a], [b]]),
    "three in a row": lambda a, b: artefacts.panels([[b, a, b]]),
    "between gutters": lambda a, b: artefacts.panels([[a, b], [b, b]], 6),
}


def crowded(rgb):
    return is_crowded(Frame(images.load(images.to_jpeg(rgb)).pixels))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_panels_are_noticed(validation_pictures, layout):
    pairs = zip(validation_pictures[::2], validation_pictures[1::2], strict=True)
    assert sum(crowded(LAYOUTS[layout](*pair)) for pair in pairs) >= 26


def test_two_lesions_are_noticed_without_a_seam():
    rgb = example.draw(example.Drawing(hair=0))[0]
    assert crowded(np.hstack([rgb, rgb[:, ::-1]]))


@pytest.mark.parametrize(
    "change",
    [
        np.copy,
        lambda rgb: images.resave(rgb, 30),
        lambda rgb: artefacts.margin(rgb, 0.4, (255, 255, 255)),
        lambda rgb: artefacts.oval(rgb, (0, 0, 0)),
        lambda rgb: rgb * (np.arange(224) != 112)[:, None],
    ],
    ids=["as it is", "JPEG blocks", "margin", "ring", "cross hair"],
)
def test_one_lesion_is_not_taken_for_several(validation_pictures, change):
    assert sum(crowded(change(rgb)) for rgb in validation_pictures) <= 1


def test_a_melanoma_beside_a_nevus_is_never_judged_in_silence(melanoma, nevus):
    result = dermapp.analyze(artefacts.panels([[images.load(path).pixels for path in (melanoma, nevus)]]))
    assert result.flagged is not False and SEVERAL in (result.reason, *result.warnings)


def test_two_nevi_are_refused_until_one_is_cropped_out(nevus):
    rgb = images.load(nevus).pixels
    pair = artefacts.panels([[rgb, rgb]], 10)
    case = Case.of(pair, "pair")
    assert case.analyze().reason == SEVERAL
    one = case.cropped(np.array([[0, 0], [0.5, 1]])).analyze()
    assert one.flagged is False and SEVERAL not in one.warnings
