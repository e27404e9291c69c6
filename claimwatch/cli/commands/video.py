from dataclasses import asdict
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any

import typer

from claimwatch.cli import options, output, reading, saving, video_models
from claimwatch.errors import UserError, needs_extra

if TYPE_CHECKING:
    from claimwatch.store.segments import Segment, Video

app = typer.Typer()


def _file(help: str) -> Any:
    return typer.Option(exists=True, dir_okay=False, metavar="FILE", help=help)


@app.command(rich_help_panel="Analyse")
def video(
    clip: Annotated[
        Path | None, typer.Argument(exists=True, dir_okay=False, help="A video or sound file.")
    ] = None,
    subtitles: Annotated[
        Path | None, _file("SRT or WebVTT. By default, one beside the clip or inside it.")
    ] = None,
    transcribe: Annotated[
        bool, typer.Option("--transcribe", help="Use Whisper even if there are subtitles.")
    ] = False,
    whisper: Annotated[
        str,
        typer.Option(
            envvar="CLAIMWATCH_WHISPER", metavar="NAME", help="On Hugging Face, or a folder."
        ),
    ] = "openai/whisper-base",
    out: Annotated[
        Path | None,
        typer.Option(dir_okay=False, metavar="FILE.html", help="Also write a timeline."),
    ] = None,
    store: Annotated[bool, typer.Option("--store", help="Keep it, to show in the page.")] = False,
    pairs: Annotated[
        Path | None, _file("Label the rows of a CSV with the columns video, frame and text.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the stored videos.")] = False,
    delete: Annotated[str | None, typer.Option(metavar="ID", help="Delete a stored video.")] = None,
    dataset: options.Dataset = options.DEFAULT_DATASET,
    model: options.Model = "default",
    stance_model: video_models.StanceModel = "default",
    encoding: reading.Encoding = None,
    json: options.Json = False,
) -> None:
    """Give every 5 seconds of a video a stance, and find its contrarian claims and hate."""
    if sum(map(bool, (clip, pairs, listing, delete))) != 1:
        raise typer.BadParameter("give one of a clip, --pairs, --list and --delete.")
    if not clip and (subtitles or transcribe or out or store):
        raise typer.BadParameter("--subtitles, --transcribe, --out and --store need a clip.")
    if subtitles and transcribe:
        raise typer.BadParameter("give --subtitles or --transcribe, not both.")
    if out:
        saving.check_out(out, ["html"])
    encoding = reading.read_options(encoding=encoding).encoding
    if pairs:
        _label_pairs(pairs, encoding, stance_model, json)
    elif not clip:
        _manage(dataset, delete, json)
    else:
        with needs_extra("video", "Reading a video"):
            from claimwatch.video import segmenting, timeline
            from claimwatch.video.stance import StanceModel
        from claimwatch.classifiers.classifier import Classifier

        transcript = segmenting.Transcript(
            file=subtitles, encoding=encoding, from_sound=transcribe, whisper=whisper
        )
        models = StanceModel.load(stance_model), Classifier(model)
        found = segmenting.label(clip, transcript, *models, output.progress, store or bool(out))
        try:
            if out:
                saving.save(out, map(str.encode, timeline.html(*found)))
                output.note(f"Wrote {out}")
            if store:
                _keep(dataset, *found)
        finally:  # after the saving, which a closed pipe must not prevent
            _print_segments(*found, json)


def _print_segments(video: "Video", segments: list["Segment"], json: bool) -> None:
    from claimwatch.classifiers.taxonomy import CLAIMS
    from claimwatch.store.segments import OPPOSE_MEANS
    from claimwatch.video.sentences import clock

    if json:
        origin = {name: getattr(video, name) for name in ("transcript", "model", "stance_model")}
        output.print_json(
            {"video": video.name}
            | {name: value for name, value in vars(segment).items() if name != "thumbnail"}
            | origin
            for segment in segments
        )
    else:
        output.print_table(
            ("at", "stance", "p", "claim", "hate", "text"),
            (
                (
                    clock(segment.start),
                    *_stance_cells(vars(segment)),
                    f"{segment.claim} {CLAIMS[segment.claim]}"
                    if segment.claim and segment.contrarian
                    else "none"
                    if segment.claim
                    else "-",
                    segment.hate_target or ("-" if segment.hate is None else "no"),
                    shorten(segment.text, 100, placeholder=" …"),
                )
                for segment in segments
            ),
        )
    for note in (*video.notes, OPPOSE_MEANS):
        output.note(note)


def _stance_cells(labels: dict[str, Any]) -> tuple[str, str]:
    stance = labels["stance"]
    return (stance, f"{labels[f'p_{stance}']:.2f}") if stance else ("-", "-")


def _label_pairs(table: Path, encoding: str | None, stance_model: str, json: bool) -> None:
    with needs_extra("video", "Labelling pairs"):
        from claimwatch.video import pairs

        rows = pairs.read(table, encoding)  # before torch, so that a bad table fails at once
        from claimwatch.video.stance import StanceModel
    from claimwatch.store.segments import OPPOSE_MEANS

    model = StanceModel.load(stance_model)
    frames = (pairs.picture(row.path) if row.path else None for row in rows)
    with output.progress("Labelling pairs") as on_progress:
        found = model.label([r.video for r in rows], [r.text for r in rows], frames, on_progress)
    if json:
        output.print_json(
            {"video": row.video, "frame": row.frame, "text": row.text}
            | labels
            | {"stance_model": model.version}
            for row, labels in zip(rows, found, strict=True)
        )
    else:
        output.print_table(
            ("video", "frame", "stance", "p", "text"),
            (
                (
                    row.video,
                    row.frame,
                    *_stance_cells(labels),
                    shorten(row.text, 100, placeholder=" …"),
                )
                for row, labels in zip(rows, found, strict=True)
            ),
        )
    output.note(OPPOSE_MEANS)


def _keep(dataset: str, video: "Video", found: list["Segment"]) -> None:
    from claimwatch.settings import Settings
    from claimwatch.store import segments
    from claimwatch.store.connection import Store

    with Store(Settings()) as store:
        segments.write(store, dataset, video, found)
    output.note(f"Stored as {video.id} in the dataset '{dataset}'. `claimwatch serve` shows it.")


def _manage(dataset: str, delete: str | None, json: bool) -> None:
    from claimwatch.settings import Settings
    from claimwatch.store import segments
    from claimwatch.store.connection import Store
    from claimwatch.video.sentences import clock

    with Store(Settings()) as store:
        if delete:
            if not segments.delete(store, dataset, delete):
                raise UserError(f"The dataset '{dataset}' has no video {delete!r}. See --list.")
            output.note(f"Deleted {delete}.")
            return
        videos = segments.videos(store, dataset)
    counts = ("segments", "support", "neutral", "oppose", "contrarian", "hate")
    if json:
        output.print_json(map(asdict, videos))
    elif videos:
        output.print_table(
            ("id", "length", *counts, "name"),
            (
                (v.id, clock(v.seconds), *(output.count(getattr(v, n)) for n in counts), v.name)
                for v in videos
            ),
        )
    output.note(segments.OPPOSE_MEANS if videos else f"The dataset '{dataset}' has no videos.")
