import csv
import inspect
import io
import json
from dataclasses import fields
from datetime import datetime

import openpyxl
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

from claimwatch.analytics import posts
from claimwatch.analytics.selection import Selection
from claimwatch.cli import saving
from claimwatch.cli.commands import export as exporting
from claimwatch.dashboards import export, workbook
from claimwatch.errors import UserError
from tests.in_process import command
from tests.invented import labelled, post, put

ID = "1580000000000000001"
TEXTS = ["=1+1", "{=1+1}", " +2", "@SUM(A1)", "-3", "\uff1d4", "<r></is><f>1</f></r>", 'a,"b"\nc']


def written(kind, pages, folder):
    return io.BytesIO(b"".join(export.FORMATS[kind].chunks(pages, folder)))


def test_ids_and_text_stay_text_in_every_format(store, tmp_path, monkeypatch):
    monkeypatch.setattr(posts, "_POSTS_A_PAGE", 3)
    monkeypatch.setattr(workbook, "_ROWS_A_SHEET", 5)
    put(store, [post(text, f"2022-06-01T12:0{n}", id=ID) for n, text in enumerate(TEXTS)])
    pages = list(posts.pages(store, Selection("default")))
    files = {kind: written(kind, pages, tmp_path) for kind in export.FORMATS}

    sheets = openpyxl.load_workbook(files["xlsx"]).worksheets
    rows = [row for sheet in sheets for row in sheet.iter_rows(min_row=2)]
    assert [(row[0].value, row[3].value, row[3].data_type) for row in rows] == [
        (ID, text, "s") for text in TEXTS
    ]
    assert (len(sheets), rows[0][1].value) == (2, datetime.fromisoformat("2022-06-01T12:00"))
    rows = list(csv.DictReader(io.TextIOWrapper(files["csv"], "utf-8-sig", newline="")))
    quoted = ["'=1+1", "{=1+1}", "' +2", "'@SUM(A1)", "'-3", "'\uff1d4", *TEXTS[-2:]]
    assert [(row["id"], row["text"]) for row in rows] == [(ID, text) for text in quoted]
    assert (rows[0]["contrarian"], rows[0]["likes"]) == ("false", "")
    assert pq.read_table(files["parquet"])["text"].to_pylist() == TEXTS
    assert [json.loads(line)["text"] for line in files["jsonl"]] == TEXTS


def test_a_workbook_keeps_awkward_text_and_types_within_excels_limits(tmp_path, monkeypatch):
    texts = [" a\r\n\tb & é ", "\x00\x1b\uffff", "_x0041_ _x0041\x01", "\U0001f525" * 20_000]
    blank = dict.fromkeys(posts.COLUMNS)
    typed = {"likes": 0, "hate": False, "p_contrarian": 1e-05, "links": ["a", "b"], "hashtags": []}
    monkeypatch.setattr(workbook, "_BYTES_A_SHEET", 50_000)
    file = written("xlsx", [[blank | {"text": text} for text in texts], [blank | typed]], tmp_path)
    book = CalamineWorkbook.from_filelike(file)
    _, *rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[3] for row in rows] == [*texts[:3], "\U0001f525" * 16_383]
    last = dict(zip(*openpyxl.load_workbook(file).worksheets[1].values, strict=True))
    assert last == blank | typed | {"links": "a b", "hashtags": None}


@pytest.mark.parametrize("kind", export.FORMATS)
def test_each_page_is_let_go_before_the_next_and_a_failure_leaves_no_file(tmp_path, kind):
    chunks = []

    def pages():
        for number in range(3):
            assert len(chunks) >= number
            yield [dict.fromkeys(posts.COLUMNS)]
        raise OSError("The store went away.")

    noted = (chunks.append(c) or c for c in export.FORMATS[kind].chunks(pages(), tmp_path))
    with pytest.raises(OSError, match="went away"):
        saving.save(tmp_path / f"posts.{kind}", noted)
    assert not list(tmp_path.iterdir())


def test_an_export_of_nothing_still_has_its_columns(tmp_path):
    columns = list(posts.COLUMNS)
    assert pq.read_table(written("parquet", [], tmp_path)).column_names == columns
    assert [*openpyxl.load_workbook(written("xlsx", [], tmp_path)).active.values] == [(*columns,)]
    assert written("csv", [], tmp_path).read().decode("utf-8-sig").split() == [",".join(columns)]


def test_every_filter_has_an_option():
    assert {field.name for field in fields(Selection)} <= {
        *inspect.signature(exporting.export).parameters
    }


def test_the_command_filters_and_prints_null_for_what_is_unknown(store, cli, tmp_path):
    wanted = post("The ice is back", id=ID, author="")
    others = [post("The ice is back", is_repost=True), post("The snow is back")]
    put(store, [*(labelled(each, "1_1") for each in [wanted, *others]), post("The ice is thin")])
    filters = ("--claim", 1, "--word", "Ice", "--no-reposts", "--hour", "2022-06-01T12")
    [line] = cli("export", *filters, "--platform", "X", "--json").lines
    assert (line["id"], line["created_at"], line["claim"]) == (ID, "2022-06-01T12:00:00Z", "1_1")
    assert line["author"] is line["hate_target"] is line["likes"] is None
    command("export", *filters, "--out", tmp_path / "posts.JSONL")
    assert json.loads((tmp_path / "posts.JSONL").read_text()) == line
    with pytest.raises(UserError, match="must end in"):
        command("export", "--out", tmp_path / "posts.pdf")
