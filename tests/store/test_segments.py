from dataclasses import replace

from claimwatch.store import segments
from claimwatch.store.segments import Segment, Video

VIDEO = Video(
    id="ab12", name="it's.mp4", seconds=7.5, transcript="whisper", model="m", stance_model="s"
)
CLAIM = Segment(
    start=0,
    end=5,
    text="A 'hoax' \\ %(id)s 🌍",
    stance="oppose",
    p_oppose=0.8,
    contrarian=True,
    claim="5_3",
    hate=False,
    thumbnail="data:image/jpeg;base64,AAAA",
)
SILENCE = Segment(start=5, end=7.5, text="", not_scored="empty")


def test_a_video_comes_back_as_stored_and_is_no_post(store):
    segments.write(store, "news", replace(VIDEO, notes=["Cut short."]), [CLAIM, SILENCE])
    assert segments.read(store, "news", "ab12") == [CLAIM, SILENCE]
    [found] = segments.videos(store, "news")
    assert (found.name, found.seconds, found.notes) == ("it's.mp4", 7.5, ["Cut short."])
    counts = (found.segments, found.support, found.oppose, found.contrarian, found.hate)
    assert counts == (2, 0, 1, 1, 0)
    assert segments.videos(store, "other") == segments.read(store, "other", "ab12") == []
    assert store.rows("SELECT 1 FROM posts") == []


def test_storing_again_replaces_and_deleting_spares_other_datasets(store):
    for dataset in ("news", "other"):
        segments.write(store, dataset, VIDEO, [CLAIM, SILENCE])
    segments.write(store, "news", VIDEO, [SILENCE])
    assert segments.read(store, "news", "ab12") == [SILENCE]
    assert [(v.dataset, v.segments) for v in segments.videos(store)] == [("news", 1), ("other", 2)]

    assert segments.delete(store, "news", "ab12")
    assert not segments.delete(store, "news", "ab12")
    assert [video.dataset for video in segments.videos(store)] == ["other"]
    segments.write(store, "news", VIDEO, [CLAIM])
    assert segments.read(store, "news", "ab12") == [CLAIM]
