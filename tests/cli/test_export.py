import csv
import json
from datetime import date

import openpyxl
import pyarrow.parquet as pq
import pytest

from claimwatch.analytics import posts
from claimwatch.dashboards.export import WRITERS
from tests.invented import labelled, post, put

ID = "1580000000000000001"
FORMULAS = ["=1+1", "{=1+1}", " +2", "@SUM(A1)", "-3"]


def test_pages_hold_each_post_of_the_range_once_and_in_order(store, monkeypatch):
    monkeypatch.setattr(posts, "_POSTS_A_PAGE", 4)
    put(store, [post(str(n), f"2022-06-0{1 + n // 10}T12:00", key=f"{n:02}") for n in range(40)])
    selection = posts.select(store, "default", date(2022, 6, 2), date(2022, 6, 3))
    assert [int(row["text"]) for page in selection.pages() for row in page] == list(range(10, 30))
    assert len(selection) == 20


def test_ids_and_text_stay_text_in_every_format(store, tmp_path):
    put(store, [post(text, f"2022-06-01T12:0{n}", id=ID) for n, text in enumerate(FORMULAS)])
    for suffix, write in WRITERS.items():
        write(posts.select(store, "default", None, None).pages(), tmp_path / f"posts{suffix}")

    rows = list(openpyxl.load_workbook(tmp_path / "posts.xlsx").active.iter_rows(min_row=2))
    assert [(row[0].value, row[3].value, row[3].data_type) for row in rows] == [
        (ID, text, "s") for text in FORMULAS
    ]
    with (tmp_path / "posts.csv").open(encoding="utf-8-sig", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    assert texts == ["'=1+1", "{=1+1}", "' +2", "'@SUM(A1)", "'-3"]
    assert pq.read_table(tmp_path / "posts.parquet")["text"].to_pylist() == FORMULAS
    lines = (tmp_path / "posts.jsonl").read_text().splitlines()
    assert [json.loads(line)["text"] for line in lines] == FORMULAS


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_that_cannot_be_written_is_an_error_that_the_command_reports(tmp_path, suffix):
    (taken := tmp_path / f"posts{suffix}").mkdir()
    with pytest.raises(OSError):
        WRITERS[suffix]([], taken)


def test_the_command_prints_labels_and_null_for_what_is_unknown(store, cli, tmp_path):
    put(store, [labelled(post("", id=ID, author=""), None, not_scored="empty")])
    [line] = cli("export", "--json").lines
    assert (line["id"], line["created_at"], line["text"]) == (ID, "2022-06-01T12:00:00Z", "")
    assert line["author"] is line["contrarian"] is line["likes"] is None
    cli("export", "--out", tmp_path / "posts.JSONL")
    assert json.loads((tmp_path / "posts.JSONL").read_text()) == line
    assert "must end in" in cli("export", "--out", tmp_path / "posts.pdf", status=1).stderr
