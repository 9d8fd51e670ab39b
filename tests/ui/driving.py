"""Working the pages under AppTest and in a browser."""

import re
from html import unescape

from playwright.sync_api import expect


def run(app):
    app.run()
    assert not app.exception
    return app


def markup(app):
    return "".join(element.proto.body for element in app.get("html") if "<style>" not in element.proto.body)


def words(app, section=None):
    html = markup(app)
    if section:
        html = re.search(rf'<section id="{section}".*?</section>', html)[0]
    return unescape(re.sub(r"<[^>]*>", "", html))


def upload(app, content, name="lesion.bmp"):
    app.file_uploader[0].set_value((name, content, "application/octet-stream"))
    return run(app)


def toggle(app, step, on=True):
    app.toggle(f"step-{step}").set_value(on)
    return run(app)


def choose(app, source):
    app.segmented_control("source").set_value(source)
    return run(app)


def settle(page):
    expect(page.locator("[data-test-script-state=notRunning]")).to_have_count(1)


def send(page, name, content):
    page.set_input_files("input[type=file]", {"name": name, "mimeType": "application/octet-stream", "buffer": content})
    expect(page.locator("#file")).to_have_text(name)


def answer(page, item, value):
    """By the item's name: a page arrives piece by piece, so its last choice so far may be another item's."""
    page.get_by_role("radiogroup", name=item).get_by_role("radio", name=value, exact=True).click()
