"""The dashboard in real Chromium, started as a user starts it, from another folder."""

import time
from urllib.request import urlopen

from playwright.sync_api import expect

import dermapp
from dermapp import example, overlays, store
from dermapp.research.server import listening, serving
from dermapp.ui import details, markup
from dermapp.words import percent
from tests.ui.driving import answer, send, settle


def toggle(page, title):
    page.get_by_test_id("stSidebar").get_by_text(title).click()
    expect(page.locator(".findings")).to_contain_text(title)


def test_the_dashboard_listens_on_one_local_address(port):
    assert not listening("127.0.0.2", port)  # a server on every interface would answer here too


def test_so_does_streamlit_run_from_another_folder(tmp_path):
    with serving(["streamlit", "run", str(store.HOME / "app.py"), "--server.port"], tmp_path) as (port, _):
        assert not listening("127.0.0.2", port)


def test_a_link_to_a_page_of_a_fresh_server_opens_it_under_the_usual_bar(browser, tmp_path):
    with serving(["dermapp", "--port"], tmp_path) as (port, _):
        page = browser.new_page()
        page.goto(f"http://localhost:{port}/compare")
        expect(page.get_by_text("Earlier visit")).to_be_visible()
        expect(page.get_by_role("link", name="Benchmarks", exact=True)).to_be_visible()
        expect(page.get_by_test_id("stSidebarNav")).to_have_count(0)
        page.close()


def test_upload_toggle_result_all_on_the_first_screen(page, melanoma):
    send(page, melanoma.name, melanoma.read_bytes())
    verdict, cnn = page.inner_text("#verdict"), page.inner_text("#cnn")
    image = page.locator(".pictures img").first.get_attribute("src")
    for title in ("Hair removal", "Colour constancy", "Histogram equalisation", "Gaussian blur"):
        toggle(page, title)
    assert page.inner_text("#verdict") == verdict and page.inner_text("#cnn") != cnn
    assert page.locator(".pictures img").first.get_attribute("src") != image
    expect(page.locator(".summary")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Deploy")).to_have_count(0)


def test_every_tab_draws(page):
    for title in details.TABS:
        page.get_by_role("tab", name=title).click()
        expect(page.get_by_role("tabpanel", name=title).locator("img, .main-svg, .card").first).to_be_visible()


def test_a_bad_upload_hides_the_last_result(page, twins):
    send(page, "good.bmp", twins[0])
    send(page, "bad.bmp", twins[0][:5000])
    expect(page.locator(".summary")).to_contain_text("truncated or damaged")
    expect(page.locator("#verdict, figure, [role=tab]")).to_have_count(0)


def test_two_uploads_with_one_name_and_size_get_their_own_results(page, twins):
    assert len(twins[0]) == len(twins[1])
    send(page, "lesion.bmp", twins[0])
    first = page.text_content(".findings")
    send(page, "lesion.bmp", twins[1])
    expect(page.locator(".findings")).not_to_have_text(first)
    send(page, "lesion.bmp", twins[0])
    expect(page.locator(".findings")).to_have_text(first)


def test_a_file_name_stays_text(page, twins):
    send(page, "**a** ![b](c) <i>d :smile: $e$.bmp", twins[0])
    expect(page.locator("#file *")).to_have_count(0)


def test_the_image_toggles_and_settings_survive_a_change_of_page(page, twins):
    send(page, "lesion.bmp", twins[0])
    toggle(page, "Histogram equalisation")
    toggle(page, "CLAHE")
    answer(page, "D: structures", "3")
    expect(page.locator("#score")).to_contain_text("D = 3")
    page.get_by_role("tab", name="Before and after").click()
    expect(page.get_by_text("What the networks read")).to_be_visible()
    before = page.text_content(".summary")
    page.get_by_role("link", name="Benchmarks").click()
    expect(page.locator(".summary")).to_have_count(0)
    settle(page)
    page.get_by_role("link", name="Analyze").click()
    expect(page.locator(".summary")).to_have_text(before)
    expect(page.get_by_text("What the networks read")).to_be_visible()
    toggle(page, "Hair removal")
    expect(page.locator("#file")).to_have_text("lesion.bmp")


def test_twenty_users_at_once_each_get_their_own_result(browser, port, bitmap):
    files = [bitmap(example.draw(example.Drawing(colors=1 + seed % 6, seed=seed))[0]) for seed in range(20)]
    pages = [browser.new_page() for _ in files]
    for page in pages:
        page.goto(f"http://localhost:{port}")
        page.locator("input[type=file]").wait_for(state="attached", timeout=120_000)
    for page, content in zip(pages, files, strict=True):
        page.set_input_files("input[type=file]", {"name": "a.bmp", "mimeType": "image/bmp", "buffer": content})
    for page, content in zip(pages, files, strict=True):
        own = dermapp.analyze(content)
        expect(page.locator("#file")).to_have_text("a.bmp")
        expect(page.locator(".gauges")).to_contain_text(percent(own.verdict.probabilities["melanoma"]))
        picture = page.locator(".pictures img").first.get_attribute("src")
        assert picture == markup.data_url(overlays.outline(own.reading.pixels, own.reading.mask))
        page.close()


def test_a_users_upload_is_dropped_after_they_leave(browser, tmp_path, twins):
    def held():
        with urlopen(f"http://localhost:{port}/_stcore/metrics") as reply:
            return "UploadedFileManager" in reply.read().decode()

    with serving(["dermapp", "--port"], tmp_path, STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="5") as (port, _):
        page = browser.new_page()
        page.goto(f"http://localhost:{port}")
        send(page, "lesion.bmp", twins[0])
        assert held()
        page.close()
        deadline = time.monotonic() + 60
        while held():
            assert time.monotonic() < deadline
            time.sleep(0.5)
