from collections.abc import Iterator
from itertools import islice
from textwrap import shorten
from typing import TYPE_CHECKING

import typer

from claimwatch.cli import options, output, reading
from claimwatch.records import Post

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
        labelled = _labelled((post for post in records if isinstance(post, Post)), classifier)
        if json:
            output.print_json(
                {"id": post.id, "text": post.text, **vars(labels)} for post, labels in labelled
            )
        elif rows := [_table_row(post, labels) for post, labels in labelled]:
            output.print_table(_HEADINGS, rows)


def _labelled(posts: Iterator[Post], classifier: "Classifier") -> Iterator[tuple[Post, "Labels"]]:
    while batch := list(islice(posts, _BATCH_POSTS)):
        yield from zip(batch, classifier.classify([post.text for post in batch]), strict=True)


def _table_row(post: Post, labels: "Labels") -> list[str]:
    answers = {True: "yes", False: "no", None: "-"}
    return [
        post.id,
        f"not scored ({labels.not_scored})" if labels.not_scored else answers[labels.contrarian],
        "-" if labels.p_contrarian is None else f"{labels.p_contrarian:.2f}",
        labels.claim or "-",
        labels.stance or "-",
        labels.hate_target or answers[labels.hate],
        shorten(post.text, 100, placeholder=" …"),
    ]
