import pytest

from dermapp.checklists import ALLOWED, SEVEN_POINT, STOLZ, THREE_POINT, score

ABSENT = {key: values[0] for key, values in ALLOWED.items()}


@pytest.mark.parametrize(
    ("rule", "entries", "text", "band"),
    [
        (STOLZ, {"asymmetry": 2, "border": 1, "colors": 2, "structures": 2}, "4.7", "low suspicion"),
        (STOLZ, {"asymmetry": 2, "border": 2, "colors": 2, "structures": 2}, "4.8", "suspicious"),
        (STOLZ, {"asymmetry": 2, "border": 4, "colors": 3, "structures": 2}, "5.5", "highly suspicious"),
        (THREE_POINT, {"network": 1}, "1", "low suspicion"),
        (THREE_POINT, {"network": 1, "uneven": 1}, "2", "suspicious"),
        (SEVEN_POINT, {"veil": 1}, "2", "low suspicion"),
        (SEVEN_POINT, {"vessels": 1, "dots": 1}, "3", "suspicious"),
        (SEVEN_POINT, dict.fromkeys(ALLOWED, 1), "10", "suspicious"),
    ],
)
def test_weights_and_thresholds(plain, rule, entries, text, band):
    result = score(rule, plain.reading.measurements.abcd, ABSENT | entries)
    assert (result.text, result.bands) == (text, band)


def test_open_items_give_a_range_and_an_entry_overrules_a_measure(plain):
    abcd = plain.reading.measurements.abcd
    assert score(STOLZ, abcd, {}).totals == abcd.tds_range
    assert score(SEVEN_POINT, abcd, {"veil": 1, "dots": 0}).totals == (2, 9)
    answers = score(STOLZ, abcd, {"asymmetry": 0}).answers.values()
    assert [answer.by for answer in answers] == ["clinician", "measured", "measured", "open"]
