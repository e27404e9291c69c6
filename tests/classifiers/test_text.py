import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwatch.classifiers import language
from claimwatch.classifiers.text import has_words, prepare


@pytest.mark.parametrize(
    ("raw", "prepared"),
    [
        ("RT @a_b: It is hot https://example.org/a?b=1 today", "It is hot today"),
        ("@a.bsky.example @b@social.example hello", "hello"),
        ("see pic.example.com/abc and www.example.org", "see and"),
        ("heat and/or cold, write to a@example.org", "heat and/or cold, write to a@example.org"),
        ("#ClimateHoax #climatehoax #CLIMATE_HOAX", "Climate Hoax climate hoax CLIMATE HOAX"),
        ("#COP27 #COP27Egypt #CO2 #UNClimate #NGOs", "COP27 COP27 Egypt CO2 UN Climate NGOs"),
        ("oil &amp; gas isn\u2019t\n\ncheap", "oil & gas isn't cheap"),
        ("\U0001d401\U0001d422\U0001d420 news htt\u2026", "Big news"),
    ],
)
def test_links_and_mentions_go_and_hashtags_become_words(raw, prepared):
    assert prepare(raw) == prepared


@pytest.mark.parametrize(
    "raw",
    ["", " \n", "@someone https://example.org", "!!! 2022 \U0001f525", "&#" + "1" * 5000 + ";"],
)
def test_a_post_without_words_is_empty(raw):
    assert not has_words(prepare(raw))


@given(st.text())
def test_a_leading_mention_and_a_trailing_link_add_no_words(text):
    assert prepare(f"@someone {text} . https://example.org/x") == prepare(f"{text} .")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("The glacier has lost a third of its ice", "en"),
        ("El calentamiento global es un problema muy serio para todos los países", "es"),
        ("Der Klimawandel betrifft uns alle und wir müssen handeln", "de"),
        ("LE RÉCHAUFFEMENT CLIMATIQUE EST UNE MENACE POUR NOS ENFANTS", "fr"),
        ("地球温暖化について学校で勉強しました", "ja"),
    ],
)
def test_a_clear_language_is_named(text, code):
    assert language.identify(text) == code


@pytest.mark.parametrize(
    "text", ["hoax", "climate scam lol", "Global warming, yo", "CO2 = plant food"]
)
def test_terse_english_is_never_called_foreign(text):
    assert language.identify(text) in ("en", None)
