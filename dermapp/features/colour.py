"""Colour in the lesion, its core, its rim and the skin around, and Stolz's six reference colours."""

import numpy as np

from dermapp.features.arrays import percentiles, typical
from dermapp.features.lesion import Feature, Lesion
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
#: Shades of each colour in `Lesion.lab`, where skin is a grey of lightness 77. White must be paler than the skin.
_SHADES = {
    "white": [(94, 0, -2)],
    "red": [(62, 20, 0), (54, 30, 6), (38, 36, 6)],
    "light_brown": [(78, 0, 0), (70, 4, 6), (60, 8, 14), (60, 22, 26)],
    "dark_brown": [(44, 10, 10), (34, 12, 14), (42, 26, 24), (26, 20, 12)],
    "blue_gray": [(40, 1, -6), (56, -1, -8), (44, 12, -16)],
    "black": [(12, 3, 0), (14, 2, -8)],
}
_REFERENCES = np.array([shade for name in COLORS for shade in _SHADES[name]], np.float32)
_REFERENCE_COLORS = np.repeat(np.arange(len(COLORS)), [len(_SHADES[name]) for name in COLORS])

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
            table[f"{region}_{channel}"] = (
                f"{channel.capitalize()} of {place}",
                f"Typical value of {_CHANNELS[channel]}.",
            )
            table[f"{region}_{channel}_spread"] = (
                f"Variation in {channel} of {place}",
                f"The range of the middle half of {_CHANNELS[channel]}.",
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
    del table["skin_lightness"]  # fixed by the exposure correction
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


def color_map(lesion: Lesion) -> tuple[Floats, Floats]:
    """At each pixel of the square, the colour of the nearest shade, or −1 outside; and each colour's share."""
    places = np.flatnonzero(lesion.body)
    named = _REFERENCE_COLORS[_distances(colours_at(lesion, places), _REFERENCES).argmin(axis=0)]
    labels = np.full(lesion.mask.size, -1, np.int8)
    labels[places] = named
    return labels.reshape(lesion.mask.shape), np.bincount(named, minlength=len(COLORS)) / len(named)


def row(lesion: Lesion) -> dict[str, float]:
    names = list(_CHANNELS)
    places = lesion.places["body"]
    lab = colours_at(lesion, places)
    channels = np.vstack([lab, np.hypot(lab[1], lab[2]), lab[1] - lab[2]])
    result: dict[str, float] = {}
    for name, levels, spread in zip(names, percentiles(channels, *_PERCENTILES), channels.std(axis=1), strict=True):
        result |= {f"{name}_p{percentile}": level for percentile, level in zip(_PERCENTILES, levels, strict=True)}
        result[f"{name}_spread"] = spread
    for region in _REGIONS:
        for name, middle, spread in zip(names, *typical(colours_at(lesion, lesion.places[region])), strict=False):
            result |= {f"{region}_{name}": middle, f"{region}_{name}_spread": spread}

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
