"""A quiz on real cases from the ISIC 2018 test set, on which no model trained."""

import random
from dataclasses import dataclass, field
from html import escape

import streamlit as st

from dermapp import analysis, predict, scores, store
from dermapp.classes import CANCERS, NAMES
from dermapp.errors import DermappError
from dermapp.images import Picture, Pixels
from dermapp.ui import library, markup
from dermapp.ui.text import plain, term
from dermapp.words import JUDGES, percent

DATASET = "isic2018_test"
_ANSWERS = {True: "Needs a closer look", False: "Looks harmless"}


@dataclass(eq=False)
class _Question:
    label: str
    picture: Picture
    pixels: Pixels
    credit: str
    result: analysis.Analysis | None = None  # None until the student has answered


@dataclass(eq=False)
class _Quiz:
    left: dict[bool, list[tuple[str, str]]]  # ids and labels, by whether they are cancers
    question: _Question | None = None
    may_fetch: bool = False
    #: For each case: whether it is a cancer, and who sent it on. A model that could not judge it is absent.
    answers: list[tuple[bool, dict[str, bool]]] = field(default_factory=list)


def _players() -> dict[str, str]:
    return {"": "You"} | {name: JUDGES[name] for name in store.manifest()["models"]}


def _new() -> _Quiz:
    table = scores.read(DATASET).sample(frac=1)
    cases = list(zip(table["image"], table["label"], strict=True))
    return _Quiz({cancer: [case for case in cases if (case[1] in CANCERS) == cancer] for cancer in (True, False)})


def _ask(quiz: _Quiz) -> _Question | None:
    """Cancers are drawn as often as harmless lesions. None where the picture must be fetched, and may not be."""
    image, label = random.choice([cases for cases in quiz.left.values() if cases]).pop()
    if found := library.local(DATASET, image):
        return _Question(label, *found, "ISIC 2018 test set, CC BY-NC 4.0")
    if not quiz.may_fetch:
        quiz.left[label in CANCERS].append((image, label))
        return None
    picture, credit = library.fetched(image)
    return _Question(label, picture, picture.pixels, credit)


def _answer(quiz: _Quiz, question: _Question, worried: bool) -> None:
    if question.result is None:
        question.result = result = analysis.analyze(question.picture)
        flags = {JUDGES[name]: predict.verdict(result.predictions, name).flagged for name in result.predictions}
        quiz.answers.append((question.label in CANCERS, {"You": worried} | flags))


def _reveal(quiz: _Quiz, question: _Question, result: analysis.Analysis) -> str:
    cancer, said = quiz.answers[-1]
    rows = ""
    for name, who in _players().items():
        if who not in said:
            rows += f"<tr><th>{who}</th><td>Not judged</td><td></td></tr>"
            continue
        p = result.predictions.get(name)
        detail = ""
        if p:
            melanoma = escape(percent(p.probabilities["MEL"]))
            detail = f"<br><small>{term(NAMES[p.label], p.label)}; melanoma {melanoma}</small>"
        mark = "✓ right" if said[who] == cancer else "<b>✗ missed</b>" if cancer else "<b>✗ false alarm</b>"
        rows += f"<tr><th>{who}</th><td>{_ANSWERS[said[who]]}{detail}</td><td>{mark}</td></tr>"
    title = f"Diagnosis: {term(NAMES[question.label], question.label)}"
    return f'<div class="card facts" id="diagnosis"><h5>{title}</h5><table>{rows}</table></div>'


def _tally(quiz: _Quiz) -> str:
    def rate(who: str, of_cancers: bool) -> str:
        right = [said[who] == cancer for cancer, said in quiz.answers if cancer == of_cancers and who in said]
        return f"{sum(right) / len(right):.0%} ({sum(right)} of {len(right)})" if right else "no case yet"

    rows = "".join(
        f"<tr><th>{who}</th><td>{rate(who, True)}</td><td>{rate(who, False)}</td></tr>" for who in _players().values()
    )
    heads = "".join(f"<th>{term(name.capitalize(), name)}</th>" for name in ("sensitivity", "specificity"))
    return f'<div class="card facts" id="tally"><table><tr><td></td>{heads}</tr>{rows}</table></div>'


def draw() -> None:
    if "quiz" not in st.session_state or not any(st.session_state["quiz"].left.values()):
        st.session_state["quiz"] = _new()
    quiz: _Quiz = st.session_state["quiz"]
    try:
        quiz.question = quiz.question or _ask(quiz)
    except DermappError as error:
        quiz.may_fetch = False
        st.warning(plain(str(error)))
    if (question := quiz.question) is None:
        st.info("The quiz's pictures are not in DERMAPP_DATA. They can be fetched one by one from the ISIC Archive.")
        st.button("Fetch them from the ISIC Archive", on_click=lambda: setattr(quiz, "may_fetch", True))
        return
    picture, side = st.columns([5, 4], gap="medium")
    picture.html(markup.figure(question.pixels, "The case", escape(f"{question.picture.name} · {question.credit}")))
    with side:
        if question.result is None:
            st.markdown(f"**Case {len(quiz.answers) + 1}.** Could this be a melanoma or a carcinoma?")
            for column, (worried, text) in zip(st.columns(2), _ANSWERS.items(), strict=True):
                column.button(text, on_click=_answer, args=(quiz, question, worried), width="stretch")
        else:
            st.html(_reveal(quiz, question, question.result))
            st.button("Next case", type="primary", on_click=lambda: setattr(quiz, "question", None))
        st.html(_tally(quiz))
        st.caption(
            "Half of the cases are melanomas, basal cell carcinomas, or actinic keratoses and Bowen's. No model "
            "trained on any. Each model answers at thresholds set for 95% sensitivity."
        )
