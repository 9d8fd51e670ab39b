"""Each user's job, from start to end, in Chromium."""

import io
import re
import shlex

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

import dermapp
from dermapp.cli import main
from dermapp.research import growth
from tests.ui.driving import answer, send, settle


def click(page, text):
    settle(page)
    page.get_by_text(text, exact=True).locator("visible=true").first.click()


def click_image(page, *points):
    page.wait_for_timeout(500)
    settle(page)
    image = page.locator("img.under")
    for x, y in points:
        box = image.bounding_box()
        image.click(position={"x": x * box["width"], "y": y * box["height"]})


def download(page, label):
    with page.expect_download(timeout=60_000) as waiting:
        page.get_by_role("button", name=label).click()
    return waiting.value.path().read_bytes()


def enter(page, label, value):
    field = page.get_by_role("spinbutton", name=label).last
    field.fill(value)
    field.press("Enter")


def attach(page, index, files):
    named = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]
    page.get_by_test_id("stMain").locator("input[type=file]").nth(index).set_input_files(named)


def test_a_dermatologists_visit(page, nevus, bitmap, gallery):
    send(page, nevus.name, nevus.read_bytes())
    verdict, diameter = page.text_content("#verdict"), page.text_content("#diameter")
    click(page, "Outline and scale")
    click_image(page, (0.5, 0.02))
    expect(page.locator(".pictures")).to_contain_text("your outline")
    click(page, "Undo")
    expect(page.locator(".pictures")).not_to_contain_text("your outline")
    expect(page.locator("#diameter")).to_have_text(diameter)

    click(page, "Crop")
    click_image(page, (0.1, 0.1), (0.2, 0.2))
    expect(page.locator(".summary")).to_contain_text("too small")
    click(page, "Undo")
    click(page, "Draw a new outline")
    click_image(page, (0.3, 0.5), (0.5, 0.25), (0.7, 0.5), (0.5, 0.75))
    page.get_by_role("button", name="Finish the outline").click()
    expect(page.locator(".pictures")).to_contain_text("your outline")
    click(page, "Ruler")
    enter(page, "Distance between", "5")
    click_image(page, (0.25, 0.9), (0.75, 0.9))
    expect(page.locator("#diameter")).to_contain_text(re.compile(r"(3\.9|4\.0|4\.1) mm"))
    assert page.text_content("#verdict") == verdict

    click(page, "Similar cases")
    expect(page.get_by_role("tabpanel", name="Similar").locator("figure img")).to_have_count(5)
    click(page, "Checklists and notes")
    answer(page, "Regression structures", "Present")
    expect(page.get_by_text("7-point checklist 1–10")).to_be_visible()
    page.get_by_role("textbox", name="Notes").fill("Žofia's *itchy* mole")
    page.get_by_role("textbox", name="Notes").blur()
    (sheet,) = PdfReader(io.BytesIO(download(page, "PDF report"))).pages
    assert "Žofia's *itchy* mole" in sheet.extract_text() and "present (CLINICIAN)" in sheet.extract_text()

    findings, saved = page.text_content(".findings"), download(page, "Save case")
    page.reload()
    send(page, "visit.dermapp", saved)
    expect(page.locator(".findings")).to_have_text(findings)
    click(page, "Checklists and notes")
    expect(page.get_by_role("textbox", name="Notes")).to_have_value("Žofia's *itchy* mole")

    first = dermapp.analyze(nevus).reading
    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_text("Later visit")).to_be_visible()
    attach(page, 0, {"may.jpg": nevus.read_bytes()})
    enter(page, "Image width", "12")
    attach(page, 1, {"june.bmp": bitmap(growth.grown(first.pixels, first.mask, 0.3))})
    expect(page.locator("#growth")).to_contain_text("needs a scale")
    enter(page, "Image width", "12")
    expect(page.locator("#growth")).to_contain_text("larger at the later visit")
    expect(page.get_by_role("slider", name="Slide between")).to_be_visible()

    click(page, "Several lesions of one patient")
    expect(page.get_by_text("Up to 20 lesions")).to_be_visible()
    attach(page, 0, {file.name: file.read_bytes() for file in sorted(gallery.iterdir())[:5]})
    expect(page.get_by_text("Odd one out")).to_have_count(1)


def test_a_researchers_comparison(page, gallery, tmp_path, monkeypatch):
    files = {file.name: file.read_bytes() for file in sorted(gallery.iterdir())[:10]}
    send(page, "00.jpg", files["00.jpg"])
    page.get_by_role("link", name="Preprocessing").click()
    expect(page.locator("#effects tr")).to_have_count(5)
    assert np.asarray(Image.open(io.BytesIO(download(page, "Export the figure")))).shape[1] == 4 * 610 + 10

    tiles = page.locator(".st-key-grid .nsewdrag")
    box = tiles.first.bounding_box()
    page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 0.3 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + 0.6 * box["height"], steps=4)
    page.mouse.up()
    page.wait_for_function(
        """() => { const {xaxis, xaxis4} = document.querySelector('.st-key-grid .js-plotly-plot')._fullLayout;
        return xaxis.range[0] > 50 && Math.abs(xaxis.range[0] - xaxis4.range[0]) < 1; }"""
    )

    expect(page.locator("code")).to_have_count(2)
    command, lines = page.locator("code").all_inner_texts()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "00.jpg").write_bytes(files["00.jpg"])
    exec(lines, names := {})
    assert main(shlex.split(command)[1:]) == 0
    assert pd.read_csv("scores.csv")["pipeline"].tolist() == list(names["results"])

    click(page, "Many images")
    expect(page.get_by_text("Labels, optional")).to_be_visible()
    attach(page, 0, files)
    rows = "".join(f"{index:02};{'mel' if index % 2 else 'nv'}\n" for index in range(11))
    attach(page, 1, {"labels.csv": f"Image;Label\n{rows}".encode()})
    expect(page.get_by_role("button", name="Remove labels.csv")).to_be_visible()
    click(page, "Run")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled after")).to_be_visible()
    click(page, "Run")
    expect(page.get_by_text("10 of 10 images were judged")).to_be_visible(timeout=180_000)
    expect(page.get_by_text("Change in AUC")).to_be_visible()
    expect(page.get_by_text("no image is named “10”")).to_be_visible()
    settle(page)
    assert len(pd.read_csv(io.BytesIO(download(page, "Download the scores")))) == 40


def test_a_teachers_lesson(page, data):
    page.get_by_role("link", name="Learn").click()
    expect(page.locator("#measures")).to_be_visible()
    page.get_by_role("slider", name="Colours").press("Home")
    expect(page.get_by_text("Colours: 4 of 6")).to_have_count(0)
    click(page, "LBP")
    circle = page.get_by_alt_text("The pixel's circle")
    before = circle.get_attribute("src")
    click_image(page, (0.3, 0.4))
    expect(circle).not_to_have_attribute("src", before)
    for name, step in (("GLCM", "3. Sum the table up"), ("Grad-CAM", "3. Smooth it over the image")):
        click(page, name)
        expect(page.get_by_text(step)).to_be_visible()
    click(page, "Quiz")
    for case in (1, 2):
        expect(page.get_by_text(f"Case {case}.")).to_be_visible()
        expect(page.locator("#diagnosis")).to_have_count(0)
        click(page, "Needs a closer look")
        expect(page.locator("#diagnosis")).to_contain_text("Neural network")
        click(page, "Next case")
    assert sum(map(int, re.findall(r"of (\d)", page.locator("#tally tr").nth(1).inner_text()))) == 2


def test_a_refused_page_is_cropped_to_its_lesion(page, bitmap, drawn):
    sheet = np.random.default_rng(0).integers(0, 256, (1350, 1800, 3), np.uint8)
    sheet[:450, :600] = drawn[0]
    send(page, "sheet.bmp", bitmap(sheet))
    expect(page.locator(".summary")).to_contain_text("Not judged")
    click(page, "Crop it")
    click_image(page, (0.01, 0.01), (0.32, 0.32))
    expect(page.locator("#verdict")).to_be_visible()
    expect(page.locator(".summary")).to_contain_text("This is a crop")
