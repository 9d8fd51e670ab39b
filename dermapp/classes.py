"""The seven HAM10000 classes, in the order that every model uses."""

NAMES = {
    "MEL": "Melanoma",
    "NV": "Mole (nevus)",
    "BCC": "Basal cell carcinoma",
    "AKIEC": "Actinic keratosis or Bowen's",
    "BKL": "Keratosis-like spot",
    "DF": "Dermatofibroma",
    "VASC": "Vascular lesion",
}
CLASSES = tuple(NAMES)

#: What the verdict can flag, and the classes whose probabilities add up to each concern.
CONCERNS = {"melanoma": ("MEL",), "carcinoma": ("BCC", "AKIEC")}
CANCERS = tuple(label for labels in CONCERNS.values() for label in labels)
