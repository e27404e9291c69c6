import pytest

from tests.ingest.samples import ID, ISO, OTHER_ID, snowflake, table

HEADER = ("id", "date", "author", "text", "url")


@pytest.fixture
def keys(read):
    return lambda *rows: [post.key for post in read(table(HEADER, *rows)).records]


@pytest.mark.parametrize("spelled", [ID, f"'{ID}", f'="{ID}"', f'"{ID}"', f"{ID}.0"])
def test_a_platforms_id_is_the_key_whatever_the_time(keys, spelled):
    assert keys((spelled, ISO, "a", "x", ""), (spelled, "2021-01-01", "b", "y", "")) == [ID, ID]


def test_the_platform_is_x_only_if_the_id_holds_about_the_rows_time(read):
    rows = [(ID, ISO, "a", "x", ""), (ID, "2021-01-01", "a", "x", "")]
    assert [post.platform for post in read(table(HEADER, *rows)).posts] == ["x", ""]


@pytest.mark.parametrize("weak", ["", "1", "1.5033E+18", "1,5033E+18"])
def test_a_weak_id_never_makes_two_posts_one(keys, weak):
    row = (weak, ISO, "a", "x", "")
    others = [
        (weak, ISO, "a", "y", ""),
        (weak, ISO, "b", "x", ""),
        (weak, "2022-03-15", "a", "x", ""),
    ]
    found = keys(row, row, *others)
    assert found[0] == found[1]
    assert len(set(found)) == 4
    assert found[0].startswith("20220314T092600-")


def test_a_derived_key_never_changes(read):
    post = read(f"date,author,text\n{ISO},ada,The river is dry.").post
    assert post.id == post.key == "20220314T092600-36432a782d79ca15e529e31a"


@pytest.mark.parametrize("given", ["", "17", "t3_a", ID])
def test_a_post_that_is_exported_and_read_again_is_the_same_post(read, keys, given):
    post = read(table(HEADER, (given, ISO, "a", "x", ""))).post
    assert keys((post.id, ISO, "a", "x", "")) == [post.key]


def test_a_foreign_id_holds_across_times_but_not_across_texts(keys):
    rows = [("t3_a", ISO, "a", "x", ""), ("t3_a", "2022-03-15", "a", "x", "")]
    first, moved, other = keys(*rows, ("t3_a", ISO, "a", "y", ""))
    assert first == moved != other


def test_a_damaged_id_is_recovered_only_from_the_posts_own_url(read):
    damaged = f"{int(ID):.5E}"
    urls = [f"ada/status/{ID}?s=20", f"bo/status/{OTHER_ID}", "ada/status/1403000000000000001"]
    result = read(table(HEADER, *((damaged, ISO, "ada", u, f"https://x.com/{u}") for u in urls)))
    assert [post.id for post in result.posts] == [ID, damaged, damaged]
    assert [post.key.isdigit() for post in result.posts] == [True, False, False]
    assert result.notes == [
        "ids damaged by a spreadsheet, recovered from the URL: 1",
        "ids damaged by a spreadsheet, replaced by a derived key: 2",
    ]


def test_ids_rounded_to_zeros_are_damaged_too(keys):
    rounded = ID[:15] + "0000"
    first, second = keys((rounded, ISO, "a", "x", ""), (rounded, ISO, "b", "y", ""))
    assert rounded != first != second


def test_a_rounded_id_among_sound_ones_never_makes_two_posts_one(keys):
    sound = [(snowflake(n), ISO, "a", "x", "") for n in range(300)]
    *_, x, y, again = keys(*sound, *((ID[:15] + "0000", ISO, "a", text, "") for text in "xyx"))
    assert x == again != y


def test_a_missing_id_is_taken_only_from_the_posts_own_url(keys):
    url = f"https://x.com/ada/status/{ID}"
    rows = [(ISO, "ada"), ("2022-03-14 14:56", "ada"), (ISO, "bo"), ("2022-03-14 09:27", "ada")]
    found = keys(*(("", at, author, "x", url) for at, author in rows))
    assert [key == ID for key in found] == [True, True, False, False]


def test_an_overlong_id_is_replaced_by_the_key(read):
    post = read(table(HEADER, ("z" * 300, ISO, "a", "x", ""))).post
    assert post.id == post.key
    assert len(post.key) == 24
