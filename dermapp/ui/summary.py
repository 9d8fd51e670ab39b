"""The first screen. It is one piece of HTML, so that a name, its image and its result can only change together."""

import math
from html import escape

import streamlit as st

from dermapp import overlays
from dermapp.analysis import Analysis
from dermapp.classes import NAMES
from dermapp.images import FORMAT_NAMES
from dermapp.predict import Prediction, Verdict
from dermapp.ui import heatmap, markup, stolz
from dermapp.ui.shown import Shown
from dermapp.ui.state import Opened
from dermapp.ui.text import change, term
from dermapp.words import ADVICE, BOXED, JUDGES, MODELS, NOTICE, percent, rarity, track_record

_NOTICE = f'<p class="notice">{NOTICE}</p>'


def invite() -> None:
    st.html(
        '<div class="summary"><div class="card invite"><h3>Open a dermoscopy image</h3>'
        f"<p>In the sidebar, upload a {FORMAT_NAMES} file, or open the drawn example, an ISIC id or a dataset.</p>"
        f"</div>{_NOTICE}</div>"
    )


def one_line(opened: Opened, analysis: Analysis) -> str:
    """A file's name with its verdict and warnings, or with the reason that it has none."""
    name = f"<b>{escape(opened.name)}</b>"
    if analysis.verdict is None:
        return markup.note("error", "×", f"{name} was not judged. {escape(analysis.reason or '')}")
    text = escape(" ".join((analysis.verdict.sentence, *analysis.warnings)))
    return markup.note(*(("flagged", "⚑") if analysis.flagged else ("quiet", "○")), f"{name} · {text}")


def draw(opened: Opened, analysis: Analysis) -> None:
    shown = Shown.of(opened, analysis)
    size = "{:,} × {:,} px".format(*analysis.picture.size) if analysis.picture else ""
    about = " · ".join(filter(None, (size, opened.origin)))
    warnings = "".join(markup.note("warning", "!", escape(warning)) for warning in analysis.warnings)
    body = _judged(shown, warnings) if shown else _not_judged(opened, analysis) + warnings + _NOTICE
    header = f'<header><h4 id="file">{escape(analysis.file)}</h4><small>{escape(about)}</small></header>'
    st.html(f'<div class="summary">{header}{body}</div>')


def _not_judged(opened: Opened, analysis: Analysis) -> str:
    reason = escape(analysis.reason or "")
    if analysis.picture is None:
        return markup.note("error", "×", f"<b>No result.</b> {reason}")
    rgb, drawn = analysis.picture.pixels, opened.case.outline
    shown = rgb if drawn is None else overlays.outline(rgb, drawn)
    thumbnail = markup.figure(shown, "The image that was not judged", "" if drawn is None else "With your outline.")
    return markup.note("error", "×", f"<b>Not judged.</b> {reason} This does not exclude cancer.") + thumbnail


def _judged(shown: Shown, warnings_html: str) -> str:
    reading = shown.reading
    unread = BOXED if reading.closer_box else "" if reading.frame.field.is_whole else " The blank surround is not read."
    image = markup.figure(
        overlays.outline(reading.pixels, reading.mask, box=reading.closer_box),
        "The image, with the lesion's outline",
        f"<b>{'Toggled' if shown.toggled else 'Untouched'}</b> image, with "
        + ("the lesion's outline." if shown.opened.case.outline is None else "<b>your</b> outline.")
        + unread,
    )
    models = "".join(
        _model(name, reading.predictions[name], shown.untouched.predictions[name] if shown.toggled else None)
        for name in MODELS
    )
    exploring = markup.note(
        "quiet", "↻", f"<b>Toggled:</b> {escape(reading.pipeline.title)}. ▲▼: points from untouched."
    )
    return (
        f"{_verdict(shown.verdict)}{warnings_html}"
        f'<div class="why"><div class="pictures">{image}{heatmap.brief(shown)}</div>'
        f'<div class="findings">{exploring if shown.toggled else ""}{_agreement(reading.predictions)}'
        f'<div class="models">{models}</div>{stolz.brief(shown)}{_NOTICE}</div></div>'
    )


def _verdict(verdict: Verdict) -> str:
    kind, sign = ("flagged", "⚑") if verdict.flagged else ("unflagged", "○")
    advice = "<b>{}</b> {}".format(*ADVICE[verdict.flagged])
    gauges = "".join(_gauge(verdict, concern) for concern in verdict.probabilities)
    judge = term(JUDGES[verdict.model], verdict.model)
    return (
        f'<section id="verdict" class="card {kind}" role="status">'
        f'<div><h3><span aria-hidden="true">{sign}</span> {escape(verdict.sentence)}</h3><p>{advice}</p></div>'
        f'<div class="gauges">{gauges}<small>{judge}, on the untouched image</small></div></section>'
    )


def _gauge(verdict: Verdict, concern: str) -> str:
    def along(share: float) -> str:
        return f"{1 + math.log10(max(share, 0.001)) / 3:.1%}"

    value, threshold = verdict.probabilities[concern], verdict.thresholds[concern]
    over = concern in verdict.flagged_for
    return (
        f"<span>{term(concern.capitalize(), concern)} <b>{escape(percent(value))}</b></span>"
        f'<span class="track{" over" if over else ""}"><i style="width:{along(value)}"></i>'
        f'<u style="left:{along(threshold)}"></u></span>'
        f"<small>{'<b>over</b>' if over else 'under'} the {escape(percent(threshold))} threshold</small>"
    )


def _agreement(predictions: dict[str, Prediction]) -> str:
    labels = {name: escape(NAMES[predictions[name].label]) for name in MODELS}
    if len(set(labels.values())) == 1:
        return markup.note("quiet", "=", f"<b>The two models give the same label:</b> {labels['cnn']}.")
    return markup.note("warning", "≠", f"<b>The two models disagree:</b> {' against '.join(labels.values())}.")


def _model(name: str, prediction: Prediction, before: Prediction | None) -> str:
    label, probabilities = prediction.label, prediction.probabilities
    rows = ""
    for code, share in probabilities.items():
        moved = [change(100 * share, 100 * before.probabilities[code])] if before else []
        rows += markup.bar(term(NAMES[code], code), share, code == label, percent(share), *moved)
    was = f" <small>was {escape(NAMES[before.label])}</small>" if before and before.label != label else ""
    kind = "untouched validation" if before else "validation"
    record = track_record(prediction.track_record, prediction.label_record, kind)
    return (
        f'<section id="{name}" class="card model">'
        f"<small><b>{term(MODELS[name], name)}</b> · {escape(prediction.title)}</small>"
        f"<h5>{term('Label', 'label')}: {escape(NAMES[label])}{was}</h5><table>{rows}</table>"
        f"<small><b>{rarity(label, probabilities)}</b>{record}</small></section>"
    )
