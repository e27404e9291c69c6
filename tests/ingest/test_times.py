from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwatch.errors import UserError
from claimwatch.ingest.files import read_files
from claimwatch.ingest.formats.times import moment
from tests.ingest.samples import AT, ISO, snowflake, table, write

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    "written",
    [
        *("2022-03-14T10:26:00+01:00", "2022-03-14 09:26:00 UTC", "2022/03/14 09:26"),
        *("Mon Mar 14 09:26:00 +0000 2022", "Mon, 14 Mar 2022 04:26:00 -0500"),
        *("Mar 14, 2022 · 9:26 AM UTC", "14 March 2022 11:26 GMT+2", "2022-03-14 10:26:00 CET"),
        *("3/14/22 9:26", "14.03.2022 09:26", "3/14/2022 9:26:00 AM", "20220314092600"),
        *(1647249960, "1647249960000", 1647249960 * 10**6, 1647249960 * 10**9, 44634.39305555556),
    ],
)
def test_usual_spellings(written):
    assert moment(written) == AT


@pytest.mark.parametrize(
    "written",
    [
        *("", "soon", "09:26", "March 2022", "2022", "Monday", "03/04/2022", "22-03-14", "7"),
        *("2022-03-14 09:26 IST", "1994-12-31", "31/02/2022", 0, float("inf")),
        datetime.now(UTC) + timedelta(days=3),
    ],
    ids=lambda written: str(written) if not isinstance(written, datetime) else "future",
)
def test_a_partial_doubtful_or_absurd_time_is_not_guessed(written):
    with pytest.raises(ValueError, match="time"):
        moment(written)


@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2025, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    st.sampled_from(["%d/%m/%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p", "%Y/%m/%d %X", "%d %b %Y, %X"]),
)
def test_any_time_reads_back(at, pattern):
    day_first = not pattern.startswith("%m")
    assert moment(at.strftime(pattern), day_first=day_first) == at.replace(microsecond=0)


def test_the_zone_applies_only_to_times_without_one(read):
    result = read(f"date,text\n2022-03-14 10:26,a\n{ISO},b\n1647249960,c", timezone=BERLIN)
    assert [post.created_at for post in result.posts] == [AT] * 3
    assert read("created_at_utc,text\n2022-03-14 09:26,a", timezone=BERLIN).post.created_at == AT


def test_reading_times_as_utc_is_noted_when_it_is_an_assumption(read):
    assert "see --timezone" in read("date,text\n14/03/2022 09:26,a").notes[0]
    assert read(f"date,text\n{ISO},a").notes == []


def dated(*dates):
    return table(("date", "text"), *((date, "a") for date in dates))


@pytest.mark.parametrize(("proof", "month"), [("13/04/2022", 4), ("04/13/2022", 3)])
def test_one_late_date_settles_the_order_of_all(read, proof, month):
    result = read(dated(*["01/01/2022"] * 300, "03/04/2022", proof))
    assert result.posts[300].created_at.month == month


def test_a_tweets_id_settles_the_order(read):
    at = datetime(2022, 4, 3, tzinfo=UTC)
    assert read(f"id,date,text\n{snowflake(at=at)},03/04/2022,a").post.created_at == at


@pytest.mark.parametrize("dates", [["03/04/2022"], ["13/04/2022", "03/04/2022", "04/13/2022"]])
def test_an_unsettled_order_stops_before_the_first_post_of_any_file(tmp_path, dates):
    paths = [write(tmp_path, dated(ISO), "a.csv"), write(tmp_path, dated(*dates), "b.csv")]
    with pytest.raises(UserError, match=r"b\.csv.*--day-first or --month-first"):
        next(read_files(paths))


def test_a_date_against_the_chosen_order_is_rejected_and_not_swapped(read):
    result = read(dated("03/04/2022", "04/13/2022"), day_first=True)
    assert [post.created_at.month for post in result.posts] == [4]
    assert result.rejected_lines == [3]
