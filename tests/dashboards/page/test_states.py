"""The page when the store is empty, the server is lost, or the posts are not what one hopes."""

from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from claimwatch.cli.serving import serving
from claimwatch.records import Coverage
from claimwatch.store import coverage
from tests.dashboards.page.desk import after_an_update, faults, figures, go, point_at, settle
from tests.dashboards.stormy import INSULT, put_stormy_days, put_video
from tests.invented import labelled, post, put

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


def test_an_empty_store_fills_in_by_itself_and_a_lost_server_is_announced(store, page):
    with serving(store, "default", "127.0.0.1", 0) as url:
        page.goto(url)
        expect(page.locator("#empty")).to_contain_text("claimwatch replay FILE")
        put(store, [post()])
        after_an_update(page, page.locator("#headline"), "1 scored")
        settle(page)
    after_an_update(page, page.locator("#failure"), "not answering")
    expect(page.locator("#failure")).to_contain_text("may be out of date")
    expect(figures(page).first).to_have_text("1")
    page.get_by_label("From").fill("2022-05-01")
    expect(page.locator("#headline")).to_contain_text("not answering")
    expect(figures(page)).to_have_count(0)  # they belong to another range

    put(store, [post()])
    with serving(store, "default", "127.0.0.1", urlsplit(url).port):
        after_an_update(page, page.locator("#headline"), "2 scored")
        expect(page.locator("#failure")).to_be_hidden()
        put(store, [post()])
        after_an_update(page, page.locator("#headline"), "3 scored")


def test_a_gap_is_never_zero_and_two_models_are_never_silently_mixed(store, url, page):
    put(store, [post(at="2021-01-01T12:00"), labelled(post(at="2022-06-01T12:00"), model="newer")])
    page.goto(f"{url}?from=2022-13-45&to=soon&view=constructor&zoom=constructor&latest=-1")
    expect(page.locator("#volume .legend")).to_contain_text("gaps are narrowed")
    for chart in ("share", "volume", "families", "stance", "hate"):
        expect(page.locator(f"#{chart} .legend")).to_contain_text("The model changes")
    point_at(page, "share", 3, columns=4)
    expect(page.locator("#share .tip")).to_contain_text("Modelnewer")
    page.locator(".mixed").get_by_role("link", name="newer").click()
    expect(figures(page).first).to_have_text("1")
    expect(page.locator(".mixed")).to_have_count(0)

    page.get_by_label("To", exact=True).fill("2020-06-02")
    expect(page.locator("#bad-range")).to_be_visible()
    page.goto(f"{url}?from=2022-01-01&to=2022-01-02")
    expect(figures(page)).to_have_text(["\N{EN DASH}"] * 4 + ["0"])
    page.goto(f"{url}?claim=constructor")
    expect(page.locator("#headline")).to_contain_text("claim must be one of")


def test_markup_stays_text_only_http_is_a_link_and_hate_is_blurred(store, url, page):
    text = f"{MARKUP} javascript:alert(1) (https://news.example/a)."
    fields = {"author": MARKUP, "platform": MARKUP, "url": "javascript:alert(1)"}
    calm = [post("Calm", "2022-06-01T12:00") for _ in range(30)]
    marked = [post(text, "2022-06-02T12:00", **fields | {"author_id": str(n)}) for n in range(30)]
    rude = post(INSULT, "2022-06-02T13:00", author="Émile Z")
    rude = labelled(rude, hate=True, hate_target="individual")
    put(store, [*calm, *(labelled(p, terms=[MARKUP], model=MARKUP) for p in marked), rude], "demo")
    put_video(store, MARKUP, MARKUP, "demo")
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{url}?dataset=demo&from=2022-06-02&to=2022-06-02")
    expect(page.locator("#invented")).to_be_visible()
    expect(page.locator(".mixed")).to_contain_text(MARKUP)
    page.locator("#words").get_by_role("link", name=MARKUP).click()
    expect(page.locator(".wording")).to_have_text([text] * 30)
    links = page.locator(".post a:not([href^='?'])").evaluate_all("all => all.map(a => a.href)")
    assert set(links) == {"https://news.example/a"}
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_role("link", name="Clear filters").click()
    expect(page.locator(".blurred")).to_have_css("filter", "blur(6px)")
    page.get_by_role("button", name="Show the text").click()
    expect(page.locator(".wording").first).to_have_text(INSULT)
    page.get_by_role("button", name="Edit labels").first.click()
    for key in ("5", "2", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".reviewed")).to_contain_text("The movement is alarmist")

    page.get_by_role("link", name="Émile Z").click()
    expect(page.locator("#count")).to_have_text("1 post")
    page.go_back()

    go(page, "Accounts")
    expect(page.locator("#accounts")).to_contain_text(MARKUP)
    go(page, "Videos")
    page.get_by_role("link", name=MARKUP).click()
    expect(page.locator(".segments")).to_contain_text(f"{MARKUP}Oppose (negative framing)")
    expect(page.locator("#scene .notice")).to_contain_text("does not mean denial")
    expect(page.locator(".blurred")).to_have_text(INSULT)

    page.goto(f"{url}?dataset={MARKUP}")
    expect(page.locator("#empty h2")).to_contain_text(MARKUP)
    expect(page.locator("#empty code").first).to_have_text("claimwatch replay FILE --dataset NAME")


def test_an_episode_of_hours_opens_the_posts_of_those_hours(store, url, page):
    put_stormy_days(store)
    start, end = (datetime(2022, 6, 22, hour, tzinfo=UTC) for hour in (9, 12))
    coverage.write(store, "default", [Coverage(source="x", start=start, end=end, complete=True)])
    times = {"step": "hour", "start": start, "end": end, "peak": start}
    episode = {"dataset": "default", "id": "2022-06-22T09", "signals": ["volume"], "summary": "Up"}
    store.insert("episode_states", [episode | times])
    page.goto(f"{url}?episode=2022-06-22T09")
    expect(page.locator(".lead h2")).to_contain_text("22 Jun 2022, 09:00")
    expect(page.locator("#collection")).to_contain_text("Collection has stopped")
    posts = page.locator("#explanation dd").first
    expect(posts.locator("strong")).to_have_text("12")
    expect(page.locator("#shifts tbody tr").first).to_contain_text("not linked6")  # the day has 48
    expect(page.locator("#explanation")).to_contain_text("in the whole of 22 Jun 2022")
    posts.locator("a").click()
    expect(page.locator("#count")).to_have_text("12 posts")
    page.get_by_role("link", name="22 Jun 2022, 09:00").click()
    expect(page.locator("#count")).to_have_text("99 posts")


def test_a_reader_logs_in_to_the_view_of_a_link_and_is_offered_no_writing(store, page, monkeypatch):
    monkeypatch.setenv("CLAIMWATCH_READERS", "editor:twelve-letters")
    put(store, [post("A secret")])
    with serving(store, "default", "127.0.0.1", 0) as url:
        page.goto(f"{url}?view=posts")
        page.get_by_label("Name").fill("editor")
        page.get_by_label("Password").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.locator("#login")).to_contain_text("is wrong")
        page.get_by_label("Password").fill("twelve-letters")
        page.keyboard.press("Enter")
        expect(page.locator(".wording")).to_have_text("A secret")
        expect(page.locator("#user")).to_contain_text("editor (read only)")
        expect(page.locator("#scene button")).to_have_count(0)
        page.get_by_role("button", name="Log out").click()
        expect(page.locator("#login")).to_be_visible()
        assert "A secret" not in page.content()


def test_no_view_has_a_serious_fault_wide_and_light_or_narrow_and_dark(store, url, page):
    """The episode, the queue, the audit and the bulletin are checked in the analyst's hour."""
    put_stormy_days(store)
    put_video(store)
    page.goto(f"{url}?from=2022-06-22&to=2022-06-22&account=heckler")
    found = {}
    for view in ("Posts", "Claims", "Accounts", "Episodes", "Overview", "Audit", "Videos", "API"):
        go(page, view)
        found[view] = faults(page)
    assert found == {view: [] for view in found}
    page.evaluate("document.querySelector('#scene').append(document.createElement('button'))")
    assert "button-name" in str(faults(page))  # so axe does look
