import base64
import hashlib
from datetime import date, timedelta

import pytest
from selectolax.lexbor import LexborHTMLParser

from claimwatch.analytics.audit import sample
from claimwatch.analytics.reviews.review import Review, save
from claimwatch.analytics.selection import Selection
from claimwatch.classifiers import catalogue
from claimwatch.classifiers.catalogue import Score
from claimwatch.dashboards.rebuttals import described_claims
from claimwatch.dashboards.report import bulletin
from claimwatch.dashboards.report.names import anonymiser, readable
from claimwatch.errors import UserError
from tests.in_process import command
from tests.invented import labelled, post, put

ALL = Selection("default")
MARKUP = '<script>alert(1)</script><img src="x"> {{ 7 * 7 }}'


def words(html, selector="main"):
    return " ".join(" ".join(node.text() for node in LexborHTMLParser(html).css(selector)).split())


def test_a_storm_is_reported_against_the_days_before_and_corrected_by_an_audit(store, monkeypatch):
    start, storm = date(2022, 6, 1), date(2022, 6, 26)
    days = [start + timedelta(days=n) for n in range(26)]
    quiet = [
        labelled(post(f"Note {n}", f"{day}T{n % 24:02}:30"), "5_2" if n < 6 else "0_0")
        for day in days
        for n in range(60)
    ]
    rush = [
        labelled(post(f"Hurricanes are not new, says gale77 {n}", f"{storm}T12:00"), "1_7")
        for n in range(39)
    ]
    put(store, [*quiet, *rush, post("Hi", f"{storm}T12:00", author="gale77")])
    scores = [
        Score("cards", "people", "taxonomy", "f1", 0.1, 12),
        Score("cards", "people", "taxonomy", "macro_f1", 0.61, 800),
        Score("waterloo", "people", "detection", "recall", 0.8, 900, 0.7, 0.85),
        Score("waterloo", "people", "probability", "unscored", 0.5, 900),
    ]
    monkeypatch.setattr(catalogue, "published_scores", {"test": scores}.get)

    html = bulletin(store, day := Selection("default", storm, storm))
    summary = words(html, "#summary")
    assert "A model labelled 45% of the 100 climate posts" in summary
    assert "model\u2019s estimate" in summary
    assert "45.0%, against 10.0% on 25 earlier days" in summary
    assert "Extreme weather is not linked 39 86.7% 0.0% +86.7" in words(html, "#claims td")
    assert "natural event" in words(html, ".spell")
    assert "hurricanes 39 new" in words(html, "#words td")
    rates = words(html, ".rates td").replace("\u2013", "-")
    assert "2018900 texts, labelled by people - 20%15% to 30% - - Which claim" in rates
    assert rates.endswith("800 texts, labelled by people - - - 0.61")
    assert len(LexborHTMLParser(html).css("circle")) == 26
    assert "gale77" not in html

    audit = sample.draw(store, "default", storm, storm, size=100)
    truth = {i.id: Review(contrarian="Hurricanes" in i.text) for i in sample.items(store, audit)}
    sample.answer(store, audit, truth)
    html = bulletin(store, day)
    assert "An estimated 39% of the 100 climate posts" in words(html, "#summary")
    assert "Of the 45 that the model had flagged, 39 proved contrarian" in words(html, "#methods")


def test_posts_stay_text_and_names_appear_only_when_asked_for(store, tmp_path):
    said = post(f"A hoax, @Bo_Peep {MARKUP}", author="ann_1", url="https://x.com/ann_1/status/1")
    scripted = post("A scam", author=MARKUP, url="javascript:alert(1)")
    put(store, [labelled(said, "5_3"), labelled(scripted, "5_2")])

    command("report", "--out", tmp_path / "r.html", "--account", "ann_1", "--title", MARKUP)
    nameless, named = (tmp_path / "r.html").read_text("utf-8"), bulletin(store, ALL, names=True)
    assert words(nameless, "blockquote") == f"A hoax, [account] {MARKUP}"
    assert "ann_1" not in nameless and "Bo_Peep" not in nameless
    assert "Its error rates are not known." in words(nameless)
    assert "@Bo_Peep" in named and "ann_1" in words(named)
    rebuttals = {claim.rebuttal for claim in described_claims().values()}
    for html, links in ((nameless, set()), (named, {said.url})):
        page = LexborHTMLParser(html)
        assert not page.css("script, img, link, iframe, [src], [style]")
        assert {a.attributes["href"] for a in page.css("[href]")} - rebuttals == links
        digest = base64.b64encode(hashlib.sha256(page.css_first("style").text().encode()).digest())
        policy = page.css_first("[http-equiv]").attributes["content"]
        assert f"default-src 'none'; style-src 'sha256-{digest.decode()}'" in policy


def test_names_are_found_in_every_form_but_ordinary_words_stay(store):
    authors = ["sky_watcher9", "iceberg", "cop27", "frostyfern.example.org"]
    put(store, [post(author=name) for name in authors] + [post("At #COP27") for _ in range(100)])
    cases = {
        "RT @a_b: @c.bsky.social ask @d@e.example or \uff20f @g": (
            "RT [account]: [account] ask [account] or [accounts]"
        ),
        "@someone is a liar, says u/another": "[account] is a liar, says [account]",
        "to h.i@j.example, did:plc:abc or k.bsky.social": "to [account], [account] or [account]",
        "see x.com/someone/status/1 and HTTPS://t.example/@l": "see [link] and [link]",
        "#Sky_Watcher9's and FrostyFern too": "#[account]'s and [account] too",
        "hi@\u200bm &amp; \u202ebye": "hi[account] & bye",
        "An iceberg at COP27, 1.5C and/or CO2": "An iceberg at COP27, 1.5C and/or CO2",
    }
    anonymise = anonymiser(store, ALL, texts := [readable(text) for text in cases])
    assert list(map(anonymise, texts)) == list(cases.values())


def test_no_word_that_rose_is_a_piece_of_a_name(store):
    said = "storm_chaser, #FrostyFern88, hi@wobblegob, quibble.bsky.social, HTTPS://X.COM/Blorp/1"
    quiet = [post(f"Note {n}", f"2022-06-0{1 + n // 60}T{n % 24:02}:00") for n in range(480)]
    rush = [post(f"Hurricanes: {said}", "2022-06-08T12:00") for _ in range(40)]
    put(store, [*quiet, *rush, post(author="storm_chaser"), post(author="FrostyFern88")])
    day = Selection("default", *[date(2022, 6, 8)] * 2)
    assert "blorp" in words(bulletin(store, day, names=True), "#words bdi")
    assert words(bulletin(store, day), "#words bdi") == "hi hurricanes"


def test_reviewers_overrule_examples_and_a_hateful_one_is_folded_away(store):
    texts = {"wrong": "Not a claim", "copy": "Not a claim", "moved": "It is the sun"}
    rows = [labelled(post(text, key=key), "5_3") for key, text in texts.items()]
    put(store, [*rows, labelled(post("Idiots"), "5_2", hate=True, hate_target="community")])
    save(store, "default", ("x", "wrong"), Review(claim="0_0"))
    save(store, "default", ("x", "moved"), Review(claim="2_1"))
    html = bulletin(store, ALL)
    assert words(html, ".example > :is(h3, blockquote)").startswith(
        "It is natural cycles It is the"
    )
    assert words(html, "blockquote") == "It is the sun Idiots"
    assert words(html, "details:not([open]) blockquote") == "Idiots"


def test_what_is_not_known_is_said_and_is_never_a_zero(store):
    with pytest.raises(UserError, match="no posts"):
        bulletin(store, ALL)
    other = labelled(post(at="2022-06-05T12:00"), model="other")
    put(store, [labelled(post("Lunch"), None), other])
    first, gap = date(2022, 6, 1), date(2022, 6, 3)
    for selection, said in {
        Selection("default", gap, gap): "No posts were collected",
        Selection("default", gap, search="nowhere"): "No post in this period meets these filters",
        Selection("default", date.min, first): "the contrarian share is not known",
    }.items():
        summary = words(bulletin(store, selection), "#summary")
        assert said in summary and "%" not in summary
    whole = words(bulletin(store, ALL))
    assert "not collected on 3 days" in whole and "More than one model" in whole
    assert "flagged no post" in whole and "cannot be judged" in whole
    with pytest.raises(UserError, match="only from 2022-06-01 to 2022-06-05"):
        bulletin(store, Selection("default", date(2023, 1, 1)))
