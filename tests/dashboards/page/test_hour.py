"""From an alert to a published number."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect

from claimwatch.analytics.alerts import ledger
from claimwatch.analytics.alerts.messages import message
from claimwatch.dashboards.api.episodes import list_episodes
from tests.dashboards.page.desk import download, faults, figures, go, point_at, settle
from tests.dashboards.stormy import INSULT, STORM, put_stormy_days

pytestmark = pytest.mark.browser


def test_from_the_link_in_an_alert_to_an_audited_bulletin(store, url, page):
    put_stormy_days(store)
    list_episodes(store, "default")
    alert = message(store, ledger.entries(store, "default")[-1], "opened", url)
    page.goto(re.search(r"http://\S+", alert.body)[0])
    expect(page.locator(".lead h2")).to_have_text(re.compile("^22.+23 Jun 2022$"))

    # Look.
    expect(page.locator("#trigger .verdict")).to_have_text("Contrarian influencerSuggested")
    page.get_by_label("Trigger").select_option("political event")
    page.get_by_label("Why").fill("A vote was held that day.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#trigger")).to_contain_text("Set by an analyst")
    expect(page.locator(".blurred")).to_have_text([INSULT])
    assert faults(page) == []
    page.locator("#shifts").get_by_role("link", name="Extreme weather is not linked").click()
    expect(page.locator("#count")).to_have_text("96 posts")
    expect(page.get_by_role("link", name="Rebuttal")).to_have_attribute(
        "href", re.compile("^https")
    )
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".post")).to_have_count(46)

    # Check: 48 texts of their own, and one that was reposted.
    page.locator("#scene").get_by_role("link", name="Review").click()
    progress = page.locator(".caption [role=status]")
    expect(progress).to_have_text("0 reviewed49 texts waiting")
    assert faults(page) == []
    for keys, reviewed in [(["Enter"], 1), (["j", "5", "3", "n", "Enter"], 2), (["Enter"], 3)]:
        for key in keys:
            page.keyboard.press(key)
        expect(progress).to_contain_text(f"{reviewed} reviewed")
    page.keyboard.press("u")
    expect(progress).to_have_text("2 reviewed46 texts waiting")
    saved = download(page, page.get_by_role("link", name="Download the reviews"))
    rows = csv.DictReader(io.StringIO(saved.decode("utf-8-sig")))
    assert [(r["claim"], r["stance"]) for r in rows] == [("1_7", "oppose"), ("5_3", "neutral")]

    # Correct the number. The reviewer finds that the model is wrong about every repost.
    go(page, "Audit")
    page.get_by_label("Posts in the sample").fill("30")
    page.get_by_role("button", name="Draw the sample").click()
    expect(page.locator(".tally")).to_have_text("Post 1 of 30")
    assert faults(page) == []
    for number in range(1, 31):
        expect(page.locator(".tally")).to_have_text(f"Post {number} of 30")
        assert not page.locator("#scene :is(.tag, .blurred, .byline)").count()
        page.keyboard.press("y" if page.inner_text("#blind .wording").startswith("Just") else "n")
    expect(page.locator("#outcome strong").nth(1)).to_have_text("51.5%")
    audited = page.locator("#outcome strong").first.inner_text()
    assert float(audited.rstrip("%")) < 51.5
    assert faults(page) == []
    page.locator("#scene").get_by_role("link", name="Overview").click()
    expect(figures(page)).to_have_text(["198", "51.5%", audited, "3.0%", "2"])

    # Publish.
    go(page, "Publish")
    page.get_by_role("button", name="Copy the summary").click()
    expect(page.locator("#bulletin")).to_contain_text("Copied")
    assert "blind review of 30 posts" in page.evaluate("navigator.clipboard.readText()")
    bulletin = download(page, page.get_by_role("link", name="Download")).decode()
    assert audited in bulletin and "A vote was held" in bulletin and "Heckler" not in bulletin
    assert len(download(page, page.get_by_role("link", name="JSON Lines")).splitlines()) == 198
    assert faults(page) == []


# For each link that opens posts: the count that stands in it or beside it, and the API's.
_CLAIMED_AND_FOUND = """async () => {
  const pairs = new Map();
  for (const link of document.querySelectorAll("a.opens")) {
    const beside = link.closest(".bar")?.parentElement.nextElementSibling;
    const shown = (beside ?? link).textContent.match(/^(?:.* · )?([\\d,]+)(?: posts?)?$/)?.[1];
    if (shown) pairs.set(shown + link.search, [Number(shown.replaceAll(",", "")), link.search]);
  }
  const count = async (query) => (await (await fetch(`api/posts${query}&limit=1`)).json()).count;
  return Promise.all([...pairs.values()].map(async ([n, query]) => [n, await count(query)]));
}"""


def test_every_number_opens_as_many_posts_and_the_url_keeps_the_view(store, url, page):
    put_stormy_days(store)
    page.goto(url)
    # The mean of the daily shares is 15.6%.
    expect(figures(page)).to_have_text(["714", "23.2%", "\N{EN DASH}", "0.8%", "23"])
    expect(page.locator("#headline")).to_contain_text("The model's estimate")
    expect(page.locator("#share .legend")).to_contain_text("Expected")
    expect(page.locator(".mixed")).to_have_count(0)
    point_at(page, "volume", 4)
    expect(page.locator("#volume .tip")).to_contain_text("5 Jun 2022: no data")
    data = download(page, page.get_by_role("button", name="Download Posts a day as data"))
    assert b'"2022-06-04","whole",24,"test"\r\n"2022-06-05","gap",,\r\n' in data
    image = download(page, page.get_by_role("button", name="Download Posts a day as an image"))
    assert image.startswith(b"\x89PNG") and len(image) > 5000

    point_at(page, "volume", 22)
    page.mouse.down()
    point_at(page, "volume", 21)
    page.mouse.up()
    expect(figures(page).first).to_have_text("198")
    page.get_by_label("Reposts").select_option("false")
    expect(page).to_have_url(f"{url}?dataset=default&{STORM}&reposts=false")
    page.reload()
    expect(figures(page).first).to_have_text("150")

    for height, posts in [(0.05, 24), (0.9, 3)]:  # each part of a stacked bar is its own family
        point_at(page, "families", 21, height=height)
        expect(page.locator("#families .tip")).to_contain_text(f"Open {posts} posts")
        page.mouse.down()
        page.mouse.up()
        expect(page.locator("#count")).to_have_text(f"{posts} posts")
        page.go_back()
        expect(figures(page).first).to_have_text("150")

    page.get_by_role("link", name="By hour").click()
    expect(page.locator("#volume h2")).to_have_text("Posts an hour")
    settle(page)
    for key in ("Home", "ArrowRight", "Enter"):
        page.locator("#volume .chart").press(key)
    expect(page.locator("#count")).to_have_text("3 posts")
    expect(page.locator(".chip")).to_contain_text("22 Jun 2022, 01:00")

    for view in (f"{STORM}&reposts=false", "view=accounts&hate=true", "view=claims&claim=1_7"):
        page.goto(f"{url}?{view}")
        settle(page)
        pairs = page.evaluate(_CLAIMED_AND_FOUND)
        assert pairs and all(shown == found for shown, found in pairs), (view, pairs)
