"""How a figure is rounded wherever it is shown. The page's format.js does the same."""

import math

_NOISE = 1e-9  # as floats, 23 in 80 is a little under 28.75%


def rounded(value: float, digits: int = 0) -> float:
    """A half goes away from zero, as by hand and in a spreadsheet. `round` goes to the even."""
    scale = 10.0**digits
    return math.copysign(math.floor(abs(value) * scale + 0.5 + _NOISE), value) / scale


def percent(share: float, digits: int = 1) -> str:
    """Rounding never turns some into none, or most into all."""
    points, least = rounded(100 * share, digits), 10**-digits
    if points == 0 and share > 0:
        return f"<{least:.{digits}f}%"
    if points == 100 and share < 1:
        return f">{100 - least:.{digits}f}%"
    return f"{points:.{digits}f}%"
