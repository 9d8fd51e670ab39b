"""The dashboard in real Chromium, started as a user starts it, from another folder."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from dermapp import store
from dermapp.ui import details

expect.set_options(timeout=60_000)


def listening(address, port):
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0


@contextmanager
def serving(command, folder):
    """Run `command` with a free port as its last argument."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
    with (folder / "log").open("w") as log:
        arguments = [sys.executable, "-m", *command, str(port)]
        process = subprocess.Popen(arguments, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while not listening("127.0.0.1", port):
            assert process.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.1)
        yield port
    finally:
        process.kill()
        process.wait()
    assert "Traceback" not in (folder / "log").read_text()


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with serving(["dermapp", "--port"], tmp_path_factory.mktemp("elsewhere")) as port:
        yield port


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or playwright.chromium.executable_path
        if not os.path.exists(path):
            pytest.skip("needs Chromium: run `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, port):
    """A new user's page. Every test that uses it also holds that it asked no other host for anything."""
    page, hosts = browser.new_page(viewport={"width": 1366, "height": 768}), set()
    page.on("request", lambda request: hosts.add(urlsplit(request.url.removeprefix("blob:")).netloc))
    page.on("websocket", lambda websocket: hosts.add(urlsplit(websocket.url).netloc))
    page.route(lambda url: urlsplit(url).hostname != "localhost", lambda route: route.abort())
    page.goto(f"http://localhost:{port}")
    expect(page.locator("#verdict")).to_be_visible()
    yield page
    page.close()
    assert hosts - {""} == {f"localhost:{port}"}


def upload(page, name, content):
    page.set_input_files("input[type=file]", {"name": name, "mimeType": "application/octet-stream", "buffer": content})
    expect(page.locator("#file")).to_have_text(name)


def toggle(page, title):
    page.get_by_test_id("stSidebar").get_by_text(title).click()
    expect(page.locator(".findings")).to_contain_text(title)


def test_the_dashboard_listens_on_one_local_address(port):
    assert not listening("127.0.0.2", port)  # a server on every interface would answer here too


def test_so_does_streamlit_run_from_another_folder(tmp_path):
    with serving(["streamlit", "run", str(store.HOME / "app.py"), "--server.port"], tmp_path) as port:
        assert not listening("127.0.0.2", port)


def test_upload_toggle_result_all_on_the_first_screen(page, melanoma):
    upload(page, melanoma.name, melanoma.read_bytes())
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
        expect(page.get_by_role("tabpanel", name=title).locator("figure img, .main-svg").first).to_be_visible()


def test_a_bad_upload_hides_the_last_result(page, twins):
    upload(page, "good.bmp", twins[0])
    upload(page, "bad.bmp", twins[0][:5000])
    expect(page.locator(".summary")).to_contain_text("truncated or damaged")
    expect(page.locator("#verdict, figure, [role=tab]")).to_have_count(0)


def test_two_uploads_with_one_name_and_size_get_their_own_results(page, twins):
    assert len(twins[0]) == len(twins[1])
    upload(page, "lesion.bmp", twins[0])
    first = page.text_content(".findings")
    upload(page, "lesion.bmp", twins[1])
    expect(page.locator(".findings")).not_to_have_text(first)
    upload(page, "lesion.bmp", twins[0])
    expect(page.locator(".findings")).to_have_text(first)


def test_a_file_name_stays_text(page, twins):
    upload(page, "**a** ![b](c) <i>d :smile: $e$.bmp", twins[0])
    expect(page.locator("#file *")).to_have_count(0)


def test_the_image_toggles_and_settings_survive_a_change_of_page(page, twins):
    upload(page, "lesion.bmp", twins[0])
    toggle(page, "Histogram equalisation")
    toggle(page, "CLAHE")
    page.get_by_role("tabpanel").get_by_text("3", exact=True).click()
    expect(page.locator("#score")).to_contain_text("D = 3")
    page.get_by_role("tab", name="Before and after").click()
    expect(page.get_by_text("What the networks read")).to_be_visible()
    before = page.text_content(".summary")
    page.get_by_role("link", name="Benchmarks").click()
    expect(page.locator(".summary")).to_have_count(0)
    expect(page.locator("[data-test-script-state=notRunning]")).to_have_count(1)
    page.get_by_role("link", name="Analyze").click()
    expect(page.locator(".summary")).to_have_text(before)
    expect(page.get_by_text("What the networks read")).to_be_visible()
    toggle(page, "Hair removal")
    expect(page.locator("#file")).to_have_text("lesion.bmp")
