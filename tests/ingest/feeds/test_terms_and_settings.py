import pytest
from pydantic import SecretStr

from claimwatch.errors import UserError
from claimwatch.ingest.feeds import search_terms
from claimwatch.ingest.feeds.search_terms import SearchTerms
from claimwatch.ingest.feeds.settings import FeedSettings, server_url
from tests.invented import post


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("#ClimateChange", True),
        ("CLIMATE\nCHANGE!", True),
        ("a climate-change plan", True),
        ("“global warming”", True),
        ("the climate crisis", True),
        ("a Climate Emergency", True),
        ("so much for#climate", True),
        ("the political climate changed", False),
        ("a mild climate", False),
        ("internet zero", False),
        ("#climatemusic", False),
    ],
)
def test_the_default_terms(text, wanted):
    assert search_terms.read(search_terms.DEFAULT).match(post(text)) is wanted


def test_terms_are_text_in_any_script_and_find_tags_outside_the_text():
    terms = SearchTerms(["1.5C", "気候変動", "Klimakrise"])
    assert terms.match(post("これは気候変動です")) and terms.match(post("past 1.5c"))
    assert terms.match(post("Look", hashtags=("klimakrise",)))
    assert not terms.match(post("125c"))
    assert terms.hashtags == ["15c", "klimakrise", "気候変動"]


def test_the_users_copy_is_made_once(home):
    search_terms.editable_copy(home).write_text("\ufeff# mine\nipcc\r\n", "utf-8")
    assert search_terms.read(search_terms.editable_copy(home)).terms == ["ipcc"]


@pytest.mark.parametrize(
    "content",
    [b"", b"// none", b'a" OR "b', b"climat*", b"---", b"x" * 101, b"\xff\xfe", b"a\n" * 501],
)
def test_a_list_that_cannot_be_used_is_named(tmp_path, content):
    (tmp_path / "mine.txt").write_bytes(content)
    with pytest.raises(UserError, match=r"mine\.txt"):
        search_terms.read(tmp_path / "mine.txt")


def test_a_host_becomes_a_secure_url():
    assert server_url("Town.Example/", "http") == "https://town.example"


@pytest.mark.parametrize(
    "address",
    ["ftp://a.example", "https://me:pw@a.example", "a.example:x", "a..example", "http://a.example"],
)
def test_an_address_that_is_wrong_or_unsafe_for_a_token_is_refused(address):
    with pytest.raises(UserError) as refusal:
        server_url(address, "http", SecretStr("token"))
    assert "pw" not in str(refusal.value)


def test_a_token_that_cannot_be_sent_is_refused_unseen(monkeypatch):
    monkeypatch.setenv("CLAIMWATCH_X_TOKEN", "first\nsecond")
    with pytest.raises(UserError, match="CLAIMWATCH_X_TOKEN") as refusal:
        FeedSettings()
    assert "second" not in str(refusal.value)
