"""`train --video` and `evaluate --video`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from claimwatch.cli import output, saving
from claimwatch.errors import needs_extra

StanceModel = Annotated[
    str,
    typer.Option(
        envvar="CLAIMWATCH_STANCE_MODEL",
        metavar="NAME",
        help="For videos: 'default', or a folder that `train --video` wrote.",
    ),
]


def train(data: Path, out: Path) -> None:
    with needs_extra("video", "Training on videos"):
        from claimwatch.video.stance import MODEL_FILE
        from claimwatch.video.training import comparison

    study = comparison.Study(data, output.progress)
    out.mkdir(parents=True, exist_ok=True)
    model = study.train(comparison.DEFAULT)
    saving.save(out / MODEL_FILE, [model.model_dump_json().encode(), b"\n"])
    output.note(f"Wrote {model.version}. Use it with `claimwatch video --stance-model {out}`")


def evaluate(data: Path, split: str = "test", model: str = "default", json: bool = False) -> None:
    with needs_extra("video", "Scoring on videos"):
        from claimwatch.video import stance
        from claimwatch.video.training import comparison

    saved = stance.StanceModel.load(model)
    rows = comparison.Study(data, output.progress).compare(split, comparison.COMPARED, saved)
    if json:
        output.print_json(rows)
        return
    found = list(rows)
    output.note(
        f"{'Test' if split == 'test' else 'Cross-validation'}: {found[0]['pairs']:,} pairs of "
        f"{found[0]['videos']} videos, in points, with 95% intervals from resampling videos."
    )
    output.print_table(
        ("model", "accuracy", "weighted F1", "paper's F1", "gain in F1", "over"),
        (
            (
                row["model"],
                _points(row, "accuracy"),
                _points(row, "weighted_f1"),
                "-" if row["paper_f1"] is None else f"{100 * row['paper_f1']:.1f}",
                _points(row, "gain", sign="+"),
                row["adds_to"] or "-",
            )
            for row in found
        ),
    )


def _points(row: Mapping[str, Any], name: str, sign: str = "") -> str:
    if row[name] is None:
        return "-"
    value, low, high = (f"{100 * row[name + end]:{sign}.1f}" for end in ("", "_low", "_high"))
    return f"{value} ({low} to {high})"
