"""Words and numbers as the pages and the report show them."""

from pathlib import Path

#: Covers Latin, Greek, Cyrillic, Armenian and Georgian.
FONT_FILE = Path(__file__).with_name("fonts") / "DejaVuSans.ttf"
MODELS = {"cnn": "Neural network", "classical": "Classical model"}
#: Whatever can give a verdict.
JUDGES = MODELS | {"combined": "Both models together"}
BOXED = " The models read the dashed box."
NOTICE = (
    "Research software, not a medical device. Not validated for dark skin, palms, soles, nails, mucosa or "
    "amelanotic melanoma. Probabilities reflect a research case mix, not your patients."
)
#: What follows the verdict's sentence, by whether it flags: what to do, and why.
ADVICE = {
    True: (
        "A dermatologist should look at it.",
        "A flag is not a diagnosis: its thresholds are set low, to catch 95% of cancers in validation, so many "
        "harmless lesions are flagged too.",
    ),
    False: (
        "A lesion that changes, bleeds or worries you still needs a dermatologist.",
        "The thresholds are set to catch 95% of cancers in validation, so some are missed.",
    ),
}


def rarity(label: str, probabilities: dict[str, float]) -> str:
    """Goes before the track record, and is empty for the likeliest class."""
    return "" if probabilities[label] == max(probabilities.values()) else "Not the likeliest, but high for its rarity. "


def track_record(record: tuple[int, int], label_record: tuple[int, int] | None, kind: str = "validation") -> str:
    """Most confident answers are easy nevi, so the whole record flatters every other label."""
    if not record[1]:
        return "No validation image was labelled at this confidence."
    whole = f"Right in {record[0]:,} of {record[1]:,} {kind} images at this confidence"
    if label_record is None:
        return f"{whole}."
    right, total = label_record
    return (
        f"{whole}, and in {right:,} of the {total:,} given this label." if total else f"{whole}; none got this label."
    )


def percent(share: float) -> str:
    """Never 0% or 100%, which no model can know. Small values keep a decimal, since the thresholds lie among them."""
    if share < 0.001:
        return "<0.1%"
    if share > 0.99:
        return ">99%"
    return f"{share:.1%}" if share < 0.0995 else f"{share:.0%}"


def listed(words: tuple[str, ...]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def colour_name(name: str) -> str:
    return name.replace("blue_gray", "blue-grey").replace("_", " ")
