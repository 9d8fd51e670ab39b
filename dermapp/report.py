"""A case as a one-page PDF. Everything in it comes from the untouched image."""

import io
import unicodedata
from datetime import date
from functools import cache
from typing import Any

from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from dermapp import checklists, images, overlays, predict, store, words
from dermapp.analysis import Analysis, Reading
from dermapp.cases import Case
from dermapp.classes import NAMES
from dermapp.errors import RefusedImage
from dermapp.images import Pixels

_MARGIN, _GAP = 36, 12
_WIDTH = A4[0] - 2 * _MARGIN
_FOOT = 74
_GREY, _BLACK, _VERMILION, _BLUE = (0.35, 0.35, 0.35), (0, 0, 0), (0.84, 0.37, 0), (0.17, 0.55, 0.8)
_BY = {"measured": "measured", "clinician": "CLINICIAN", "open": ""}


@cache
def _font() -> Any:
    font = TTFont("DejaVu", words.FONT_FILE)
    pdfmetrics.registerFont(font)
    return font


def _printable(text: str) -> str:
    """A character that the font lacks is written as its code, so that it is not lost."""
    known = _font().face.charToGlyph
    return "".join(c if ord(c) in known and c.isprintable() else f"[U+{ord(c):04X}]" for c in text)


def _wrapped(text: str, size: float, width: float) -> list[str]:
    lines = []
    for paragraph in unicodedata.normalize("NFC", text).splitlines():
        line = ""
        for character in _printable(" ".join(paragraph.split())):
            line += character
            if _font().stringWidth(line, size) > width:
                head, space, tail = line.rpartition(" ")
                lines.append(head if space else line[:-1])
                line = tail if space else character
        lines.append(line)
    return lines


class _Page:
    """Draws from the top down. Each method takes the height at which it starts, and returns where it ended."""

    def __init__(self, file: io.BytesIO) -> None:
        self.canvas = Canvas(file, A4, initialFontName=_font().fontName)
        self.canvas.setTitle("dermapp report")

    def text(
        self, text: str, y: float, x: float = _MARGIN, width: float = _WIDTH, size: float = 8, colour: Any = _BLACK
    ) -> float:
        self.canvas.setFont(_font().fontName, size)
        self.canvas.setFillColorRGB(*colour)
        for line in _wrapped(text, size, width):
            self.canvas.drawString(x, y - size, line)
            y -= 1.35 * size
        return y

    def right(self, text: str, y: float, x: float) -> None:
        """Ends at `x`, in the style of the text before."""
        self.canvas.drawRightString(x, y - 8, text)

    def heading(self, text: str, y: float, x: float = _MARGIN, width: float = _WIDTH) -> float:
        y = self.text(text, y - 7, x, width, 10)
        self.box(x, y, width, 0.5, _GREY)
        return y - 3

    def box(self, x: float, y: float, width: float, height: float, colour: Any) -> None:
        self.canvas.setFillColorRGB(*colour)
        self.canvas.rect(x, y - height, width, height, stroke=0, fill=1)

    def picture(self, rgb: Pixels, y: float, x: float, width: float) -> float:
        height = 0.75 * width
        image = ImageReader(io.BytesIO(images.to_jpeg(rgb)))
        self.canvas.drawImage(image, x, y - height, width, height, preserveAspectRatio=True)
        return y - height - 2


def _columns(count: int) -> list[tuple[float, float]]:
    width = (_WIDTH - _GAP * (count - 1)) / count
    return [(_MARGIN + index * (width + _GAP), width) for index in range(count)]


def _verdict(page: _Page, y: float, verdict: predict.Verdict, warnings: tuple[str, ...]) -> float:
    x, width = _MARGIN + 10, _WIDTH - 10
    levels = (
        f"{concern.capitalize()} {words.percent(value)}, threshold {words.percent(verdict.thresholds[concern])}."
        for concern, value in verdict.probabilities.items()
    )
    end = page.text(verdict.sentence, y, x, width, 13)
    end = page.text(
        " ".join([*words.ADVICE[verdict.flagged], f"{words.JUDGES[verdict.model]}:", *levels]), end, x, width
    )
    for warning in warnings:
        end = page.text(f"Warning: {warning}", end, x, width)
    page.box(_MARGIN, y, 4, y - end, _VERMILION if verdict.flagged else _GREY)
    return end - 8


def _pictures(page: _Page, y: float, case: Case, reading: Reading, label: str) -> float:
    abcd, gradcam = reading.measurements.abcd, reading.cnn.gradcams[0]
    length = f"{abcd.diameter_px:,.0f} px, with no scale"
    if abcd.diameter_mm is not None:
        length = f"{abcd.diameter_mm:.1f} mm, by the {'CLINICIAN' if case.mm_per_pixel else 'file'}'s scale"
    outline = "Outline found by the network." if case.outline is None else "Outline corrected by the CLINICIAN."
    figures = (
        (case.close_view(overlays.around(reading.mask)), "The lesion."),
        (
            overlays.outline(reading.pixels, reading.mask, box=reading.closer_box),
            f"{outline} Diameter {length}.{words.BOXED if reading.closer_box else ''}",
        ),
        (
            gradcam.overlay(reading.pixels, label),
            f"Grad-CAM for {NAMES[label]}, from {gradcam.network}. Yellow is most.",
        ),
    )
    return min(
        page.text(caption, page.picture(rgb, y, x, width), x, width, 7, _GREY)
        for (rgb, caption), (x, width) in zip(figures, _columns(3), strict=True)
    )


def _prediction(page: _Page, y: float, x: float, width: float, name: str, prediction: predict.Prediction) -> float:
    y = page.heading(f"{words.MODELS[name]}: {NAMES[prediction.label]}", y, x, width)
    for code, share in prediction.probabilities.items():
        page.box(x + 135, y - 2, share * (width - 175), 6, _BLUE if code == prediction.label else _GREY)
        top, y = y, page.text(NAMES[code], y, x, width)
        page.right(words.percent(share), top, x + width)
    record = words.track_record(prediction.track_record, prediction.label_record)
    rare = words.rarity(prediction.label, prediction.probabilities)
    return page.text(f"{prediction.title}. {rare}{record}", y, x, width, 7, _GREY)


def _checklist(page: _Page, y: float, x: float, width: float, score: checklists.Score) -> float:
    y = page.text(score.bands.capitalize(), page.heading(f"{score.rule.title}: {score.text}", y, x, width), x, width)
    for answer in score.answers.values():
        by = f" ({_BY[answer.by]})" if _BY[answer.by] else ""
        y = page.text(f"{answer.item.title}: {answer.text}{by}", y, x, width, 7, _BLACK if by else _GREY)
    return y


def _notes(page: _Page, y: float, notes: str) -> None:
    """Long notes get smaller type, and then ¶ in place of their line breaks, so that all of them fit."""
    y = page.heading("Clinician's notes", y)
    for text in (notes, " ¶ ".join(filter(None, notes.splitlines()))):
        for size in (9, 8, 7, 6):
            if len(_wrapped(text, size, _WIDTH)) * 1.35 * size <= y - _FOOT:
                page.text(text, y, size=size)
                return
    page.text(text, y, size=4)


def render(case: Case, analysis: Analysis) -> bytes:
    """`analysis` is the case's own. Raises `RefusedImage` for an image that was not judged."""
    reading, verdict = analysis.untouched, analysis.verdict
    if reading is None or verdict is None:
        raise RefusedImage(analysis.reason)
    file = io.BytesIO()
    page = _Page(file)
    y = page.text("Dermoscopy analysis", A4[1] - _MARGIN, size=16)
    y = page.text(f"Patient: {' '.join(case.patient.split())}", y, size=10) if case.patient.strip() else y
    name = " ".join(case.picture.name.split())[-255:]
    y = page.text(f"{name} · {case.picture.size[0]:,} × {case.picture.size[1]:,} px", y, colour=_GREY)
    y = _verdict(page, y - 8, verdict, analysis.under(reading.pipeline).warnings)
    y = _pictures(page, y, case, reading, verdict.class_to_explain)
    models = zip(_columns(2), words.MODELS, strict=True)
    y = min(_prediction(page, y, *column, name, reading.predictions[name]) for column, name in models)
    if len({reading.predictions[name].label for name in words.MODELS}) > 1:
        y = page.text("The two models disagree.", y - 2)
    scores = [checklists.score(rule, reading.measurements.abcd, case.entries) for rule in checklists.RULES]
    y = min(_checklist(page, y, *column, score) for column, score in zip(_columns(3), scores, strict=True))
    about = "CLINICIAN marks what the clinician entered. Stolz's and the 7-point rule are for melanocytic lesions only."
    _notes(page, page.text(about, y - 2, size=7, colour=_GREY), case.notes.strip() or "None.")
    page.box(_MARGIN, _FOOT - 4, _WIDTH, 0.5, _GREY)
    y = page.text(f"It supports a decision and never diagnoses. {words.NOTICE}", _FOOT - 8, size=7)
    page.text(f"dermapp, model version {store.model_version()} · {date.today().isoformat()}", y, size=7, colour=_GREY)
    page.canvas.save()
    return file.getvalue()
