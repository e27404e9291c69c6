import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwatch.errors import UserError
from claimwatch.video import subtitles
from claimwatch.video.sentences import MAX_WORDS, segment_texts, sentences
from claimwatch.video.subtitles import Cue, Word

SRT = """1
00:00:01,000 --> 00:00:03,000
<i>Dr. Lee's café</i> flooded in
2021

2
00:00:06,000 --> 00:00:09,000
{\\an8}Is 1 < 2 &amp; 3 > 2?
"""
VTT = """WEBVTT - a title

STYLE
::cue { color: red }

opening
00:01.000 --> 00:03.000 line:80%
<v Ann>Dr. Lee's café flooded in 2021

NOTE to the translator
and more

the question
00:06.000 --> 00:09.000
Is 1 &lt; 2 &amp; 3 &gt; 2?
"""
ROLLING = """WEBVTT
Kind: captions

00:00:00.500 --> 00:00:02.990 align:start position:0%
\x20
the<00:00:01.000><c> river</c><00:00:02.000><c> rose</c>

00:00:02.990 --> 00:00:03.000 align:start position:0%
the river rose
\x20

00:00:03.000 --> 00:00:05.990 align:start position:0%
the river rose
the<00:00:04.000><c> river</c><00:00:05.000><c> rose</c>

00:00:05.990 --> 00:00:06.000 align:start position:0%
the river rose
\x20

00:00:06.000 --> 00:00:30.000 align:start position:0%
the river rose
and<00:00:07.000><c> fell</c>
"""


def words_in(tmp_path, content):
    path = tmp_path / "a.srt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return subtitles.words(subtitles.read(path))


@pytest.mark.parametrize(
    "content",
    [
        SRT,
        VTT,
        SRT.replace("\n", "\r\n").encode("utf-8-sig"),
        SRT.replace("\n", "\r").encode("cp1252"),
        SRT.encode("utf-16"),
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n", "\r\r\n"),
        SRT.replace(",000", ".0").replace("00:00:", "0:00:"),
        "\n\n".join(reversed(SRT.split("\n\n"))),
    ],
)
def test_every_spelling_of_a_file_gives_the_same_segments(tmp_path, content):
    texts = segment_texts(words_in(tmp_path, content), 12)
    assert texts == ["Dr. Lee's café flooded in 2021", "Is 1 < 2 & 3 > 2?", ""]


def test_rolling_captions_give_each_word_once_at_its_time(tmp_path):
    found = words_in(tmp_path, ROLLING)
    assert " ".join(word.text for word in found) == "the river rose the river rose and fell"
    assert [word.start for word in found] == [0.5, 1, 2, 3, 4, 5, 6, 7]
    assert found[-1].end == 8


@given(st.lists(st.sampled_from(["so hot", "no", "the ice melts"]), min_size=1, max_size=12))
def test_rolling_captions_that_lost_their_word_times_are_unrolled(lines):
    cues = []
    for at, line in enumerate(lines):
        cues += [Cue(at, at + 0.99, lines[max(at - 1, 0) : at + 1]), Cue(at + 0.99, at + 1, [line])]
    assert [word.text for word in subtitles.words(cues)] == " ".join(lines).split()


@pytest.mark.parametrize(
    ("screens", "gap", "said"),
    [
        ("the|the sea|the sea rose|the sea rose/and|and fell/far", 0, "the sea rose and fell far"),
        ("if|if &lt;b&gt; &amp;amp;", 0, "if <b> &amp;"),
        ("a b|a b/c d|c d/e f", 0.5, "a b c d e f"),
        ("No.|No.", 0, "No. No."),
        ("No.|No./Never.", 3, "No. No. Never."),
        ("We|We must", 0.5, "We We must"),
        ("so|so<00:00:01.500> what", 0, "so so what"),
        ("the|there", 0, "the there"),
    ],
)
def test_words_shown_again_count_once_and_words_said_again_twice(screens, gap, said):
    cues = [
        Cue(at * (1 + gap), at * (1 + gap) + 1, screen.split("/"))
        for at, screen in enumerate(screens.split("|"))
    ]
    assert " ".join(word.text for word in subtitles.words(cues)) == said


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SRT.replace("00:00:09,000", "00:00:O9,000"), "line 7: cannot read the times"),
        (SRT.replace("00:00:09,000", "00:00:05,000"), "line 7: the cue ends before"),
        (SRT + "word " * 3000, "line 9: it is longer"),
        ("A transcript with no times.", "has no SRT or WebVTT cue"),
        ("", "has no SRT or WebVTT cue"),
    ],
    ids=range(5),
)
def test_a_broken_file_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        words_in(tmp_path, content)


def test_only_this_videos_english_subtitles_are_found(tmp_path):
    video = tmp_path / "Talk [x1].mp4"
    for name in ("Talk [x1].de.vtt", "Talk [x1] 2.srt", "Talk [x1].end.srt"):
        (tmp_path / name).touch()
    assert subtitles.beside(video) is None
    for name in ("Talk [x1].en-GB.vtt", "Talk [x1].SRT"):
        (tmp_path / name).touch()
        assert subtitles.beside(video) == tmp_path / name


def test_a_long_sentence_goes_with_each_frame_and_sounds_stand_apart():
    long = "The sea has risen here for as long as anyone knows."
    cues = [Cue(1, 9, [long]), Cue(10, 13, [">> we left >> why"]), Cue(13, 25, ["[Music]"])]
    assert segment_texts(subtitles.words(cues), 25.2) == [
        long,
        long,
        "we left why",
        "[Music]",
        "[Music]",
    ]


@given(st.lists(st.tuples(st.floats(0, 3), st.floats(0, 2), st.sampled_from(["", "", ",", "."]))))
def test_no_word_is_lost_and_no_sentence_runs_on(steps):
    words, now = [], 0
    for gap, length, mark in steps * 8:
        words.append(Word(now + gap, now := now + gap + length, f"w{len(words)}{mark}"))
    found = [sentence.text.split() for sentence in sentences(words)]
    assert [text for texts in found for text in texts] == [word.text for word in words]
    assert all(len(texts) <= MAX_WORDS for texts in found)
    assert set(" ".join(segment_texts(words, now + 0.1)).split()) == {word.text for word in words}
