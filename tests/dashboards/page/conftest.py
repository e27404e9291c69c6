import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from claimwatch.cli.serving import serving
from tests.required import require

PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    require(path, "Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    """Any script error, breach of the policy or request to another host fails the test."""
    # West of UTC, where a day read as local time would be the day before.
    page = browser.new_page(
        timezone_id="America/Los_Angeles",
        reduced_motion="reduce",
        permissions=["clipboard-read", "clipboard-write"],
    )
    page.set_default_timeout(PATIENCE_MS)
    page.clock.install()
    faults, hosts = [], set()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    yield page
    page.close()
    assert (faults, hosts) == ([], {"127.0.0.1"})


@pytest.fixture
def url(store):
    with serving(store, "default", "127.0.0.1", 0) as url:
        yield url
