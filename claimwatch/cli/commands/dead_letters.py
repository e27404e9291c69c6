from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from claimwatch.cli import options, output
from claimwatch.errors import needs_extra

if TYPE_CHECKING:
    from claimwatch.ingest.kafka.topics import Topics

app = typer.Typer()
letters = typer.Typer(
    no_args_is_help=True, help="List the messages that workers could not use, or send them again."
)
app.add_typer(letters, name="dead-letters", rich_help_panel="Cluster")

_SHOWN = 60  # bytes of each message in the table


@letters.command("list")
def list_waiting(json: options.Json = False) -> None:
    """The messages that were set aside and have not been sent again, with the reasons."""
    with _topics() as topics:
        from claimwatch.ingest.kafka.dead_letters import waiting

        if json:
            output.print_json(
                asdict(letter) | {"key": _text(letter.key), "value": _text(letter.value)}
                for letter in waiting(topics)
            )
        elif rows := [
            [
                letter.failed_at,
                f"{letter.partition}:{letter.offset}",
                output.count(letter.size),
                letter.reason,
                _text(letter.value[:_SHOWN]) or "",
            ]
            for letter in waiting(topics)
        ]:
            output.print_table(("failed at", "offset", "bytes", "reason", "begins"), rows)
        else:
            output.note("There are no dead letters.")


@letters.command()
def resend(json: options.Json = False) -> None:
    """Give them all to the workers again, as after an upgrade. Any that fail come back."""
    with _topics() as topics:
        from claimwatch.ingest.kafka import dead_letters

        sent, too_large = dead_letters.resend(topics)
    if json:
        output.print_json([{"sent": sent, "too_large": too_large}])
    else:
        print(f"Sent {sent:,} again." + f" Dropped {too_large:,} as too large." * bool(too_large))


@contextmanager
def _topics() -> Iterator["Topics"]:
    from claimwatch.ingest.kafka.settings import KafkaSettings

    with needs_extra("cluster", "`claimwatch dead-letters`"):
        from claimwatch.ingest.kafka.topics import Topics
    with Topics(KafkaSettings()) as topics:
        yield topics


def _text(raw: bytes | None) -> str | None:
    return None if raw is None else raw.decode(errors="backslashreplace")
