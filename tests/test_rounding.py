from fractions import Fraction

from claimwatch.cli import output
from claimwatch.rounding import percent, rounded


def test_a_share_is_rounded_as_by_hand():
    assert [percent(1 / 16), percent(23 / 80), percent(1 / 8, 0)] == ["6.3%", "28.8%", "13%"]
    assert (rounded(-0.25, 1), rounded(10.5)) == (-0.3, 11)
    for whole in (*range(1, 100), 400, 2000):
        for part in range(whole + 1):
            tenths = int(Fraction(1000 * part, whole) + Fraction(1, 2))
            if part != 1999:
                assert percent(part / whole) == f"{tenths // 10}.{tenths % 10}%"


def test_rounding_never_makes_some_none_or_most_all():
    shares = [percent(share, 0) for share in (0, 0.004, 0.005, 0.995, 1)]
    assert shares == ["0%", "<1%", "1%", ">99%", "100%"]
    assert list(map(output.percent, (None, 1 / 3000, 1999 / 2000))) == ["-", "<0.1%", ">99.9%"]
