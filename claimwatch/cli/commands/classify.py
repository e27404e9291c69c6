from collections.abc import Iterable, Iterator
from itertools import islice
from textwrap import shorten
from typing import TYPE_CHECKING

import typer

from claimwatch.cli import options, output, reading
from claimwatch.records import Post, Record, Rejected

if TYPE_CHECKING:
    from claimwatch.classifiers.classifier import Classifier, Labels

app = typer.Typer()

_BATCH_POSTS = 1024
_HEADINGS = ("id", "contrarian", "p", "claim", "stance", "hate", "text")


@app.command(rich_help_panel="Analyse")
def classify(
    files: reading.Files,
    model: options.Model = "default",
    json: options.Json = False,
    text_column: reading.TextColumn = None,
    id_column: reading.IdColumn = None,
    encoding: reading.Encoding = None,
) -> None:
    """Label posts and store nothing. Takes any file with a text column, or a post a line."""
    from claimwatch.classifiers.classifier import Classifier

    how = reading.read_options(text_column, id_column=id_column, encoding=encoding, text_only=True)
    classifier = Classifier(model)
    with reading.records_in(files, how) as records:
        labelled = _labelled(records, classifier)
        if json:
            output.print_json(
                {"id": post_id, "text": text, **vars(labels)} for post_id, text, labels in labelled
            )
        elif rows := [_table_row(*each) for each in labelled]:
            output.print_table(_HEADINGS, rows)


def _labelled(
    records: Iterable[Record], classifier: "Classifier"
) -> Iterator[tuple[str | None, str | None, "Labels"]]:
    """(id, text, labels). A rejected row keeps its place, since labels get joined by position."""
    from claimwatch.classifiers.classifier import Labels

    unread = Labels(model=classifier.version, not_scored="rejected")
    # The rejection of a whole file has no raw text.
    rows = (r for r in records if isinstance(r, Post) or (isinstance(r, Rejected) and r.raw))
    while batch := list(islice(rows, _BATCH_POSTS)):
        labels = iter(classifier.classify([row.text for row in batch if isinstance(row, Post)]))
        for row in batch:
            yield (
                (row.id, row.text, next(labels)) if isinstance(row, Post) else (None, None, unread)
            )


def _table_row(post_id: str | None, text: str | None, labels: "Labels") -> list[str]:
    answers = {True: "yes", False: "no", None: "-"}
    return [
        post_id or "-",
        f"not scored ({labels.not_scored})" if labels.not_scored else answers[labels.contrarian],
        "-" if labels.p_contrarian is None else f"{labels.p_contrarian:.2f}",
        labels.claim or "-",
        labels.stance or "-",
        labels.hate_target or answers[labels.hate],
        shorten(text or "", 100, placeholder=" …"),
    ]
