import shutil

import pytest
from hypothesis import settings

import tonemeter
from support import FIXTURES, serving

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def general():
    return tonemeter.load()


@pytest.fixture(scope="session", params=["general", "precise"])
def network(request):
    """A model that reads word order."""
    return tonemeter.load(request.param)


@pytest.fixture(scope="session")
def server():
    with serving() as running:
        yield running


@pytest.fixture
def bundle(tmp_path):
    """A small bundle's folder, which a test may harm."""
    return shutil.copytree(FIXTURES / "lr-svm", tmp_path / "models" / "mine")


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
