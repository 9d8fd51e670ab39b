import pytest

from dermapp import words
from dermapp.classes import CLASSES, CONCERNS
from dermapp.ui import text


@pytest.mark.parametrize(
    ("share", "shown"),
    [(0, "<0.1%"), (0.0312, "3.1%"), (0.0999, "10%"), (0.61, "61%"), (0.996, ">99%"), (1, ">99%")],
)
def test_a_probability_is_never_certain(share, shown):
    assert words.percent(share) == shown


def test_a_change_has_a_direction_unless_it_rounds_to_nothing():
    assert [text.change(now, 10) for now in (13, 8, 10.2)] == ["▲\xa03", "▼\xa02", ""]


def test_markdown_is_escaped():
    assert text.plain("![a](b) *c*\n# `d`").replace("\u2060", "") == r"\!\[a\]\(b\) \*c\* \# \`d\`"


def test_every_class_concern_and_model_is_explained():
    assert {*CLASSES, *CONCERNS, *words.MODELS} <= text.GLOSSARY.keys()
