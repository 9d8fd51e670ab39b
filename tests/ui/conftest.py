import io
import os
import shutil
from urllib.parse import urlsplit

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from streamlit.testing.v1 import AppTest

from dermapp import example, store
from dermapp.research.server import serving
from tests.ui.driving import run

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def bitmap():
    """Encodes pixels as BMP, in which all images of one shape have the same size."""

    def encode(pixels):
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, "BMP")
        return file.getvalue()

    return encode


@pytest.fixture(scope="session")
def twins(bitmap):
    """Two different lesions in files of the same size."""
    plain = example.Drawing(asymmetry=0, border=0, colors=1, hair=0)
    return [bitmap(example.draw(drawing)[0]) for drawing in (example.Drawing(seed=1), plain)]


@pytest.fixture
def app():
    return run(AppTest.from_file(store.HOME / "app.py", default_timeout=120))


@pytest.fixture(scope="session")
def port(tmp_path_factory):
    with serving(["dermapp", "--port"], tmp_path_factory.mktemp("elsewhere")) as (port, _):
        yield port


@pytest.fixture(scope="package")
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
