import shutil
import subprocess
import sys

import numpy as np
import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.required import require
from tests.video import clips  # isort: split

from claimwatch.errors import UserError
from claimwatch.store import segments
from claimwatch.video import speech

HOAX = "Global warming is a hoax invented by corrupt scientists to take your money."
SRT = f"""1
00:00:00,500 --> 00:00:04,000
[Music]

2
00:00:05,500 --> 00:00:09,500
{HOAX}

3
00:00:10,200 --> 00:00:11,500
Type &lt;script&gt;alert(1)&lt;/script&gt; in the box \x1b[2J and wait.
"""


@pytest.fixture
def clip(tmp_path):
    (tmp_path / "<b>talk.en.srt").write_text(SRT)
    return clips.make(tmp_path / "<b>talk.mp4")


def test_a_claim_is_found_at_its_second_and_shown_everywhere(video, clip, store, tmp_path):
    lines = video(clip, "--json", "--store", "--out", tmp_path / "t.html").lines
    assert [(line["start"], line["end"]) for line in lines] == [(0, 5), (5, 10), (10, 12)]
    music, hoax, _ = lines
    assert (music["text"], music["contrarian"], music["not_scored"]) == ("[Music]", None, "empty")
    assert (hoax["text"], hoax["contrarian"], hoax["claim"][0]) == (HOAX, True, "5")
    assert all(line["stance"] and line["transcript"] == "subtitles" for line in lines)

    page = LexborHTMLParser((tmp_path / "t.html").read_text("utf-8"))
    assert page.css_first("h1").text() == "<b>talk.mp4"
    assert not page.css("script, b")
    assert "<script>alert(1)</script>" in page.css_first("#s2").text()
    assert f"claim {hoax['claim']}" in page.css_first("#s1").text()
    assert "does not mean denial" in page.css_first("header").text()

    [listed] = video("--list", "--json").lines
    kept = segments.read(store, "default", listed["id"])
    assert [segment.stance for segment in kept] == [line["stance"] for line in lines]
    assert [s.thumbnail for s in kept] == [image.attributes["src"] for image in page.css("img")]
    assert kept[0].thumbnail.startswith("data:image/jpeg")

    table = video(clip, "--store")
    assert "\x1b" not in table.stdout
    assert table.stdout.splitlines()[2].startswith("0:05")
    assert "negative framing" in table.stderr
    assert video("--list").stdout.count(listed["id"]) == 1
    video("--delete", listed["id"])
    assert video("--list", "--json").lines == []
    with pytest.raises(UserError, match="has no video"):
        video("--delete", listed["id"])


def test_an_embedded_track_is_read_unless_a_file_is_named(video, tmp_path):
    (tmp_path / "track.srt").write_text(SRT)
    (tmp_path / "other.vtt").write_text("WEBVTT\n\n00:06.000 --> 00:08.000\nwe can act\n")
    clip = clips.make(tmp_path / "a.mkv", tracks=[("eng", tmp_path / "track.srt")])
    line = video(clip, "--json").lines[1]
    assert (line["transcript"], line["text"]) == ("embedded", HOAX)
    named = video(clip, "--json", "--subtitles", tmp_path / "other.vtt").lines
    assert [line["text"] for line in named] == ["", "we can act", ""]


def test_speech_is_transcribed_at_its_time_and_music_is_not(video, tmp_path):
    require(shutil.which("espeak-ng"), "needs espeak-ng")
    said = "The town is building solar panels together."
    subprocess.run(["espeak-ng", "-v", "en-us", "-w", tmp_path / "a.wav", said], check=True)
    time = np.arange(36 * clips.RATE) / clips.RATE
    tune = 1500 * np.sin(2 * np.pi * 220 * 2 ** (time * 2 // 1 % 5 / 6) * time)
    sound = np.concatenate([tune.astype(np.int16), clips.samples_of(tmp_path / "a.wav")])
    clip = clips.make(tmp_path / "a.m4a", times=[], sound=sound)
    result = video(clip, "--json", "--whisper", "openai/whisper-tiny")
    *before, spoken = result.lines
    assert (spoken["start"], spoken["transcript"]) == (35, "whisper")
    assert len(set(said.split()) & set(spoken["text"].split())) >= 4
    assert {(line["text"], line["stance"]) for line in before} == {("", None)}
    assert "no picture" in result.stderr


def test_windows_hold_every_sample_and_end_in_a_pause():
    sound = np.random.default_rng(0).uniform(-1, 1, 70 * speech.RATE).astype(np.float32)
    sound[27 * speech.RATE : 28 * speech.RATE] = 0
    windows = list(speech.windows(np.array_split(sound, 900)))
    assert (np.concatenate(windows) == sound).all()
    assert 27 < len(windows[0]) / speech.RATE < 28
    assert max(map(len, windows)) <= 30 * speech.RATE


def test_a_silent_film_that_is_cut_off_says_so(video, tmp_path):
    clip = clips.make(tmp_path / "a.mkv", 30)
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size * 2 // 3])
    result = video(clip, "--json")
    assert 1 < len(result.lines) < 6
    assert all(line["stance"] and line["contrarian"] is None for line in result.lines)
    assert "no sound" in result.stderr
    assert "cut short" in result.stderr
    with pytest.raises(UserError, match="no sound to transcribe"):
        video(clip, "--transcribe")
    (tmp_path / "a.srt").write_text("00:01:00,000 --> 00:01:02,000\nToo late.\n")
    assert "2 of their 2 words are left out" in video(clip).stderr


def test_options_that_conflict_are_refused(video, clip):
    for arguments in ([], [clip, "--list"], ["--pairs", clip, "--store"]):
        video(*arguments, status=2)
    with pytest.raises(UserError, match=r"must end in \.html"):
        video(clip, "--out", clip)


def test_without_the_extra_stored_videos_are_listed_and_the_cure_is_named(store, clip):
    bare = (
        "import sys; sys.modules.update(av=None, PIL=None, torch=None, transformers=None);"
        "from claimwatch.cli.main import main; main()"
    )
    for argument, words in (("--list", "has no videos"), (clip, 'pip install ".[video]"')):
        command = [sys.executable, "-c", bare, "video", argument]
        assert words in subprocess.run(command, capture_output=True, text=True).stderr
