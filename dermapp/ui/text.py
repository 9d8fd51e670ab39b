"""The glossary, and text as the pages show it."""

import re
from html import escape

GLOSSARY = {
    "MEL": "A cancer of the pigment cells.",
    "NV": "A melanocytic nevus: a common growth of pigment cells.",
    "BCC": "The commonest skin cancer. It grows locally and rarely spreads.",
    "AKIEC": "Sun damage that can become squamous cell carcinoma, or that cancer while confined to the top layer.",
    "BKL": "Seborrhoeic keratosis, solar lentigo or lichen planus-like keratosis.",
    "DF": "A firm knot of fibrous tissue in the skin.",
    "VASC": "An angioma, angiokeratoma, pyogenic granuloma or bleeding into the skin.",
    "ATYP": "A nevus with an irregular outline, colour or structure; also called dysplastic.",
    "MAL": "Melanoma, basal cell carcinoma, or actinic keratosis and Bowen's.",
    "BEN": "Any of the other four classes.",
    "melanoma": "The probability of melanoma, on a logarithmic scale from 0.1% to 100%.",
    "carcinoma": "Basal cell carcinoma plus actinic keratosis or Bowen's, on a logarithmic scale from 0.1% to 100%.",
    "cnn": "Reads the image's pixels.",
    "combined": "The neural network's and the classical model's probabilities, pooled. It is read under the automatic "
    "outline, so neither toggles nor your corrections move the verdict.",
    "classical": "Reads only measurements of shape, border, colour and texture.",
    "label": "The class that stands out most against how common it is. Moles are so common that a rarer class can "
    "be the label without being the most probable.",
    "asymmetry": "Stolz's A, 0 to 2: how many of two perpendicular axes divide the lesion into halves that differ in "
    "contour, colour or structure.",
    "border": "Stolz's B, 0 to 8: in how many eighths of the outline the pigment ends abruptly. It is not how ragged "
    "the outline is.",
    "colors": "Stolz's C, 1 to 6: how many of white, red, light brown, dark brown, blue-grey and black are present.",
    "diameter": "The longest distance across the outline, in the original's pixels until there is a scale. "
    "It is no part of Stolz's score.",
    "structures": "Stolz's D, 1 to 5, counts pigment network, structureless areas, branched streaks, dots and "
    "globules. It is not the diameter, and only a clinician can enter it.",
    "score": "The total dermoscopy score, 1.3 A + 0.1 B + 0.5 C + 0.5 D, for melanocytic lesions only. It is a range "
    "until a clinician enters D, and it never moves the verdict.",
    "uneven": "The halves differ in colour or structure about one or both axes. Shape plays no part.",
    "network": "A pigment network with uneven holes and thickened lines.",
    "blue_white": "Any blue or white area, be it a veil or regression.",
    "veil": "A structureless blue area under a whitish, ground-glass haze, in part of the lesion.",
    "vessels": "Dotted or irregular linear vessels, outside areas of regression.",
    "streaks": "Dark lines or bulbs that project unevenly from the edge.",
    "dots": "Round dark structures of differing size, spread unevenly.",
    "blotches": "Dark structureless areas that lie off centre.",
    "regression": "White scar-like areas or fine blue-grey granules, where the lesion has receded.",
    "sensitivity": "The share of cancers that were sent on for a closer look.",
    "specificity": "The share of harmless lesions that were not.",
    "duckling": "A patient's moles tend to look alike, so the one that differs deserves a second look.",
    "gradcam": "Where the network found evidence for a class: yellow is most, purple none. It is coarse, and shows "
    "where the network looked, not where disease is.",
    "auc": "How often a melanoma gets a higher melanoma probability than another lesion does: 1 is always, 0.5 is "
    "chance. Brackets give the 95% interval.",
    "lbp": "Local binary patterns: for each pixel of the lesion, how many on a circle around it are at least as "
    "bright.",
    "glcm": "Grey-level co-occurrence matrix: how often each pair of lightnesses lies side by side in the lesion.",
}


def plain(text: str) -> str:
    """Markdown that shows `text` as it is. A word joiner after each mark also stops links and emoji codes forming."""
    return re.sub(r"[!-/:-@\[-`{-~](?=\S)|[!-+\-/<-@\[-`{-~]", "\\\\\\g<0>\u2060", " ".join(text.split()))


def term(words: str, key: str) -> str:
    """HTML for `words`, explained on hover, touch or focus."""
    tip = escape(GLOSSARY[key])
    return f'<span class="term" tabindex="0" data-tip="{tip}" aria-description="{tip}">{escape(words)}</span>'


def change(now: float, before: float, digits: int = 0) -> str:
    """An arrow and the size of a change, or nothing where it rounds to zero."""
    size = round(abs(now - before), digits)
    return f"{'▲' if now > before else '▼'}\xa0{size:.{digits}f}" if size else ""
