"""A figure reads the same on the page as in a bulletin or a terminal."""

import re

import pytest
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from claimwatch.analytics.audit import sample
from claimwatch.analytics.reviews.review import Review
from claimwatch.dashboards.report.wording import signed
from claimwatch.records import Removal
from claimwatch.rounding import percent
from claimwatch.store import removals
from tests.dashboards.stormy import STORM, client_of, put_stormy_days
from tests.invented import post, put

pytestmark = pytest.mark.browser

_WRITTEN = """async ([name, values]) => values.map((await import("./static/format.js"))[name])"""


def test_the_page_rounds_alike_names_a_peak_and_gives_the_bulletins_rise(store, url, page):
    put_stormy_days(store)
    put(store, [post("Cyclone", "2022-06-10T12:00")])
    page.goto(f"{url}?{STORM}")
    # The claims beside it are of both days.
    expect(page.locator("#episodes li p")).to_contain_text("Peaks: ")

    rise = "125"  # 54 posts in 198, against 1 in 457
    row = page.locator("#words tr", has=page.get_by_role("link", name="cyclone", exact=True))
    expect(row.locator("td").last).to_have_text(f"{rise}\N{MULTIPLICATION SIGN}")
    cells = LexborHTMLParser(client_of(store).get(f"/api/report?{STORM}").text).css("#words td")
    assert re.search(rf"cyclone 54 {rise} ", " ".join(cell.text() for cell in cells) + " ")

    shares = [part / whole for whole in (16, 80, 2000, 3000) for part in range(whole + 1)]
    assert page.evaluate(_WRITTEN, ["percent", shares]) == list(map(percent, shares))
    points = [n / 100 for n in range(-200, 200)]
    assert page.evaluate(_WRITTEN, ["signed", points]) == list(map(signed, points))
    assert page.evaluate(_WRITTEN, ["playTime", [5, 605.9, 3725]]) == ["0:05", "10:05", "1:02:05"]


def test_an_audit_is_listed_as_finished_though_a_drawn_post_was_deleted(store, url, page):
    put(store, [post(key=str(n)) for n in range(30)])
    audit = sample.draw(store, "default")
    removals.write(store, [Removal(platform="x", kind="post", target="0")])
    sample.answer(store, audit, {item.id: Review() for item in sample.items(store, audit)})
    page.goto(f"{url}?view=audit")
    expect(page.locator("#scene td .tag")).to_have_text("29 answered")
