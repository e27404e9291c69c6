from dataclasses import asdict
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from claimwatch.cli import options, output
from claimwatch.cli.stored import store_with
from claimwatch.errors import UserError
from claimwatch.times import storable_range

if TYPE_CHECKING:
    from claimwatch.analytics.alerts.ledger import Entry
    from claimwatch.analytics.alerts.receivers import Receiver
    from claimwatch.store.connection import Store

app = typer.Typer()
alerts = typer.Typer(invoke_without_command=True)
app.add_typer(alerts, name="alerts", rich_help_panel="Analyse")

Name = Annotated[str, typer.Argument(metavar="EPISODE", help="As `alerts` lists it.")]
_TRIGGERS = {
    "natural": "natural event",
    "political": "political event",
    "contrarian-influencer": "contrarian influencer",
    "convinced-influencer": "convinced influencer",
    "unclear": "unclear",
    "none": "",
}


@alerts.callback()
def listing(
    context: typer.Context,
    first: Annotated[date | None, options.FROM] = None,
    last: Annotated[date | None, options.TO] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Explain each episode.")] = False,
    send: Annotated[
        bool, typer.Option("--send", help="Send their messages too, even from an archive.")
    ] = False,
    dataset: options.Dataset = options.DEFAULT_DATASET,
    json: options.Json = False,
) -> None:
    """Episodes in which volume or a share rose, or collection stopped."""
    if options.defers_to_subcommand(context):
        return
    from claimwatch.analytics.alerts import ledger
    from claimwatch.cli import episodes

    days = storable_range(first, last)
    receivers = _receivers() if send else ()
    with store_with(dataset) as store:
        entries, detection = ledger.evaluate_now(store, dataset)
        entries = [entry for entry in entries if entry.episode.touches(*days)]
        if json or explain:
            for entry in entries:
                _show(store, entry, explain, json)
        elif entries:
            episodes.print_episodes([entry.episode for entry in entries])
            output.note("`claimwatch alerts show EPISODE` explains one.")
        episodes.print_notes(detection, len(entries))
        if send:
            _send(store, entries, receivers)


@alerts.command()
def show(
    name: Name, dataset: options.Dataset = options.DEFAULT_DATASET, json: options.Json = False
) -> None:
    """Explain one episode."""
    from claimwatch.analytics.alerts import ledger

    with store_with(dataset) as store:
        _show(store, ledger.named(ledger.evaluate_now(store, dataset)[0], name), True, json)


@alerts.command()
def correct(
    name: Name,
    trigger: Annotated[
        Literal[
            "natural",
            "political",
            "contrarian-influencer",
            "convinced-influencer",
            "unclear",
            "none",
        ],
        typer.Argument(help="What set it off. none takes a correction back."),
    ],
    note: Annotated[str, typer.Option(help="Why, for your colleagues.")] = "",
    dataset: options.Dataset = options.DEFAULT_DATASET,
) -> None:
    """Put your own word in place of the suggested trigger."""
    from claimwatch.analytics.alerts import ledger

    kind = _TRIGGERS[trigger]
    with store_with(dataset) as store:
        ledger.named(ledger.evaluate_now(store, dataset)[0], name)
        text = note.encode(errors="replace").decode() if kind else ""
        ledger.correct(store, dataset, name, kind, text)
    output.note(f"The trigger of {name} is now: {kind or 'the suggested one'}.")


@alerts.command()
def test() -> None:
    """Send a trial message to each receiver in CLAIMWATCH_ALERT_URLS."""
    from claimwatch.analytics.alerts.messages import Message
    from claimwatch.analytics.alerts.settings import AlertSettings

    body = f"Alerts will arrive here, with links to {AlertSettings().base_url}"
    failed = 0
    for receiver in _receivers():
        sent = receiver.send(Message("A test from claimwatch", body))
        print(f"{receiver.name}: {'sent' if sent else 'failed'}", flush=True)
        failed += not sent
    if failed:
        raise UserError(
            f"{failed} could not be reached, or refused the message. For the cause, run "
            "`apprise -vv -b test URL`, whose output may show the URL's secrets."
        )


def _receivers() -> tuple["Receiver", ...]:
    from claimwatch.analytics.alerts.receivers import receivers
    from claimwatch.analytics.alerts.settings import AlertSettings

    if found := receivers(AlertSettings()):
        return found
    raise UserError(
        "There is nobody to tell. Set CLAIMWATCH_ALERT_URLS to Apprise URLs, such as "
        "slack://TOKEN/#channel or mailto://user:password@example.org."
    )


def _show(store: "Store", entry: "Entry", explained: bool, json: bool) -> None:
    from claimwatch.analytics.explain import prose
    from claimwatch.analytics.explain.explanation import explain
    from claimwatch.cli.episodes import fields

    episode, found = entry.episode, None
    if explained and not episode.is_gap:
        found = explain(store, entry.dataset, episode.start, episode.end)
    if json:
        more = {"pages": entry.pages, "trigger": entry.trigger or None, "note": entry.note or None}
        explanation = {"explanation": found and asdict(found)} if explained else {}
        output.print_json([fields(episode) | more | explanation])
        return
    print(f"{episode.span}{' (open)' * episode.is_open}: {episode.headline}.")
    if entry.trigger:
        print(output.printable(entry.correction))
    print(*(prose.lines(found, output.printable, 5) if found else ()), "", sep="\n")


def _send(store: "Store", entries: list["Entry"], receivers: tuple["Receiver", ...]) -> None:
    from claimwatch.analytics.alerts.delivery import deliver
    from claimwatch.analytics.alerts.settings import AlertSettings

    failed: set[Receiver] = set()
    for entry in entries:
        working = [receiver for receiver in receivers if receiver not in failed]
        failed |= deliver(store, entry, working, AlertSettings().base_url, datetime.now(UTC))
    if failed:
        raise UserError("Some messages were not sent. The same command sends only those.")
