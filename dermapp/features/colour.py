"""Colour in the lesion, its core, its rim and the skin around, and Stolz's six reference colours."""

import cv2
import numpy as np

from dermapp.features.lesion import Feature, Lesion, percentiles
from dermapp.images import Floats

#: Each reference colour's sRGB swatch, for display. `Abcd.color_map` numbers them in this order.
SWATCHES = {
    "white": "#f5f2ea",
    "red": "#c8323c",
    "light_brown": "#c8965a",
    "dark_brown": "#6b4020",
    "blue_gray": "#6482a0",
    "black": "#141414",
}
COLORS = tuple(SWATCHES)
#: The same colours in `Lesion.lab`, where skin is a grey of lightness 77.
REFERENCES = np.array([[92, -2, -4], [55, 30, 8], [60, 8, 14], [36, 12, 14], [42, 0, -6], [12, 3, 0]], np.float32)

_CHANNELS = {
    "lightness": "CIELAB L*",
    "redness": "CIELAB a*",
    "yellowness": "CIELAB b* (blue is negative)",
    "chroma": "the distance from grey in CIELAB",
    "red_over_yellow": "a* − b*, which is high for blood and low for melanin",
}
_REGIONS = {"core": "the lesion's core", "rim": "the lesion's rim", "halo": "the skin beside it", "skin": "the skin"}
_PERCENTILES = (1, 5, 25, 50, 75, 95, 99)
_PAIRS = ((0, 1), (0, 2), (1, 2))
_TONES = {"dark": 32, "mid": 52, "pale": 72}
_HUES = {"red": 15, "brown": 50, "yellow": 90, "blue": 250, "purple": 325}


def _words(name: str) -> str:
    return name.replace("_", " ")


def _describe() -> dict[str, Feature]:
    table = {}
    names = list(_CHANNELS)
    for channel, meaning in _CHANNELS.items():
        title = _words(channel).capitalize()
        for percentile in _PERCENTILES:
            part = f"lowest {percentile}%" if percentile < 50 else f"highest {100 - percentile}%"
            table[f"{channel}_p{percentile}"] = (
                f"{title}, {'typical' if percentile == 50 else part}",
                f"Percentile {percentile} in the lesion of {meaning}.",
            )
        table[f"{channel}_spread"] = (
            f"Variation in {title.lower()}",
            f"Standard deviation in the lesion of {meaning}.",
        )
    for channel in names[:3]:
        for region, place in _REGIONS.items():
            table[f"{region}_{channel}"] = (f"{channel.capitalize()} of {place}", f"Median of {_CHANNELS[channel]}.")
            table[f"{region}_{channel}_spread"] = (
                f"Variation in {channel} of {place}",
                f"Interquartile range of {_CHANNELS[channel]}.",
            )
        table[f"{channel}_off_centre"] = (
            f"Lopsided {channel}",
            f"How much {_CHANNELS[channel]} changes from one side of the lesion to the other.",
        )
    for first, second in _PAIRS:
        table[f"{names[first]}_with_{names[second]}"] = (
            f"{names[first].capitalize()} goes with {names[second]}",
            "Their correlation over the lesion, from −1 to 1.",
        )
    for tone in _TONES:
        for hue in ("grey", *_HUES):
            table[f"{tone}_{hue}"] = (
                f"{tone.capitalize()} {hue} areas",
                "Square root of the share of the lesion near this tone and hue, with skin taken as pale grey.",
            )
    return {name: Feature(*text, "colour") for name, text in table.items()}


FEATURES = _describe()
_PALETTE = np.array(
    [
        [tone, chroma * np.cos(np.radians(hue)), chroma * np.sin(np.radians(hue))]
        for tone in _TONES.values()
        for chroma, hue in ((0, 0), *((10 if name == "blue" else 18, hue) for name, hue in _HUES.items()))
    ],
    np.float32,
)
_TONE_WEIGHT = np.array([0.5, 1, 1], np.float32)


def colours_at(lesion: Lesion, places: Floats) -> Floats:
    """CIELAB at flat positions on the square, 3 × n."""
    return np.ascontiguousarray(lesion.smooth.reshape(-1, 3).take(places, axis=0).T)


def _distances(colours: Floats, references: Floats) -> Floats:
    """Squared, references × colours, less each colour's own square. Lightness counts half, since it varies most."""
    weighted = references * _TONE_WEIGHT**2
    return (weighted * references).sum(axis=1)[:, None] - 2 * weighted @ colours


def nearest(colours: Floats, references: Floats) -> Floats:
    """For each of 3 × n colours, the number of the nearest reference."""
    return _distances(colours, references).argmin(axis=0)


def color_map(lesion: Lesion, references: Floats) -> Floats:
    """The nearest reference colour at each pixel of the square, and −1 outside the lesion."""
    labels = np.full(lesion.mask.size, -1, np.int8)
    places = np.flatnonzero(lesion.body)
    labels[places] = nearest(colours_at(lesion, places), references)
    return labels.reshape(lesion.mask.shape)


def row(lesion: Lesion) -> dict[str, float]:
    names = list(_CHANNELS)
    places = lesion.places["body"]
    lab = colours_at(lesion, places)
    channels = np.vstack([lab, np.hypot(lab[1], lab[2]), lab[1] - lab[2]])
    result = {}
    for name, levels, spread in zip(names, percentiles(channels, *_PERCENTILES), channels.std(axis=1), strict=True):
        result |= {f"{name}_p{percentile}": level for percentile, level in zip(_PERCENTILES, levels, strict=True)}
        result[f"{name}_spread"] = spread
    for region in _REGIONS:
        quartiles = percentiles(colours_at(lesion, lesion.places[region]), 25, 50, 75)
        for name, (low, median, high) in zip(names, quartiles, strict=False):
            result |= {f"{region}_{name}": median, f"{region}_{name}_spread": high - low}

    centred = lab - lab.mean(axis=1, keepdims=True)
    offsets = np.column_stack(np.divmod(places, lesion.mask.shape[1])[::-1]) - lesion.centre
    trends = centred @ offsets / len(places)
    slopes = np.sqrt(((trends @ np.linalg.inv(lesion.covariance)) * trends).sum(axis=1))
    result |= {f"{name}_off_centre": slope for name, slope in zip(names, slopes, strict=False)}
    covariance = centred @ centred.T / len(places) + 0.01 * np.eye(3)  # a flat channel correlates with nothing
    for i, j in _PAIRS:
        result[f"{names[i]}_with_{names[j]}"] = covariance[i, j] / np.sqrt(covariance[i, i] * covariance[j, j])

    distances = _distances(lab, _PALETTE)
    closeness = np.exp(np.maximum((distances.min(axis=0) - distances) / 50, -30))
    shares = (closeness / closeness.sum(axis=0)).mean(axis=1)
    patches = (f"{tone}_{hue}" for tone in _TONES for hue in ("grey", *_HUES))
    return result | dict(zip(patches, np.sqrt(shares), strict=True))
