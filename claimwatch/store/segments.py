"""Stored videos and their segments. No statistic on posts counts them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime

from claimwatch.store.connection import Store

# To be shown wherever a segment's stance is.
OPPOSE_MEANS = (
    "In a video, 'oppose' means negative framing, such as harm or criticism. It does not mean "
    "denial, and is not comparable with the stance of posts."
)


@dataclass(frozen=True, kw_only=True)
class Segment:
    """A few seconds of a video. None is unknown, and never means "no"."""

    start: float  # in seconds
    end: float
    text: str  # the whole sentences spoken, so neighbours may share one
    stance: str | None = None  # support, neutral or oppose
    p_support: float | None = None
    p_neutral: float | None = None
    p_oppose: float | None = None
    p_contrarian: float | None = None
    contrarian: bool | None = None
    claim: str | None = None
    hate: bool | None = None
    hate_target: str | None = None
    not_scored: str | None = None  # why `contrarian` is None: empty, language or off_topic
    thumbnail: str | None = None  # a JPEG, as a data: URL


@dataclass(frozen=True, kw_only=True)
class Video:
    id: str  # a digest of the file, so a renamed copy is the same video
    name: str
    seconds: float
    transcript: str  # where the words came from: subtitles, embedded, whisper or none
    model: str  # of the claims and hate
    stance_model: str
    notes: Sequence[str] = ()  # what a reader must know, such as that the file is cut short


@dataclass(frozen=True, kw_only=True)
class StoredVideo(Video):
    """A video, with how many of its segments have each label."""

    dataset: str
    stored_at: datetime
    segments: int
    support: int
    neutral: int
    oppose: int
    contrarian: int
    hate: int


_SEGMENT_COLUMNS = [field.name for field in fields(Segment)]
_THIS_VIDEO = "dataset = %(dataset)s AND id = %(id)s"

_VIDEOS = f"""
SELECT {", ".join(field.name for field in fields(Video))}, dataset, stored_at,
    length(segments.start) AS segment_count,
    countEqual(segments.stance, 'support') AS support,
    countEqual(segments.stance, 'neutral') AS neutral,
    countEqual(segments.stance, 'oppose') AS oppose,
    countEqual(segments.contrarian, true) AS contrarian,
    countEqual(segments.hate, true) AS hate
FROM videos FINAL WHERE %(dataset)s IS NULL OR dataset = %(dataset)s
ORDER BY stored_at DESC, id
"""
_SEGMENTS = f"""
SELECT {", ".join(f"segments.{name} AS {name}" for name in _SEGMENT_COLUMNS)}
FROM videos FINAL ARRAY JOIN segments WHERE {_THIS_VIDEO} ORDER BY start
"""


def write(store: Store, dataset: str, video: Video, segments: Sequence[Segment]) -> None:
    """Replaces whatever the dataset holds of this video."""
    columns = {
        f"segments.{name}": [getattr(segment, name) for segment in segments]
        for name in _SEGMENT_COLUMNS
    }
    store.insert("videos", [{"dataset": dataset, **asdict(video), **columns}])


def videos(store: Store, dataset: str | None = None) -> list[StoredVideo]:
    """A dataset's videos, or those of every dataset, the last stored first."""
    rows = store.rows(_VIDEOS, dataset=dataset)
    return [StoredVideo(segments=row.pop("segment_count"), **row) for row in rows]


def read(store: Store, dataset: str, video_id: str) -> list[Segment]:
    """In time order. A video that is not stored has none."""
    return [Segment(**row) for row in store.rows(_SEGMENTS, dataset=dataset, id=video_id)]


def delete(store: Store, dataset: str, video_id: str) -> bool:
    """Return whether there was such a video. It can be stored again."""
    this = {"dataset": dataset, "id": video_id}
    if not store.rows(f"SELECT 1 FROM videos WHERE {_THIS_VIDEO}", **this):
        return False
    # DELETE FROM would only mask the row, and leave its words and pictures in the files.
    store.command(
        f"ALTER TABLE videos DELETE WHERE {_THIS_VIDEO} SETTINGS mutations_sync = 1", **this
    )
    return True
