from dataclasses import asdict
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from claimwatch.cli import options, output
from claimwatch.errors import UserError
from claimwatch.records import Removal

if TYPE_CHECKING:
    from claimwatch.store.connection import Store
    from claimwatch.store.forgetting import Group

app = typer.Typer()

_LONGEST_NAME = 2000
_SHOWN = 5


@app.command(rich_help_panel="Collect")
def forget(
    post: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A post's id or address. Repeatable.")
    ] = None,
    posts_from: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, metavar="FILE", help="The same, one a line."),
    ] = None,
    author: Annotated[
        list[str] | None,
        typer.Option(metavar="HANDLE", help="An account's handle or id. Repeatable."),
    ] = None,
    platform: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only on this platform, even if not stored yet."),
    ] = None,
    older_than: Annotated[
        int | None,
        typer.Option(min=0, max=20_000, metavar="DAYS", help="Keep today and this many days."),
    ] = None,
    before: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="DAY", help="The first UTC day to keep."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    dataset: options.Dataset = options.DEFAULT_DATASET,
    json: options.Json = False,
) -> None:
    """Erase posts for good: by post or author from every dataset, or one dataset's by age."""
    from claimwatch.cli.stored import store_with
    from claimwatch.ingest.identity import platform_named, x_id_in
    from claimwatch.settings import Settings
    from claimwatch.store import forgetting, purge, removals
    from claimwatch.store.connection import Store

    listed = posts_from.read_text("utf-8-sig", "replace").split() if posts_from else []
    posts = _names([x_id_in(name) or name for name in (*(post or ()), *listed)])
    authors = _names([name.strip().removeprefix("@") for name in author or ()])
    named = bool(post or posts_from or author)
    if named + (older_than is not None) + (before is not None) != 1 or (platform and not named):
        raise UserError(
            "Choose by name (--post, --posts-from or --author, with any --platform), "
            "or by age (--older-than or --before)."
        )
    today = datetime.now(UTC).date()
    first_kept = before.date() if before else today - timedelta(days=older_than or 0)
    if not date(1970, 1, 1) <= first_kept <= today:
        raise UserError("--before must be a day from 1970 to today.")

    with Store(Settings()) if named else store_with(dataset) as store:
        if named:
            chosen = _named(store, posts, authors, platform and platform_named(platform))
            groups = forgetting.groups(removals.taken_by(store, chosen))
        else:
            chosen, groups = set(), forgetting.older_than(store, dataset, first_kept)
        if groups or chosen:
            _show(groups, json)
            if not yes:
                typer.confirm(
                    "Erase for good? Loading again will not undo it", err=True, abort=True
                )
            if named:
                removals.write(store, chosen, lasting=True)
            else:
                forgetting.remove_older(store, dataset, first_kept)
        # Even with nothing chosen, so that running it again finishes a run that was cut short.
        with output.progress("Erasing"):
            purge.purge(store)
    if named and not chosen and not posts_from:
        raise UserError("Nothing was forgotten. With --platform, a name is barred in advance.")
    erased = sum(group.posts for group in groups)
    if json:
        output.print_json([{"forgotten": erased, "groups": [asdict(group) for group in groups]}])
    else:
        print(f"Forgot {erased:,} {'post' if erased == 1 else 'posts'}.")


def _names(given: list[str]) -> set[str]:
    names = {name.strip() for name in given}
    if not all(0 < len(name) <= _LONGEST_NAME and name.isprintable() for name in names):
        raise UserError(f"An id or handle must be 1 to {_LONGEST_NAME:,} printable characters.")
    return names


def _named(
    store: "Store", posts: set[str], authors: set[str], platform: str | None
) -> set[Removal]:
    from claimwatch.store import forgetting

    by_post = forgetting.posts_named(store, posts, platform)
    by_author = forgetting.accounts_named(store, authors, platform)
    chosen = by_post.removals | by_author.removals
    if unmatched := sorted(by_post.unmatched | by_author.unmatched):
        more = f" and {len(unmatched) - _SHOWN:,} more" if len(unmatched) > _SHOWN else ""
        output.note(f"No stored post matches {', '.join(unmatched[:_SHOWN])}{more}.")
        if any("bsky" in name for name in unmatched):
            output.note("Bluesky's feed names an account by its DID (did:plc:...), not its handle.")
        if platform:
            output.note(f"They will be barred from {platform} in advance.")
            chosen |= {Removal(platform=platform, kind="post", target=t) for t in by_post.unmatched}
            chosen |= {
                Removal(platform=platform, kind="author", target=t) for t in by_author.unmatched
            }
    return chosen


def _show(groups: list["Group"], json: bool) -> None:
    rows = [
        [g.dataset, g.platform, output.count(g.posts), str(g.first), str(g.last)] for g in groups
    ]
    if json:  # standard output is for the result alone
        for row in rows:
            output.note("{} ({}): {} posts, {} to {}".format(*row))
    elif rows:
        output.print_table(("dataset", "platform", "posts to erase", "first", "last"), rows)
