import io
from dataclasses import replace

import pytest
from PIL import Image
from pypdf import PdfReader

from dermapp import casefile, report, store
from dermapp.cases import MAX_NOTES, Case
from dermapp.cli import main
from dermapp.words import percent


def text(pdf):
    (page,) = PdfReader(io.BytesIO(pdf)).pages
    return " ".join(page.extract_text().split())


def test_the_report_has_the_result_and_marks_what_is_the_clinicians(plain, drawn):
    name = "Łukasz Şahin Ωμέγα Юлія Ռուբեն ნინო"
    case = Case(plain.picture, drawn[1], 0.02, {"border": 7, "veil": 1}, name, "<b>x</b> (y) \\ Zoe\u0308 漢")
    words = text(report.render(case, case.analyze(plain)))
    expected = [name, "<b>x</b> (y) \\ Zoë [U+6F22]", plain.verdict.sentence, store.model_version(), "not a medical"]
    expected += ["border: 7 (CLINICIAN)", "corrected by the CLINICIAN", "(measured)", "7-point checklist: 2–10"]
    expected += [percent(plain.verdict.probabilities["melanoma"])]
    assert [part for part in expected if part not in words] == []


def test_the_report_explains_a_label_that_is_not_the_likeliest(plain, monkeypatch):
    classical = plain.reading.predictions["classical"]
    assert "Not the likeliest" not in text(report.render(Case(plain.picture), plain))
    monkeypatch.setitem(plain.reading.predictions, "classical", replace(classical, label="DF", label_record=(1, 40)))
    words = text(report.render(Case(plain.picture), plain))
    assert "Not the likeliest" in words and "in 1 of the 40 given this label" in words


@pytest.mark.parametrize("notes", ["W" * MAX_NOTES, "W\n" * (MAX_NOTES // 2)], ids=["one word", "many lines"])
def test_the_longest_notes_fit_above_the_footer(plain, notes):
    (page,) = PdfReader(io.BytesIO(report.render(Case(plain.picture, notes=notes), plain))).pages
    found = []
    page.extract_text(visitor_text=lambda text, _, place, *rest: found.append((text, place[5])))
    lines = [(line, y) for line, y in found if line.strip() and not line.strip("W¶ \n")]
    assert sum(line.count("W") for line, _ in lines) == notes.count("W") and min(y for _, y in lines) > 70


def test_the_command_writes_what_the_page_does(plain, tmp_path):
    case = Case(plain.picture, entries={"structures": 2}, notes="Seen")
    (tmp_path / "case").write_bytes(casefile.dumps(case))
    assert main(["report", str(tmp_path / "case"), "-o", str(tmp_path / "a.pdf")]) == 0
    assert text((tmp_path / "a.pdf").read_bytes()) == text(report.render(case, plain))


def test_a_refused_image_gets_no_report(tmp_path, capsys):
    Image.new("RGB", (300, 300), "pink").save(tmp_path / "a.png")
    assert main(["report", str(tmp_path / "a.png"), "-o", str(tmp_path / "a.pdf")]) == 2
    assert "blank" in capsys.readouterr().err and not (tmp_path / "a.pdf").exists()
