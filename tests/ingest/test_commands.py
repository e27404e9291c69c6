import gzip
import json
import stat

from claimwatch.cli import reading
from tests.ingest.samples import ID, ISO, OTHER_ID, jsonl, v1, write

COUNTS = ("read", "stored", "duplicates", "skipped", "rejected")


def test_replay_accounts_for_every_record(cli, tmp_path, home, store):
    records = jsonl(v1(), v1(), {"warning": {}}) + "{broken\n" + jsonl(v1(OTHER_ID, ""))
    path = write(tmp_path, records, "posts.jsonl")
    result = cli("replay", path, "--json")
    [line] = result.lines
    assert [line[name] for name in COUNTS] == [5, 2, 1, 1, 1]
    assert line["skipped_kinds"] == {"warning notice": 1}
    assert "posts.jsonl, line 4: not valid JSON" in result.stderr
    [rejects] = (home / "rejects").iterdir()
    kept = json.loads(rejects.read_text())
    assert (kept["file"], kept["line"], kept["raw"]) == (str(path), 4, "{broken")
    assert stat.S_IMODE(rejects.stat().st_mode) == 0o600

    cut = write(tmp_path, gzip.compress(records.encode())[:-4], "cut.jsonl.gz")
    result = cli("replay", cut, "--json", status=1)
    assert [result.lines[0][name] for name in COUNTS] == [6, 0, 3, 1, 2]
    assert "cut short" in result.stderr.splitlines()[-1]


def test_a_dry_run_shows_what_was_understood_and_writes_nothing(cli, tmp_path, home):
    path = write(tmp_path, f"Tweet Id;Datum;Text\n{ID};03/04/2022 02:00;Dry.\n1;soon;Wet.")
    options = ("--time-column", "datum", "--day-first", "--timezone", "Europe/Berlin")
    shown = cli("replay", path, "--dry-run", *options).stdout
    assert "posts.csv: CSV\n  text: Text\n  time: Datum\n  id: Tweet Id\n" in shown
    assert f"2022-04-03T00:00:00Z  {ID}" in shown
    assert "Read 2: posts 1, skipped 0, rejected 1." in shown
    assert not home.exists()
    assert "--timezone" in cli("replay", path, "--timezone", "Mars", status=1).stderr


def test_a_dry_run_shows_the_first_posts_before_it_reads_the_rest(tmp_path, capsys, monkeypatch):
    path = write(tmp_path, "date,text\n" + f"{ISO},Dry.\n" * 10 + "soon,Wet.")
    shown_by_then = []
    monkeypatch.setattr(reading, "_show", lambda _: shown_by_then.append(capsys.readouterr().out))
    reading.dry_run([path], reading.read_options(), as_json=False)
    assert shown_by_then[0].count("Dry.") == 5


def test_classify_keeps_the_place_of_a_row_that_it_cannot_read(cli):
    lines = cli("classify", "-", "--json", input='id,text\n1,a\n2,b,c\n3,"d\n4,e\n').lines
    assert [line["id"] for line in lines] == ["1", None, None, "4"]
    assert (lines[1]["contrarian"], lines[1]["not_scored"]) == (None, "rejected")


def test_classify_prints_a_line_a_post_in_order(cli):
    posts = [("007", "Global warming is a hoax."), ("b", ""), ("007", "Sea levels are rising.")]
    content = jsonl(*({"id": post_id, "text": text, "date": ISO} for post_id, text in posts))
    lines = cli("classify", "-", "--json", input=content).lines
    assert [(line["id"], line["text"]) for line in lines] == posts
    labels = ("language", "p_contrarian", "contrarian", "claim", "stance", "hate", "hate_target")
    assert [lines[1][name] for name in labels] == [None] * len(labels)
    assert isinstance(lines[0]["hate"], bool)
