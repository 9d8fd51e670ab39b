"""Words and numbers as the pages show them."""

import re
from html import escape

MODELS = {"cnn": "Neural network", "classical": "Classical model"}
NOTICE = (
    "Research software, not a medical device. Not validated for dark skin, palms, soles, nails, mucosa or "
    "amelanotic melanoma. Probabilities reflect a research case mix, not your patients."
)
GLOSSARY = {
    "MEL": "A cancer of the pigment cells.",
    "NV": "A melanocytic nevus: a common growth of pigment cells.",
    "BCC": "The commonest skin cancer. It grows locally and rarely spreads.",
    "AKIEC": "Sun damage that can become squamous cell carcinoma, or that cancer while confined to the top layer.",
    "BKL": "Seborrhoeic keratosis, solar lentigo or lichen planus-like keratosis.",
    "DF": "A firm knot of fibrous tissue in the skin.",
    "VASC": "An angioma, angiokeratoma, pyogenic granuloma or bleeding into the skin.",
    "melanoma": "The probability of melanoma, on a logarithmic scale from 0.1% to 100%.",
    "carcinoma": "Basal cell carcinoma plus actinic keratosis or Bowen's, on a logarithmic scale from 0.1% to 100%.",
    "cnn": "Reads the image's pixels. The verdict comes from its answer for the untouched image.",
    "classical": "Reads only measurements of shape, border, colour and texture.",
    "label": "The class that stands out most against how common it is. Moles are so common that a rarer class can "
    "be the label without being the most probable.",
    "asymmetry": "Stolz's A, 0 to 2: how many of two perpendicular axes divide the lesion into halves that differ in "
    "contour, colour or structure.",
    "border": "Stolz's B, 0 to 8: in how many eighths of the outline the pigment ends abruptly. It is not how ragged "
    "the outline is.",
    "colors": "Stolz's C, 1 to 6: how many of white, red, light brown, dark brown, blue-grey and black are present.",
    "diameter": "The longest distance across the outline, in the original's pixels unless the file gives a scale. "
    "It is no part of Stolz's score.",
    "structures": "Stolz's D, 1 to 5, counts dermoscopic structures. It is not the diameter, and only a clinician "
    "can enter it.",
    "score": "The total dermoscopy score, 1.3 A + 0.1 B + 0.5 C + 0.5 D, for melanocytic lesions only. It is a range "
    "until a clinician enters D, and it never moves the verdict.",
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


def percent(share: float) -> str:
    """Never 0% or 100%, which no model can know. Small values keep a decimal, since the thresholds lie among them."""
    if share < 0.001:
        return "<0.1%"
    if share > 0.99:
        return ">99%"
    return f"{share:.1%}" if share < 0.0995 else f"{share:.0%}"


def change(now: float, before: float, digits: int = 0) -> str:
    """An arrow and the size of a change, or nothing where it rounds to zero."""
    size = round(abs(now - before), digits)
    return f"{'▲' if now > before else '▼'} {size:.{digits}f}" if size else ""


def listed(words: tuple[str, ...]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def colour_name(name: str) -> str:
    return name.replace("blue_gray", "blue-grey").replace("_", " ")
