from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import date, timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from claimwatch.cli import options, output
from claimwatch.cli.output import count, percent
from claimwatch.cli.stored import note_mixed_models, store_with

if TYPE_CHECKING:
    from claimwatch.analytics.selection import Selection
    from claimwatch.store.connection import Store

app = typer.Typer()

_NAMES_SHOWN = 5
_TEXT_SHOWN = 80
_POSTS_COMPARED = 120_000  # for the summary. Comparing posts costs far more than counting them.


def _names(group: Any) -> str:
    more = len(group.accounts) - _NAMES_SHOWN
    return ", ".join(group.accounts[:_NAMES_SHOWN]) + f" and {more:,} more" * (more > 0)


_TABLES: dict[str, dict[str, Callable[[Any], str]]] = {
    "accounts": {
        "author": lambda row: row.author,
        "posts": lambda row: count(row.posts),
        "distinct texts": lambda row: count(row.distinct_texts),
        "reposts": lambda row: count(row.reposts),
        "active days": lambda row: count(row.active_days),
        "contrarian": lambda row: count(row.contrarian),
        "share": lambda row: percent(row.contrarian_share),
        "main claims": lambda row: ", ".join(f"{claim} ({n:,})" for claim, n in row.claims.items()),
    },
    "unique": {
        "claim": lambda row: row.claim,
        "contrarian posts": lambda row: count(row.posts),
        "distinct texts": lambda row: count(row.distinct_texts),
        "unique": lambda row: percent(row.unique_share),
        "accounts": lambda row: count(row.accounts),
    },
    "shares": {
        "day": lambda row: str(row.day or "all"),
        "scored": lambda row: count(row.scored),
        "contrarian share": lambda row: percent(row.contrarian_share),
        "without outliers": lambda row: percent(row.without_outliers),
        "each account once a day": lambda row: percent(row.once_a_day),
    },
    "groups": {
        "accounts that posted alike": _names,
        "occasions": lambda row: count(row.occasions),
        "posts": lambda row: count(row.posts),
        "first": lambda row: f"{row.first:%Y-%m-%d %H:%M}",
        "example": lambda row: row.example[:_TEXT_SHOWN] + "..." * (len(row.example) > _TEXT_SHOWN),
    },
}


@app.command(rich_help_panel="Analyse")
def accounts(
    first: Annotated[date | None, options.FROM] = None,
    last: Annotated[date | None, options.TO] = None,
    show: Annotated[
        Literal["accounts", "unique", "shares", "groups"] | None,
        typer.Option(
            help="One part alone: the outlier accounts (the default with --json), unique content "
            "by claim, daily shares without the outliers, or groups that post alike."
        ),
    ] = None,
    top: Annotated[
        int, typer.Option(min=1, max=100_000, help="How many accounts and groups at most.")
    ] = 20,
    min_posts: Annotated[
        int | None,
        typer.Option(
            min=2,
            max=10**9,
            help="An outlier's fewest posts. Default: 3 times the upper quartile, at least 10.",
        ),
    ] = None,
    within: Annotated[
        int,
        typer.Option(min=1, max=1440, metavar="MINUTES", help="Between a group's alike posts."),
    ] = 10,
    dataset: options.Dataset = options.DEFAULT_DATASET,
    json: options.Json = False,
) -> None:
    """Unusually active accounts, repeated content, and groups that post alike."""
    from claimwatch.analytics.accounts import activity
    from claimwatch.analytics.accounts.groups import groups
    from claimwatch.analytics.selection import Selection
    from claimwatch.analytics.totals import models_of

    days = Selection(dataset, first, last)
    with store_with(dataset) as store:
        census = activity.census(store, days, min_posts)
        note_mixed_models(models_of(store, days))
        fewest = census.fewest_posts
        output.note(
            f"{census.outliers:,} of {census.accounts:,} accounts have {fewest:,} or more posts, "
            f"{census.outlier_posts:,} in all."
            + f" --top shows more than {top:,}."
            * (census.outliers > top)
            if census.accounts
            else "No post here names its author."
        )
        parts: dict[str, Callable[[], Sequence[Any]]] = {
            "accounts": lambda: activity.most_active(store, days, top, fewest),
            "unique": lambda: activity.unique_content(store, days),
            "shares": lambda: activity.shares(store, days, fewest)[: None if show else 1],
            "groups": lambda: groups(
                store, days if show else _latest(store, days), timedelta(minutes=within), top
            ),
        }
        if json:
            output.print_json(map(asdict, parts[show or "accounts"]()))
            return
        for part in [show] if show else parts:
            if rows := parts[part]():
                cells = _TABLES[part].values()
                output.print_table([*_TABLES[part]], ([cell(r) for cell in cells] for r in rows))
                print()
            elif part == "groups":
                output.note(f"No three accounts posted alike within {within} minutes.")
    output.note("These counts show what accounts did, and not who or what is behind them.")


def _latest(store: "Store", days: "Selection") -> "Selection":
    from claimwatch.analytics.totals import posts_by_day
    from claimwatch.store.rollups import portions

    sizes = posts_by_day(store, days)
    latest = next(portions(dict(reversed(sizes.items())), _POSTS_COMPARED), [])
    if len(latest) == len(sizes):
        return days
    output.note(f"Groups are sought from {latest[-1]} on. `--show groups` takes the whole range.")
    return days.between(latest[-1], days.last)
