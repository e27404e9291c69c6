"""Every GET route of the API and every view of the page, for benchmarks/store.py.

Each is timed in a running server that remembers no answer. A view is all of its requests, with
those of the page's frame. An archive's episodes are stored once they are found, so the first visit
after a load is timed apart.
"""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, time, timedelta

from fastapi.testclient import TestClient

from benchmarks import archive
from benchmarks.stopwatch import measure
from claimwatch.analytics.alerts import baseline
from claimwatch.analytics.audit import sample
from claimwatch.analytics.reviews.review import Review
from claimwatch.dashboards.app import create_app
from claimwatch.store import memo, segments

FILTERS = (
    *("claim=5", "reposts=false", "platform=x", "word=hoax"),
    *("search=hoax", "search=climate+hoax", "outliers=false"),
)
FRAME = ("session", "datasets", "collection", "platforms")
BROWSER_CONNECTIONS = 6


def run(store, size, runs, parts):
    days = archive.last_days(size)
    day, three, week, month, _ = (f"from={a}&to={b}" for a, b in days.values())
    names = furnish(store, days)

    def visit(what, paths, before=forget):
        def fetch():
            with ThreadPoolExecutor(BROWSER_CONNECTIONS) as pool:
                list(pool.map(lambda path: client.get(path).raise_for_status(), paths))

        measure(what, size, fetch, runs, before)

    def overview(chosen, figures=("total", "daily", "expected", "corrected")):
        words = f"words?top=10&{chosen}" + f"&{week}" * ("from" not in chosen)
        return [*FRAME, "episodes", *(f"{name}?{chosen}" for name in figures), words]

    def as_after_a_load():
        forget()
        store.command("TRUNCATE TABLE evaluations")

    with TestClient(create_app(store, "default", "127.0.0.1"), "http://127.0.0.1/api") as client:
        routes = client.get("openapi.json").json()["paths"]
        for path in overview(day):  # what a server does only once, such as its imports
            client.get(path)
        if "routes" in parts:
            narrowed = {"hourly": month, "words": week, "export": day, "report": three}
            for route in (route for route, methods in routes.items() if "get" in methods):
                path = route.removeprefix("/api/").format(**names)
                path += f"?{narrowed[path]}" if path in narrowed else ""
                visit(f"/api/{path}", [path])
            for path in (
                "posts?order=likeliest",
                f"corrected?{week}",
                f"expected?{week}&step=hour",
            ):
                visit(f"/api/{path}", [path])
        if "views" in parts:
            visit("overview, first after a load", overview(""), as_after_a_load)
            for chosen in ("", month, *FILTERS, *(f"{month}&{each}" for each in FILTERS)):
                visit(f"overview {chosen}", overview(chosen))
            (account,) = client.get(f"accounts?{week}&top=1").json()
            for chosen in ("", day, *FILTERS, f"account={account['id']}"):
                visit(f"posts {chosen}", [*FRAME, f"posts?{chosen}"])
            episode, audit = f"episodes/{names['episode']}", f"audits/{names['audit']}"
            for view, paths in {
                "claims": ["total"],
                "accounts": ["accounts?top=50"],
                "review, for a week": [f"queue?{week}"],
                "episodes": ["episodes"],
                "an episode of three days": [
                    *(episode, f"{episode}/explanation", "episodes"),
                    *(f"{chart}?{month}" for chart in ("daily", "expected")),
                ],
                "an audit of a week": [audit, f"{audit}/posts"],
            }.items():
                visit(view, [*FRAME, *paths])


def forget():
    memo._slots.clear()
    baseline._saved.clear()


def furnish(store, days):
    """An episode, an answered audit and a video, by the names that the routes have for them."""
    start, last = (datetime.combine(day, time(), UTC) for day in days[3])
    episode = {
        "dataset": "default",
        "id": "planted",
        "step": "day",
        "start": start,
        "end": last + timedelta(1),
        "peak": start,
        "signals": ["volume"],
        "summary": "Planted",
        "pages": True,  # or the detector, which does not find it, would withdraw it
    }
    store.insert("episode_states", [episode])
    audit = sample.draw(store, "default", *days[7])
    answers = {item.id: Review(contrarian=False) for item in sample.items(store, audit)}
    sample.answer(store, audit, answers)
    models = {"model": "drawn", "stance_model": "drawn"}
    video = segments.Video(id="planted", name="clip.mp4", seconds=600, transcript="none", **models)
    parts = [segments.Segment(start=at, end=at + 5, text="") for at in range(0, 600, 5)]
    segments.write(store, "default", video, parts)
    return {"episode": episode["id"], "audit": audit.id, "video": video.id}
