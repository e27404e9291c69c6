from itertools import islice

import numpy as np
import pytest

from tests.video import clips  # isort: split

from claimwatch.errors import UserError
from claimwatch.video.media import Clip


def seconds_shown(path, count):
    return [image and clips.second_of(image) for image in islice(Clip(path).frames(5), count)]


@pytest.mark.parametrize(
    ("name", "codec", "keyframes"),
    [
        ("a.mp4", "libx264", 7),
        ("a.mp4", "libx264", 50),
        ("a.mp4", "libx264", 51),
        ("news:1.mkv", "libx264", 500),
        ("a.ts", "libx264", 23),
        ("a.flv", "libx264", 23),
        ("a.webm", "libvpx-vp9", 23),
        ("a.avi", "mpeg4", 12),
    ],
)
def test_each_frame_is_the_one_on_screen_at_its_time(tmp_path, name, codec, keyframes):
    path = clips.make(tmp_path / name, 26, codec=codec, keyframes=keyframes)
    assert seconds_shown(path, 6) == pytest.approx([0, 5, 10, 15, 20, 25], abs=0.21)
    clip = Clip(path)
    assert clip.seconds == pytest.approx(26, abs=0.11)
    assert not (clip.is_cut_short or clip.has_sound)


def test_a_slide_stays_until_the_next(tmp_path):
    path = clips.make(tmp_path / "slides.mkv", times=[0, 3, 17, 21])
    assert seconds_shown(path, 6) == pytest.approx([0, 3, 3, 3, 17, 21], abs=0.21)


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})])
def test_a_file_that_is_cut_off_is_read_as_far_as_it_goes(tmp_path, name, options):
    path = clips.make(tmp_path / name, 30, **options)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) * 3 // 4])
    clip = Clip(path)
    assert clip.is_cut_short
    assert 10 < clip.seconds < 25
    assert seconds_shown(path, 3) == pytest.approx([0, 5, 10], abs=0.21)


def test_random_damage_gives_frames_or_a_message(tmp_path):
    random = np.random.default_rng(0)
    outcomes = set()
    for name in ("a.mp4", "a.mkv", "a.ts"):
        path = clips.make(tmp_path / name, 11, sound=np.zeros(clips.RATE, np.int16))
        whole = np.frombuffer(path.read_bytes(), np.uint8)
        for _ in range(25):
            broken = whole.copy()
            broken[random.integers(len(whole), size=30)] = random.integers(256, size=30)
            path.write_bytes(broken.tobytes())
            try:
                clip = Clip(path)
                outcomes.add(len(list(islice(clip.frames(5), 3))))
                list(islice(clip.sound(16_000), 50))
            except UserError:
                outcomes.add("refused")
    assert outcomes == {3, "refused"}


def test_what_is_no_video_is_refused(tmp_path):
    real = clips.make(tmp_path / "real.mp4")
    for name, content in {
        "empty.mp4": b"",
        "notes.txt": b"Only words.\n" * 500,
        "no-index.mp4": real.read_bytes()[:2000],
        "list.ffconcat": b"ffconcat version 1.0\nfile real.mp4\n",
    }.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(UserError, match="not a video or sound file"):
            Clip(tmp_path / name)
    with pytest.raises(UserError, match="over 24 hours"):
        Clip(clips.make(tmp_path / "long.mkv", times=[0, 90_000]))


def test_sound_keeps_its_time_and_needs_no_picture(tmp_path):
    sound = np.zeros(6 * clips.RATE, np.int16)
    sound[4 * clips.RATE :] = 9000 * np.sin(np.arange(2 * clips.RATE) / 5)
    clip = Clip(clips.make(tmp_path / "a.m4a", times=[], sound=sound))
    samples = np.concatenate(list(clip.sound(16_000)))
    assert np.argmax(np.abs(samples) > 0.1) / 16_000 == pytest.approx(4, abs=0.1)
    assert not clip.has_picture
    assert next(clip.frames(5)) is None


def test_the_english_track_is_chosen(tmp_path):
    tracks = []
    for language, text in (("fra", "Bonjour"), ("eng", "<i>Well,</i> hello,\nworld")):
        (tmp_path / language).write_text(f"1\n00:00:06,000 --> 00:00:08,500\n{text}\n\n")
        tracks.append((language, tmp_path / language))
    clip = Clip(clips.make(tmp_path / "both.mkv", tracks=tracks))
    assert clip.cues == [(6, 8.5, ["Well, hello,", "world"])]
    assert Clip(clips.make(tmp_path / "french.mkv", tracks=tracks[:1])).cues == []
