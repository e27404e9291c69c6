import csv
import io
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwatch.errors import UserError
from claimwatch.ingest.files.delimited import MAX_ROW_LENGTH
from claimwatch.records import Skipped
from tests.ingest.samples import AT, ID, ISO, OTHER_ID, THIRD_ID, jsonl, snowflake, table

HEADER = ("created_at", "author", "text")
ROWS = [
    (ISO, "ada", 'The café said "warm, again"'),
    (ISO, "bo", "Two lines;\nthe sea’s up"),  # noqa: RUF001
    (ISO, "cy", "None"),
]
CLEAN = table(HEADER, *ROWS, lineterminator="\n")
SPELLINGS = {
    "semicolons": table(HEADER, *ROWS, delimiter=";"),
    "tabs": table(HEADER, *ROWS, delimiter="\t"),
    "all quoted": table(HEADER, *ROWS, quoting=csv.QUOTE_ALL),
    "title rows": "Posts\nExported by: someone, some time\n\n" + CLEAN,
    "sep line": "sep=;\r\n" + table(HEADER, *ROWS, delimiter=";"),
    "blank rows": table(HEADER, (), ROWS[0], ("", "", ""), *ROWS[1:], ("  ",)),
    "CRLF in cells": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": table(HEADER, *ROWS, delimiter="\t").encode("utf-16"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-le"),
    "one stray byte": CLEAN.encode().replace("é".encode(), b"\xe9"),
    "backslashes": table(HEADER, *ROWS, doublequote=False, escapechar="\\"),
    "R's row names": table(HEADER, *((n, *row) for n, row in enumerate(ROWS, 1)), quoting=1),
    "commas in a name": table((*HEADER, "a, b"), *((*row, "") for row in ROWS), delimiter=";"),
    "pandas by column": jsonl({n: dict(enumerate(c)) for n, *c in zip(HEADER, *ROWS, strict=True)}),
    "pandas by index": jsonl(dict(enumerate(dict(zip(HEADER, r, strict=True)) for r in ROWS))),
    "unknown column": table(("", *HEADER, "mood"), *((0, *row, "calm") for row in ROWS)),
    "header in words": table(("Created At", " AUTHOR", "Text "), *ROWS),
    "day first": CLEAN.replace(ISO, "14/03/2022 09:26"),
    "epoch": CLEAN.replace(ISO, "1647249960.0"),
    "JSON Lines": jsonl(*(dict(zip(HEADER, row, strict=True)) for row in ROWS)),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_of_a_file_gives_the_same_posts_and_keys(read, spelling):
    clean = read(CLEAN)
    assert [(post.created_at, post.author, post.text) for post in clean.records] == [
        (AT, author, text) for _, author, text in ROWS
    ]
    assert read(SPELLINGS[spelling]).records == clean.records


TEXTS = st.text(st.sampled_from('ab é🌍,;\t|"\n\\'), max_size=20).map(lambda text: f"a{text}z")


@given(st.lists(TEXTS, min_size=1, max_size=6), st.sampled_from(",;\t|"), st.permutations(range(3)))
def test_any_text_survives_any_dialect(read, texts, delimiter, order):
    rows = [HEADER, *((ISO, "ada", text) for text in texts)]
    content = table(*([row[i] for i in order] for row in rows), delimiter=delimiter)
    result = read(content, encoding="utf-8")
    assert (result.texts, result.rejects) == (texts, [])


@given(st.lists(st.sampled_from(["plain", '"open', 'close"', '"a, b"']), min_size=1, max_size=8))
def test_an_unclosed_quote_costs_only_its_own_row(read, cells):
    rows = "".join(f"{ISO},user{n},{cell}\n" for n, cell in enumerate(cells))
    result = read(f"created_at,author,text\n{rows}")
    assert result.rejected_lines == [n + 2 for n, cell in enumerate(cells) if cell == '"open']
    assert [post.author for post in result.posts] == [
        f"user{n}" for n, cell in enumerate(cells) if cell != '"open'
    ]


def test_a_text_with_a_line_like_a_row_stays_whole(read):
    text = "Reasons:\n2, it is hot\n100,000 agree"
    assert read(table(("id", "text"), (1, text)), text_only=True).texts == [text]


def test_bad_rows_are_rejected_with_their_line_and_reason(read):
    rows = [
        (ISO, "a", "one\ntwo"),
        (ISO, "b"),
        (ISO, "c", "x", "y"),
        ("soon", "d", "x"),
        (ISO, "e", "x" * MAX_ROW_LENGTH * 2),
        HEADER,
        (ISO, "f", "last"),
    ]
    result = read(table(HEADER, *rows))
    assert result.texts == ["one\ntwo", "last"]
    assert result.rejected_lines == [4, 5, 6, 7]
    causes = ["2 cells", "4 cells", "'soon'", "longer than"]
    assert all(cause in bad.reason for cause, bad in zip(causes, result.rejects, strict=True))
    assert Skipped("repeated header") in result.records


def test_text_is_made_readable(read):
    text = "Heat &amp;amp; \0drought \ud83d &#x1F30D; https://example.org/?a=1&copy=2"
    post = read(jsonl({"date": ISO, "text": text})).post
    assert post.text == "Heat & drought \ufffd 🌍 https://example.org/?a=1&copy=2"
    assert post.links == ("https://example.org/?a=1&copy=2",)


@pytest.mark.parametrize(
    "cell",
    [
        "It's é 🌍".encode(),
        "It's é \ud83c\udf0d".encode(errors="surrogatepass"),
        b"It's <U+00E9> <U+0001F30D>",
        repr("It's é 🌍".encode()).encode(),
        b"<p>It&#39;s <span>&eacute;</span> &#x1F30D;</p>",
    ],
)
def test_what_a_script_did_to_a_text_is_undone(read, cell):
    assert read(f"date\ttext\n{ISO}\t".encode() + cell).post.text == "It's é 🌍"


def test_an_endless_entity_stays_text(read):
    text = f"&#{'9' * 5000};"
    assert read(f"date,text\n{ISO},{text}").post.text == text


def test_a_row_of_data_is_never_taken_for_the_header(read):
    content = "Tweets\ntext,type,by\na,x,y\nb,post,user\nc,x,y"
    assert read(content, text_only=True).texts == ["a", "b", "c"]


def test_a_vendors_export_keeps_its_ids_reposts_and_counts(read):
    row = {
        "Date": "2022-03-14 09:26:00.0",
        "Snippet": "D",
        "Full Text": "Dry.",
        "Url": f"http://twitter.com/ada/statuses/{ID}",
        "Author": "ada",
        "Twitter Author ID": "1.25018E+18",
        "Expanded URLs": "https://example.org",
        "Hashtags": 'c("Heat", "COP27")',
        "Thread Entry Type": "share",
        "Twitter Likes": "3",
    }
    post = read(table(row, row.values())).post
    assert (post.key, post.text, post.is_repost, post.author_id) == (ID, "Dry.", True, "")
    assert (post.likes, post.hashtags) == (3, ("heat", "cop27"))
    assert post.links == ("https://example.org",)
    with pytest.raises(UserError, match="empty in every row"):
        read(table(row, (row | {"Full Text": ""}).values()), text_only=True)


def test_bytes_outside_the_encoding_are_counted(read):
    content = table(HEADER, *[(ISO, "a", "plain")] * 3000, (ISO, "b", "café")).encode("cp1252")
    assert read(content).texts[-1] == "café"
    assert read(content).notes == [
        "bytes that are not UTF-8, read as Windows-1252 (see --encoding): 1"
    ]
    assert read(content, encoding="ascii").notes == [
        "posts with an unreadable character (see --encoding): 1"
    ]
    with pytest.raises(UserError, match="--encoding does not fit"):
        read(content, encoding="utf-16")


OMM = [
    *("id", "username", "fulltext", "140_char_text", "hashtags", "url", "domain", "retweet_count"),
    *("favorite_count", "language", "lat", "lon", "user_id", "user_location", "user_time_zone"),
    *("user_follower_count", "user_favorite_count", "user_tweet_count", "user_description"),
    *("media", "year", "month", "day", "hour", "minute"),
]


def omm(post_id, full, short="cut", time=("2022", "3", "14", "9", "26"), bio="bio"):
    link = f"https://twitter.com/ada/status/{THIRD_ID}"
    post = [post_id, "ada", full, short, "Heat COP27", link, "twitter.com", "3", "4", "en"]
    return [*post, "", "", "77", "", "", "1", "2", "3", bio, "", *time]


OMM_ROWS = [
    omm(ID, '"It begins with a quote'),
    omm(OTHER_ID, "", 'Only the short text"'),
    omm(snowflake(4), '"Wholly quoted"', time=("2022", "3", "", "", "")),
]


@pytest.mark.parametrize(
    "content",
    [
        "".join("\t".join(row) + "\n" for row in [OMM, *OMM_ROWS]),
        table(["", *OMM], *([n, *row] for n, row in enumerate(OMM_ROWS))),
    ],
    ids=["as exported", "saved by pandas"],
)
def test_the_omm_export(read, content):
    result = read(content)
    assert result.texts == ['"It begins with a quote', 'Only the short text"', '"Wholly quoted"']
    assert [post.created_at for post in result.records] == [AT] * 3
    assert result.notes == ["times taken from the post's id: 1"]
    post = result.posts[0]
    assert (post.platform, post.key, post.author, post.author_id) == ("x", ID, "ada", "77")
    assert (post.reposts, post.likes, post.hashtags) == (3, 4, ("heat", "cop27"))
    assert (post.url, post.links) == ("", (f"https://twitter.com/ada/status/{THIRD_ID}",))


def test_a_ragged_omm_row_is_kept_only_if_its_text_is_whole(read):
    rows = [
        OMM,
        omm(ID, "short")[:19],
        omm(ID, "long", bio="a\tb"),
        omm(ID, "a\tb"),
        omm(ID, "a\rb"),
    ]
    result = read("".join("\t".join(row) + "\n" for row in rows))
    assert [(post.text, post.created_at) for post in result.posts] == [
        (text, AT) for text in ("short", "long", "a\nb")
    ]
    assert result.rejected_lines == [4]


def test_twarc_csv(read):
    row = {
        "id": OTHER_ID,
        "referenced_tweets.retweeted.id": THIRD_ID,
        "retweeted_user_id": "5",
        "created_at": ISO,
        "text": r"No prefix\nhere",
        "edit_history_tweet_ids": f'["{ID}", "{OTHER_ID}"]',
        "entities.hashtags": '["#Heat"]',
        "public_metrics.like_count": "7",
        "author.created_at": "2011-01-01T00:00:00.000Z",
        "author.username": "ada",
    }
    post = read(table(row, row.values())).post
    assert (post.key, post.revision, post.created_at, post.author) == (ID, 1, AT, "ada")
    assert (post.text, post.is_repost, post.repost_of) == ("No prefix\nhere", True, THIRD_ID)
    assert (post.likes, post.hashtags) == (7, ("heat",))


AT_URI = "at://did:plc:invented/app.bsky.feed.post/3k1"
PRINTED = "{'username': 'ada', 'id': 77}"


@pytest.mark.parametrize(
    ("header", "row", "platform"),
    [
        ("Date,User,Tweet", ("2022-03-14 09:26:00+00:00", "@ada", "Dry."), ""),
        ("Datetime,Tweet Id,Text,Username", (ISO, ID, "Dry.", "ada"), "x"),
        ("date,rawContent,renderedContent,id,user", (ISO, "Dry.", "D", ID, PRINTED), "x"),
        ("id,timestamp,body,author", (ID, "2022-03-14 09:26:00", "Dry.", "ada"), "x"),
        ("timestamp_collected,timestamp,body,author", ("2024-01-01", ISO, "Dry.", "ada"), ""),
        ("date,time,username,tweet", ("2022-03-14", "09:26:00", "ada", "Dry."), ""),
        ("tweet_id,text,full_text,screen_name", (ID, "D…", "Dry.", "ada"), "x"),
        ("platform,date,text,author", ("Twitter", ISO, "Dry.", "ada"), "x"),
        (
            "id,timestamp_utc,local_time,user_screen_name,text,user_name",
            (ID, "1647249960.0", "2022-03-14T10:26:00", "ada", "Dry.", "Ada L."),
            "x",
        ),
        (
            "cid,uri,timestamp_utc,local_time,user_handle,text,original_text",
            ("b", AT_URI, "1647249960", "2022-03-14T10:26:00", "ada", "Dry. « quoted »", "Dry."),
            "bluesky",
        ),
    ],
)
def test_other_tools_tables_need_no_options(read, header, row, platform):
    post = read(table(header.split(","), row)).post
    assert (post.created_at, post.author, post.text, post.platform) == (AT, "ada", "Dry.", platform)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"date,text,content\n{ISO},a,b", "'text' and 'content' could each be.*--text-column"),
        (jsonl({"date": ISO, "text": "a", "body": "b"}), "--text-column"),
        (f"timestamp,published,text\n{ISO},{ISO},a", "--time-column"),
        (f"date,words\n{ISO},a", "no text column among: date, words.*--text-column"),
        ("text\na", "no time column.*--time-column"),
        ("local_time,text\n2022-03-14 10:26,a", "--timezone"),
        ("date,text\n" + f"{ISO},\n" * 300, "text column 'text' is empty in every row"),
        (bytes(range(256)) * 4, "not a table"),
    ],
    ids=lambda value: value[:20],
)
def test_a_table_that_could_be_misread_is_refused_with_the_cure(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_options_name_the_columns(read):
    names = {"text_column": "Was", "time_column": "wann", "id_column": "nr", "author_column": "wer"}
    post = read(f"text,was,wann,nr,wer\nno,Dry.,{ISO},{ID},ada", **names).post
    assert (post.text, post.created_at, post.key, post.author) == ("Dry.", AT, ID, "ada")


def test_empty_texts_among_others_are_posts(read):
    result = read("date,text\n" + f"{ISO},\n" * 300 + f"{ISO},late")
    assert result.texts == [""] * 300 + ["late"]


def test_a_workbook_gives_every_sheet_that_has_posts(read):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["About this export"])
    book.create_sheet("Empty")
    when = AT.replace(tzinfo=None)
    for name in ("March", "More"):
        sheet = book.create_sheet(name)
        for row in ([], ["Title"], ["id", "date", "text"], [ID, when, name], [int(ID), "x", 2022]):
            sheet.append(row)
        sheet.append([int(ID), when, 2022])
    book.save(saved := io.BytesIO())
    result = read(saved.getvalue(), "posts.xlsx")
    assert [(post.text, post.created_at, post.key == ID) for post in result.posts] == [
        ("March", AT, True),
        ("2022", AT, False),
        ("More", AT, True),
        ("2022", AT, False),
    ]
    assert result.rejected_lines == [5, 5]
    assert "sheet 'Sheet' was left out" in result.notes[0]


def test_a_workbook_too_large_to_hold_is_refused(read, monkeypatch):
    import openpyxl

    book = openpyxl.Workbook()
    for row in (["date", "text"], [ISO, "Dry."]):
        book.active.append(row)

    def saved():
        book.save(file := io.BytesIO())
        return file.getvalue()

    book.active["XFD1048576"].number_format = "0.00"
    assert read(saved(), "posts.xlsx").texts == ["Dry."]
    book.active["XFD1048576"] = "stray"
    with pytest.raises(UserError, match="spans over"):
        read(saved(), "posts.xlsx")
    monkeypatch.setattr("claimwatch.ingest.files.workbooks.MAX_UNPACKED", 1000)
    with pytest.raises(UserError, match="unpacks to over"):
        read(saved(), "posts.xlsx")


def test_parquet_with_nested_fields_nulls_and_nanoseconds(read):
    import pyarrow as pa
    import pyarrow.parquet as pq

    nanoseconds = int(AT.timestamp()) * 10**9 + 1_001
    columns = {
        "id": [int(ID), None],
        "date": pa.array([nanoseconds] * 2, pa.timestamp("ns", "Europe/Berlin")),
        "text": ["Dry.", None],
        "user": [{"username": "ada"}, None],
    }
    pq.write_table(pa.table(columns), saved := io.BytesIO())
    first, second = read(saved.getvalue(), "posts.parquet").records
    assert (first.key, first.author, first.text, second.text) == (ID, "ada", "Dry.", "")
    assert first.created_at == AT + timedelta(microseconds=1)
    assert "cut short" in read(saved.getvalue()[:-20], "posts.parquet").faults[0]
