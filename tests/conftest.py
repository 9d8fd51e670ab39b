import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("DERMAPP_DATA"):
        pytest.skip("needs real images in DERMAPP_DATA")
    return Path(os.environ["DERMAPP_DATA"])


@pytest.fixture(scope="session")
def melanoma(data):
    return data / "uploads" / "ISIC_0024310.jpg"


@pytest.fixture(scope="session")
def nevus(data):
    return data / "uploads" / "ISIC_0024306.jpg"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped in CI: {report.longrepr}"
    return report
