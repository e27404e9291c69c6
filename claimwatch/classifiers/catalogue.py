"""Model folders: the three that come with claimwatch, and those that `train` writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from claimwatch.errors import UserError

SHIPPED = Path(__file__).with_name("weights")
NAMES = ("default", "accurate", "paper")
MANIFEST_FILE = "model.json"
TOKENIZER_FILE = "tokenizer.json"
GRAPH_FILE = "model.onnx"
ADAPTER_FILE = "adapter.safetensors"
SCORES_FILE = "scores.json"

Kind = Literal["compact", "adapter", "ensemble", "paper"]


class Thresholds(BaseModel, extra="forbid"):
    contrarian: float = Field(default=0.5, ge=0, le=1)
    hate: float = Field(default=0.5, ge=0, le=1)
    off_topic: float = Field(default=0.5, ge=0, le=1)


class Manifest(BaseModel):
    kind: Kind
    version: str
    thresholds: Thresholds = Thresholds()
    # What is loaded with transformers: an adapter's encoder, or the paper's two stages in order.
    # Each is a name on Hugging Face or a folder, which may be inside the model's own.
    checkpoints: list[str] = []
    members: list[str] = []  # an ensemble's models, as folders inside its own
    own_rows: list[str] = []  # digests of the team's own texts that it was trained on
    recipe: dict[str, Any] = {}


def find(model: str) -> tuple[Path, Manifest]:
    """`model` is one of NAMES, or a folder."""
    folder = SHIPPED / model if model in NAMES else Path(model)
    path = folder / MANIFEST_FILE
    if not path.is_file():
        raise UserError(
            f"There is no model '{model}': {path} is missing. "
            f"--model takes {', '.join(NAMES)}, or a folder that `claimwatch train` wrote."
        )
    try:
        manifest = Manifest.model_validate_json(path.read_bytes())
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise UserError(f"{path} does not describe a model: {where} {fault['msg']}") from None
    manifest.checkpoints = [
        str(folder / name) if (folder / name).is_dir() else name for name in manifest.checkpoints
    ]
    return folder, manifest


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception as error:  # each library has its own for a missing or damaged file
        raise UserError(f"The model in {folder} could not be loaded: {error}") from None


@dataclass(frozen=True)
class Score:
    set: str
    labelled_by: str
    task: str
    measure: str
    value: float
    rows: int
    low: float | None = None  # of a 95% interval
    high: float | None = None
    label: str | None = None  # the one class, or the band of probability, that it is of
    without: tuple[str, ...] = ()  # rows with these marks were left out


class Scorecard(BaseModel):
    """All that one run of `evaluate` measured of one model."""

    version: str
    hardware: str
    posts_a_second: float | None = None
    scores: list[Score]

    def save(self, path: Path) -> None:
        staged = path.with_suffix(".partial")
        staged.write_text(self.model_dump_json(exclude_defaults=True) + "\n", "utf-8")
        staged.replace(path)


def version_of(model: str) -> str:
    """As the model's labels carry it."""
    manifest = find(model)[1]
    return manifest.version + (f"+{version_of('default')}" if manifest.kind == "paper" else "")


def saved_scores(model: str) -> Scorecard | None:
    """What `evaluate --save` kept, unless the model has changed since."""
    try:
        saved = Scorecard.model_validate_json((find(model)[0] / SCORES_FILE).read_bytes())
        return saved if saved.version == version_of(model) else None
    except (UserError, FileNotFoundError, ValidationError):
        return None


def published_scores(version: str) -> list[Score]:
    """The test scores of a model that comes with claimwatch. For any other, none."""
    cards = filter(None, map(saved_scores, NAMES))
    return next((card.scores for card in cards if card.version == version), [])
