import json
from dataclasses import asdict
from datetime import UTC, datetime

import pytest

from claimwatch.analytics.posts import COLUMNS
from claimwatch.analytics.reviews.examples import EXAMPLE_COLUMNS
from claimwatch.classifiers.classifier import Labels
from claimwatch.cli import own_labels
from claimwatch.dashboards.export import FORMATS, csv_bytes
from claimwatch.errors import UserError

HOAX = {"contrarian": ("yes",), "claim": ("5_3",)}
NO = {"contrarian": ("no",)}
SAID = {
    "@sam it is a hoax,\nyou fool": Labels(
        model="m",
        contrarian=True,
        claim="5_3",
        runners_up=({"claim": "5_2", "p": 0.1},),
        stance="oppose",
        hate=True,
        hate_target="individual",
    ),
    "My hair is a disaster": Labels(model="m", stance="off_topic", hate=False),
    "Guten Morgen": Labels(model="m", not_scored="language"),
}
MEANT = {
    "@sam it is a hoax,\nyou fool": HOAX
    | {"stance": ("oppose",), "hate": ("yes",), "hate_target": ("individual",)},
    "My hair is a disaster": {"stance": ("off_topic",), "hate": ("no",)},
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="labels.csv", **options):
        (path := tmp_path / name).write_bytes(content.encode() if type(content) is str else content)
        return own_labels.read(path, **options)

    return read


def labels(examples):
    return {example.text: example.allowed for example in examples}


@pytest.mark.parametrize("kind", [*FORMATS, "classify", "reviews"])
def test_what_claimwatch_writes_is_read_back(kind, read, tmp_path):
    rows = [{"id": "7", "text": text, **asdict(said)} for text, said in SAID.items()]
    if kind == "classify":
        content, kind = "".join(json.dumps(row) + "\n" for row in rows), "jsonl"
    elif kind == "reviews":
        content, kind = csv_bytes(EXAMPLE_COLUMNS, rows), "csv"
    else:
        stored = {"created_at": datetime(2022, 9, 28, tzinfo=UTC), "author_id": "9"}
        page = [{name: (row | stored).get(name) for name in COLUMNS} for row in rows]
        content = b"".join(FORMATS[kind].chunks([page], tmp_path))
    assert labels(read(content, f"labels.{kind}")) == MEANT


def test_a_sheet_as_people_save_it(read):
    sheet = (
        "Our coding, week 3;;;;\r\n\r\nText;Claim;Stance ;HATE;Hate target\r\n"
        "Caf\xe9 hoax;5,3;;;\r\nb; 0 ;Off-Topic;FALSCH;-\r\nc;5.3;NA;;Organisation\r\n"
        "d;?;;1.0;\r\nnot yet coded;n/a;;;\r\nTotal:;;;1;\r\n;;;;\r\n"
    )
    assert labels(read(sheet.encode("cp1252"))) == {
        "Caf\xe9 hoax": HOAX,
        "b": NO | {"stance": ("off_topic",), "hate": ("no",)},
        "c": HOAX | {"hate": ("yes",), "hate_target": ("organization",)},
        "d": {"hate": ("yes",)},
    }


def test_rows_with_no_split_are_never_scored_beside_rows_that_have_one(read):
    assert [e.split for e in read("text,hate\na,0\nb,1\n", unsplit="test")] == ["test", "test"]
    split = read("text,hate,split\na,0,Test\nb,1,\nc,1,dev\n", unsplit="test")
    assert [e.split for e in split] == ["test", "train", "validation"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('text,claim\n"a\nb",0_0\nc,1_5\n', "line 4: claim is '1_5', and must be .* 0_0, 1_1, 1_2"),
        ("text,stance\na,pro\n", "line 2: stance is 'pro'.* support, oppose, neutral, off_topic"),
        ("text,hate\na,-1\n", "line 2: hate is '-1'.* yes, no"),
        ("text,hate,split\na,1,exam\n", "line 2: split is 'exam'.* train, validation, test"),
        ("text,claim,contrarian\na,5_3,false\n", "line 2: contrarian is no, but claim is 5_3"),
        ("text,hate,hate_target\na,0,community\n", "line 2: hate is no, but hate_target"),
        ("text,hate\na,1\nb, and c,0\n", "line 3: the row has 3 cells"),
        ("text,hate\n" + "a,x\n" * 500, "And 490 more"),
        ("text,claim,Claim\na,0,5_3\n", "More than one column is named claim"),
        ("text,label\na,5_3\n", "columns named claim, contrarian"),
        ("words,claim\na,5_3\n", "the columns are: words, claim"),
        ("", "No row"),
    ],
    ids=range(12),
)
def test_a_wrong_file_is_refused_with_its_row_and_what_is_allowed(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_the_command_scores_the_test_rows_of_a_file(tmp_path, cli):
    (path := tmp_path / "ours.csv").write_text(
        "text,contrarian,split\n"
        "Global warming is a hoax and a scam to raise our taxes,yes,test\n"
        "We must cut emissions now to stop climate change,yes,test\n"
        "Climate change is a hoax,no,train\n"
    )
    found = {line["measure"]: line for line in cli("evaluate", path, "--json").lines}
    assert (found["recall"]["value"], found["recall"]["rows"]) == (0.5, 2)
    assert found["recall"]["low"] is None
