"""The speed benchmark: `python -m dermapp.research.speed BASELINE.py [PART...]`. Needs the test extra and Linux."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from playwright.sync_api import sync_playwright

import dermapp
from dermapp import datasets
from dermapp.commands import chosen
from dermapp.preprocess import STEPS
from dermapp.research.server import serving

_DERMAPP = (sys.executable, "-m", "dermapp")
_SMALL, _LARGE = "ISIC_0024310.jpg", "ISIC_0097997.jpg"
#: Runs in the page: the milliseconds from a click until the first screen has changed and been painted.
_REDRAW = """element => new Promise(done => {
    const text = () => document.querySelector('.findings')?.textContent, before = text(), start = performance.now();
    const check = () => text() && text() !== before ? setTimeout(() => done(performance.now() - start))
        : requestAnimationFrame(check);
    element.click();
    check();
})"""


def _upload(name: str) -> Path:
    return datasets.root() / "uploads" / name


def _seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def _run(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def _row(work: str, seconds: float, baseline: float | None = None) -> None:
    versus = f"{baseline:.2f} s | {baseline / seconds:.1f}×" if baseline else "| "
    print(f"| {work} | {seconds:.2f} s | {versus} |", flush=True)


@cache
def _stock(script: Path, name: str) -> float:
    return json.loads(_run(sys.executable, script, _upload(name), 7))["total"]


def warm(options: argparse.Namespace) -> None:
    for title, name in (("600 × 450", _SMALL), ("12 megapixels", _LARGE)):
        work = partial(dermapp.analyze, _upload(name), list(STEPS))
        work()
        _row(f"Warm analysis, all four steps, {title}", _seconds(work, 15), _stock(options.baseline, name))
    _row("Warm analysis, no steps", _seconds(partial(dermapp.analyze, _upload(_SMALL)), 15))


def cold(options: argparse.Namespace) -> None:
    image = _upload(_SMALL)
    stock = _seconds(partial(_run, sys.executable, options.baseline, image))
    _row("`dermapp analyze`, cold", _seconds(partial(_run, *_DERMAPP, "analyze", image), 5), stock)
    for command in (["report", image, "-o", options.work / "a.pdf"], ["compare", image, "--pipelines", "hair"]):
        _row(f"`dermapp {command[0]}`, cold", _seconds(partial(_run, *_DERMAPP, *command), 3))
    _row("`dermapp benchmarks`, cold", _seconds(partial(_run, *_DERMAPP, "benchmarks"), 3))


def folder(options: argparse.Namespace) -> None:
    """Links to PH2's 768 × 576 originals, timed from the start of the process."""
    originals, images = datasets.ph2()["path"], options.work / "images"
    images.mkdir()
    for index in range(options.images):
        os.symlink(Path(originals[index % len(originals)]).absolute(), images / f"{index:06}.jpg")
    command = [*_DERMAPP, "analyze", images, "--table", options.work / "table.csv"]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max([peak, *(child.memory_info().rss for child in process.children())])
            time.sleep(0.5)
    if process.returncode:
        raise RuntimeError("The folder's analysis failed.")
    each = (time.perf_counter() - start) / options.images
    title = f"An image in a folder of {options.images:,} (peak {peak / 2**20:.0f} MB a worker)"
    _row(title, each, _stock(options.baseline, _SMALL))


@contextmanager
def _dashboard(work: Path, **variables: str) -> Iterator[tuple[Callable[[], Any], psutil.Process]]:
    """A way to open a new user's page with an image uploaded, and the server's process."""
    with serving(["dermapp", "--port"], work, **variables) as (port, pid), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def visit() -> Any:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(f"http://localhost:{port}")
            page.set_input_files("input[type=file]", _upload(_SMALL))
            page.locator("#file", has_text=_SMALL).wait_for()
            return page

        yield visit, psutil.Process(pid)


def page(options: argparse.Namespace) -> None:
    with _dashboard(options.work) as (visit, _):
        tab = visit()

        def toggle(title: str) -> float:
            tab.wait_for_timeout(1000)
            return tab.get_by_role("switch", name=title).evaluate(_REDRAW) / 1000

        def opened(element: Any, sign: str) -> float:
            tab.wait_for_timeout(1000)
            return _seconds(lambda: (element.dispatch_event("click"), tab.locator(sign).first.wait_for()))

        titles = [step.title for step in STEPS.values()]
        _row("A toggle, click to redrawn page", median(map(toggle, titles)), _stock(options.baseline, _SMALL))
        _row("A toggle back", median(map(toggle, reversed(titles))))
        for name, sign in {"Similar cases": ".five img", "Texture": ".main-svg", "Papers' models": "#paper"}.items():
            _row(f"Tab: {name}, first time", opened(tab.get_by_role("tab", name=name), sign))
        signs = {
            "Benchmarks": ".wide",
            "Preprocessing": "#effects",
            "Learn": "#measures",
            "Compare": "text=Later visit",
        }
        for name, sign in signs.items():
            _row(f"Page: {name}, first time", opened(tab.get_by_role("link", name=name), sign))


def memory(options: argparse.Namespace) -> None:
    with _dashboard(options.work, STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="5") as (visit, server):
        sizes = []
        for count in (1, 20):
            tabs = [visit() for _ in range(count)]
            sizes.append(server.memory_info().rss // 2**20)
            for tab in tabs:
                tab.close()
            time.sleep(8)
            sizes.append(server.memory_info().rss // 2**20)
    print(f"\nThe server held {sizes[1]} MB before 20 users came, {sizes[2]} MB with them, and {sizes[3]} MB after.")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (warm, cold, folder, page, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", type=Path, help="a script that takes IMAGE [REPEATS] and prints JSON with a total")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--images", type=int, default=1000, help="in the folder (default: %(default)s)")
    arguments = parser.parse_args()
    print("| Work | dermapp | Baseline | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        arguments.work = Path(scratch)
        for part_name in chosen(arguments.parts, tuple(parts), "part"):
            parts[part_name](arguments)
