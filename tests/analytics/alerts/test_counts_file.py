from datetime import UTC, datetime
from xml.etree import ElementTree

import numpy as np
import pytest

from claimwatch.analytics.alerts.counts import DAY, HOUR
from claimwatch.analytics.alerts.counts_file import read_counts
from claimwatch.errors import UserError
from claimwatch.ingest.files import ReadOptions
from tests.analytics.alerts.simulated import simulate, times


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "counts.csv").write_bytes(text.encode(encoding))
        return read_counts(path, ReadOptions())

    return read


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "time,posts,claim_1_7\n2022-06-12,1200,5\n2022-06-13,1300,\n2022-06-15,900,7\n",
        "Counts\r\n\r\nDate;Posts;Claim 1.7\r\n15.06.2022;900;7,0\r\n13.06.2022;1.300;-\r\n"
        "12.06.2022;1.200;5\r\nTotal;3.400;12\r\n",
        ',day,tweets,claim:1_7\n0,6/12/2022,"1,200",5.0\n1,6/13/2022,1.3E+03,NA\n'
        "2,6/15/2022,900,7\n2,6/15/2022,900,7\n",
        "time\tposts\tclaim_1_7\n2022-06-12T00:00+02:00\t1 200\t5\n"
        "2022-06-13T00:00+02:00\t1300\t\n2022-06-15T00:00+02:00\t900\t7\n",
    ],
    ids=["plain", "German spreadsheet", "American, with a repeat", "local midnights"],
)
def test_the_same_counts_however_they_were_saved(read, text, encoding):
    counts, _ = read(text, encoding)
    assert (counts.start, counts.step) == (datetime(2022, 6, 12, tzinfo=UTC), DAY)
    np.testing.assert_equal(
        counts.columns, {"posts": [1200, 1300, np.nan, 900], "claim:1_7": [5, np.nan, np.nan, 7]}
    )


@pytest.mark.parametrize(
    "text",
    [
        "hour,hate\n2022-06-12 22:00,1\n2022-06-12 23:00,2\n2022-06-13 01:00,3\n",
        "date,hour,hate\n2022-06-12,22,1\n2022-06-12,23,2\n2022-06-13,1,3\n",
        "time,hate\n2022-06-13T00:00+02:00,1\n2022-06-13T01:00+02:00,2\n2022-06-13T01:00Z,3\n",
    ],
)
def test_hours_are_in_utc_and_one_with_no_row_had_no_posts(read, text):
    counts, _ = read(text)
    assert (counts.start, counts.step) == (datetime(2022, 6, 12, 22, tzinfo=UTC), HOUR)
    np.testing.assert_equal(counts.columns, {"hate": [1, 2, 0, 3]})


def test_a_row_with_no_total_or_marked_partial_is_not_judged(read):
    rows = ("2022-06-12,,3,whole", "2022-06-13,9,3,whole", "2022-06-14,4,1,partial")
    counts, _ = read("\n".join(["day,posts,contrarian,coverage", *rows]))
    assert counts.partial.tolist() == [True, False, True]


def test_what_is_left_out_is_said(read):
    counts, notes = read("day,posts,contrarian,mood\n2022-06-12,10,11,a\n2022-06-13,10,2,b\n")
    np.testing.assert_equal(counts.columns["contrarian"], [np.nan, 2])
    assert "not used: mood" in notes[0] and "more than posts" in notes[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs a column of days"),
        ("time,text\n2022-06-12,hello\n", "claimwatch replay"),
        ("time,posts\n2022-06-12,-\n", "no counts"),
        ("time,posts\n2022-06-12,-4\n", "line 2: posts is '-4'"),
        ("time,contrarian\n2022-06-12,0.125\n", "line 2: contrarian is '0.125'"),
        ("time,posts\n2022-06-12,4\nsoon,5\n2022-06-14,4\n", "line 3"),
        ("time,posts\n2022-06-12,4\n2022-06-12,5\n", "lines 2 and 3"),
        ("time,posts\n2022-06-12,4\n2022-06-19,5\n", "7 days"),
        ("time,posts\n01/02/2022,4\n01/03/2022,5\n", "--day-first"),
        ("time,posts,total\n2022-06-12,4,5\n", "could each be"),
        ("time,posts\n2022-06-12,4\n2022-06-13,4\n9022-06-14,4\n", "too long"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(read, text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


def test_backtest_prints_and_plots_what_would_have_fired(cli, tmp_path, home):
    counts = simulate(1, 50, 5000, share=times(3, 50, [30, 31]))
    rows = zip(counts.columns["posts"], counts.columns["contrarian"], strict=True)
    lines = (f"{counts.time(i).date()},{n},{k}\n" for i, (n, k) in enumerate(rows) if i != 40)
    (path := tmp_path / "counts.csv").write_text("time,posts,contrarian\n" + "".join(lines))
    done = cli("backtest", path, "--json", "--plot", tmp_path / "plot.svg")
    assert [(line["start"], line["end"], line["signals"]) for line in done.lines] == [
        ("2021-02-03", "2021-02-04", ["contrarian_share"]),
        ("2021-02-13", "2021-02-13", ["gap"]),
    ]
    shapes = [shape.get("class") for shape in ElementTree.parse(tmp_path / "plot.svg").iter()]
    assert [shapes.count(name) for name in ("rise", "gap", "observed")] == [1, 1, 2]
    assert "^^" in cli("backtest", path).stdout and not home.exists()
