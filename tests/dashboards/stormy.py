"""Ten invented days: a partial first one, a gap on the 5th, and a storm on the 8th and 9th."""

from tests.invented import labelled, post, put


def put_stormy_days(store, dataset="default"):
    """A calm day has 24 posts, 3 contrarian. A stormy one has 48 more, half of them claim 1_7."""
    rows = []
    for day in (1, 2, 3, 4, 6, 7, 8, 9, 10):
        for hour in range(12 if day == 1 else 0, 24):
            at = f"2022-06-{day:02}T{hour:02}:30"
            rows.append(labelled(post("Climate talks", at), "0_0" if hour % 8 else "5_2"))
            if day in (8, 9):
                rows.append(labelled(post("Cyclone", at)))
                rows.append(labelled(post("Weather", at), "1_7"))
    put(store, rows, dataset)
