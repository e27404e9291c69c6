import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from claimwatch.cli.serving import serving
from tests.dashboards.stormy import put_stormy_days
from tests.invented import labelled, post, put
from tests.required import require

pytestmark = pytest.mark.browser

PATIENCE_MS = 90_000
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    require(path, "Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """Any script error, breach of the policy or request to another host fails the test."""
    # West of UTC, where a day read as local time would be the day before.
    page = browser.new_page(timezone_id="America/Los_Angeles")
    page.set_default_timeout(PATIENCE_MS)
    page.clock.install()
    faults, hosts = [], set()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    yield page
    page.close()
    assert (faults, hosts) == ([], {"127.0.0.1"})


@pytest.fixture
def url(store):
    with serving(store, "default", "127.0.0.1", 0) as url:
        yield url


def figures(page):
    return page.locator("#headline strong")


def terms(page):
    return page.locator("#words .bar")


def point_at(page, chart, column, columns=10):
    box = page.locator(f"#{chart} .u-over").bounding_box()
    page.mouse.move(box["x"] + box["width"] * (column + 0.5) / columns, box["y"] + 20)


def next_update(page):
    """Skip the wait, once the page has finished its last update and so has begun to wait."""
    expect(page.locator("#updated")).to_contain_text("Updated")
    page.clock.fast_forward(10_000)


def test_dragging_picks_a_range_that_the_url_keeps(store, url, page):
    put_stormy_days(store)
    page.goto(url)
    everything = ["300", "24.3%", "73", "0.0%", "8"]  # the mean of the daily shares is 17.6%
    expect(figures(page)).to_have_text(everything)
    expect(page.locator("#headline")).to_contain_text("sampling error only")
    expect(page.locator("#share .note")).to_contain_text("by model test")
    expect(page.locator("#mixed")).to_be_hidden()

    point_at(page, "volume", 8)
    page.mouse.down()
    point_at(page, "volume", 7)
    page.mouse.up()
    storm = ["144", "37.5%", "54", "0.0%", "2"]
    expect(figures(page)).to_have_text(storm)
    expect(terms(page)).to_have_text(["cyclone", "weather"])
    expect(page.locator("#claims tbody tr").first).to_have_text(
        "Extreme weather is not linked4888.9%"
    )

    page.get_by_role("button", name="Contrarian", exact=True).click()
    page.get_by_role("button", name="Extreme weather is not linked").click()
    expect(page).to_have_url(
        f"{url}?dataset=default&from=2022-06-08&to=2022-06-09&among=contrarian&claim=1_7"
    )
    page.reload()
    expect(terms(page)).to_have_text(["weather"])
    expect(page.locator("#claim-days .legend")).to_have_text("Extreme weather is not linked")

    page.get_by_role("button", name="Clear range").click()
    expect(figures(page)).to_have_text(everything)
    page.go_back()
    expect(figures(page)).to_have_text(storm)


def test_typed_dates_pick_a_range_and_a_gap_is_never_zero(store, url, page):
    put_stormy_days(store)
    page.goto(f"{url}?from=2022-13-45&to=soon&show=range&among=x&claim=constructor")
    expect(page.locator("#volume .legend li")).to_have_text(["Partial day", "No data"])
    point_at(page, "share", 0)
    expect(page.locator("#share .tip")).to_contain_text("1 Jun 2022 (partial day)")
    expect(page.locator("#share .tip")).to_contain_text("1 of 12")
    point_at(page, "volume", 4)
    expect(page.locator("#volume .tip")).to_contain_text("5 Jun 2022: no data")

    page.get_by_label("From").fill("2022-06-05")
    expect(figures(page).first).to_have_text("216")
    page.get_by_label("To", exact=True).fill("2022-06-02")
    expect(page.locator("#bad-range")).to_be_visible()
    page.get_by_label("To", exact=True).fill("2022-06-05")
    expect(figures(page)).to_have_text(["\N{EN DASH}"] * 4 + ["0"])
    expect(page.locator("#bad-range")).to_be_hidden()
    expect(page.locator("#words .message")).to_have_text("No posts in these days.")

    page.get_by_label("Days to chart").select_option("range")
    expect(page.locator("#volume .legend li")).to_have_text(["No data"])


def test_narrowed_gaps_keep_their_dates_and_mixed_models_are_named(store, url, page):
    put(store, [post(at="2021-01-01T12:00"), labelled(post(at="2022-06-01T12:00"), model="newer")])
    page.goto(url)
    expect(page.locator("#mixed")).to_contain_text("(newer, test)")
    expect(page.locator("#volume .legend")).to_contain_text("gaps are narrowed")
    point_at(page, "volume", 2, columns=4)
    page.mouse.down()
    point_at(page, "volume", 3, columns=4)
    page.mouse.up()
    expect(page).to_have_url(f"{url}?dataset=default&from=2022-05-31&to=2022-06-01")


def test_an_empty_store_says_what_to_do_and_fills_in_by_itself(store, url, page):
    page.goto(url)
    expect(page.locator("#empty")).to_contain_text("claimwatch replay FILE")
    expect(page.locator("#board")).to_be_hidden()
    put(store, [post()])
    next_update(page)
    expect(figures(page).first).to_have_text("1")
    expect(page.locator("#empty")).to_be_hidden()


def test_a_lost_server_is_announced_and_its_return_is_noticed(store, page):
    put(store, [post()])
    with serving(store, "default", "127.0.0.1", 0) as url:
        page.goto(url)
        expect(page.locator("#updated")).to_contain_text("Updated")
    next_update(page)
    expect(page.locator("#failure")).to_contain_text("not answering")
    expect(page.locator("#failure")).to_contain_text("may be out of date")
    expect(figures(page).first).to_have_text("1")
    page.get_by_label("From").fill("2022-05-01")
    expect(page.locator("#board")).to_be_hidden()  # its numbers belong to another range

    put(store, [post()])
    with serving(store, "default", "127.0.0.1", urlsplit(url).port):
        next_update(page)
        expect(figures(page).first).to_have_text("2")
        expect(page.locator("#failure")).to_be_hidden()


def test_markup_stays_text_and_fits_a_phone(store, url, page):
    calm = [post("Calm", "2022-06-01T12:00") for _ in range(30)]
    marked = [
        labelled(post(MARKUP, "2022-06-02T12:00"), terms=[MARKUP], model=MARKUP) for _ in range(30)
    ]
    put(store, calm + marked, MARKUP)
    put(store, [post()], "demo")
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{url}?dataset=demo")
    expect(page.locator("#invented")).to_be_visible()

    page.get_by_label("Dataset").select_option(label=MARKUP)
    expect(figures(page).first).to_have_text("60")
    page.get_by_label("From").fill("2022-06-02")
    expect(terms(page)).to_have_text([MARKUP])
    expect(page.locator("#mixed")).to_contain_text(MARKUP)
    expect(page.locator("#invented")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.goto(f"{url}?dataset={MARKUP}2")
    expect(page.locator("#empty h2")).to_contain_text(MARKUP)
    expect(page.locator("#how-replay")).to_have_text("claimwatch replay FILE --dataset NAME")
