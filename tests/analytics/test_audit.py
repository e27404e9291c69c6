import csv
import io
import json
from dataclasses import replace
from datetime import date

import pytest

from claimwatch.analytics.audit import sample, sheet
from claimwatch.analytics.audit.result import result, result_for, results_for
from claimwatch.analytics.reviews.review import Review, save
from claimwatch.analytics.selection import Selection
from claimwatch.dashboards.export import csv_bytes
from claimwatch.errors import UserError
from claimwatch.records import Removal
from claimwatch.store import removals
from tests.in_process import command
from tests.invented import labelled, post, put

FIRST, SECOND = date(2022, 6, 1), date(2022, 6, 2)
ALL = Selection("default")


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    names = (f"{n:08x}" for n in range(1, 100))
    monkeypatch.setattr(sample.secrets, "token_hex", lambda _: next(names))


@pytest.fixture
def posts(store):
    """Of 400 posts over two days, a quarter are hoaxes, and the model flags twice as many."""
    posts = [
        post(
            f"{'Hoax' if n % 4 == 0 else 'Fine'} {n} é",
            f"2022-06-0{1 + n // 200}T12:00",
            key=f"{n}",
        )
        for n in range(400)
    ]
    unscored = [labelled(post("Hoax lunch"), None) for _ in range(50)]
    rows = [labelled(each, "0_0" if n % 2 else "5_3") for n, each in enumerate(posts)]
    put(store, rows + [(replace(p, key=f"u{p.key}"), labels) for p, labels in unscored])
    return posts


def answer(store, audit, items):
    truth = {item.id: Review(contrarian=item.text.startswith("Hoax")) for item in items}
    return sample.answer(store, audit, truth)


def finished(store, *period, **how):
    audit = sample.draw(store, "default", *period, **how)
    answer(store, audit, sample.items(store, audit))
    return audit


def test_an_audit_corrects_the_share_of_scored_posts_and_is_exact_on_all_of_them(store, posts):
    found = result(store, audit := finished(store, size=100))
    assert (found.posts, found.counted, found.model_share) == (400, 100, 0.5)
    assert found.corrected.low < 0.25 < found.corrected.high < 0.4
    assert {int(item.text.split()[1]) // 50 for item in sample.items(store, audit)} == {*range(8)}
    whole = result(store, finished(store, size=1000)).corrected
    assert (whole.share, whole.low, whole.high) == (0.25, 0.25, 0.25)


def test_only_an_unbroken_run_of_blind_answers_counts(store, posts):
    audit = sample.draw(store, "default", size=100)
    items = sample.items(store, audit)
    answer(store, audit, items[:29] + items[30:60])
    save(store, "default", ("x", items[29].text.split()[1]), Review(claim="5_3"))
    found = result(store, audit)
    assert (found.answered, found.counted, found.corrected) == (59, 29, None)
    assert result_for(store, ALL) is None

    sample.answer(store, audit, {items[29].id: Review()})
    found = result(store, audit)
    assert (found.counted, found.flagged.unsure + found.others.unsure) == (60, 1)
    assert found.corrected and not found.is_finished
    sample.answer(store, audit, {items[40].id: None})
    assert result(store, audit).counted == 40


def test_new_labels_and_new_posts_leave_the_result_alone_until_it_is_outdated(store, posts):
    before = result(store, audit := finished(store, size=60))
    put(store, [labelled(each, "1_1", model="new") for each in posts])
    assert result(store, audit) == before
    put(store, [post("Hoax", key=f"late{n}") for n in range(10)])
    assert result_for(store, ALL) == replace(before, arrived=10)
    put(store, [post("Hoax", key=f"later{n}") for n in range(30)])
    assert result(store, audit).is_outdated
    assert result_for(store, ALL) is None
    assert len(sample.items(store, sample.grow(store, audit, 1000))) == 400


def test_deleted_and_edited_posts_leave_both_the_sample_and_what_it_stands_for(store, posts):
    audit = sample.draw(store, "default", size=400)
    items = sample.items(store, audit)
    answer(store, audit, items[:200])
    removals.write(store, [Removal(platform="x", kind="post", target=p.key) for p in posts[:200:4]])
    put(store, [replace(posts[1], text="Hoax now", revision=1)])
    assert len(answer(store, audit, items)) == 51
    found = result(store, audit)
    assert (found.posts, found.drawn, found.arrived, found.is_finished) == (349, 349, 1, True)
    assert found.corrected.share == pytest.approx(50 / 349)


def test_drawing_again_keeps_the_sample_and_a_new_audit_hides_no_other(store, posts):
    audit = finished(store, size=40)
    assert sample.draw(store, "default", FIRST, SECOND) == audit
    grown = sample.draw(store, "default", size=50)
    assert sample.items(store, grown)[:40] == sample.items(store, audit)
    assert sample.audits(store, "default") == [grown]
    other = sample.draw(store, "default", size=30, again=True)
    assert [item.review for item in sample.items(store, other)] == [None] * 30
    answer(store, other, sample.items(store, other))
    assert [each.audit for each in results_for(store, ALL)] == [grown, other]
    for period, size in (((), 29), ((date(2023, 1, 1),), 50)):
        with pytest.raises(UserError):
            sample.draw(store, "default", *period, size=size)


def test_an_audit_speaks_for_posts_within_its_days_and_for_no_others(store, posts):
    finished(store, FIRST, FIRST, size=200)
    assert result_for(store, ALL) is None
    assert result_for(store, Selection("default", date(2022, 5, 1), FIRST)).posts == 200
    flagged = result_for(store, Selection("default", FIRST, FIRST, contrarian=True))
    assert (flagged.posts, flagged.corrected.share) == (100, 0.5)


def test_a_sheet_comes_back_from_any_spreadsheet_whole_or_not_at_all(store, posts, tmp_path):
    audit = sample.draw(store, "default", size=30)
    blank = csv_bytes(sheet.COLUMNS, sheet.rows(sample.items(store, audit))).decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(blank))

    def load(rows, delimiter=",", encoding="utf-8"):
        with (tmp_path / "sheet.csv").open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows([header, *rows])
        return sheet.load(store, "default", tmp_path / "sheet.csv")

    filled = [[n, "5_3" if "Hoax" in text else " No", text, name] for n, _, text, name in rows]
    for fault, wrong in {
        "row 31: 'maybe'": [*filled[:29], [30, "maybe", *rows[29][2:]]],
        "differently": [*filled, [1, "?", *rows[0][2:]]],
        "one column was sorted": [[*filled[0][:3], filled[1][3]]],
        "its id": [[*filled[0][:3], "1.2E+17"]],
        "one audit": [],
    }.items():
        with pytest.raises(UserError, match=fault):
            load(wrong)
    assert result(store, audit).answered == 0
    assert load([*filled[:10], *rows[10:]], ";", "cp1252").saved == 10
    assert load([*filled[:9:-1], []], "\t", "utf-16").saved == 20
    assert load(rows).saved == 0
    again = [row["contrarian"] for row in sheet.rows(sample.items(store, audit))]
    assert again == [row[1].strip().lower() for row in filled]


def test_the_commands_run_a_blind_audit_by_keys_and_by_sheet(store, posts, tmp_path):
    drawn = json.loads(command("audit", "--from", FIRST, "--size", 30, "--json").stdout)
    assert (drawn["drawn"], drawn["corrected_share"]) == (30, None)
    asked = command("audit", "review", drawn["id"], input="y\nu\nn\n?\nwhat\ny\n")
    assert "Answered: 2 of 30" in asked.stdout
    assert "5_3" not in asked.stderr and "account" not in asked.stderr

    command("audit", "sheet", drawn["id"], "--out", path := tmp_path / "sheet.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["number", "contrarian", "text", "id"]
    assert [row[1] for row in rows] == ["no", "?"] + [""] * 28
    path.write_text("id,contrarian\n" + "".join(f"{r[3]},{'Hoax' in r[2]}\n" for r in rows))
    loaded = command("audit", "load", path).stdout
    found = result_for(store, ALL)
    assert f"Corrected share: {found.corrected.share:.1%}" in loaded
    assert found.flagged.yes == sum("Hoax" in row[2] for row in rows)
