"""Short clips, made on the spot. Each frame's grey level tells its time."""

import wave
from fractions import Fraction
from importlib.util import find_spec

from tests.required import require

require(all(map(find_spec, ("av", "PIL", "silero_vad", "transformers"))), "needs the video extra")

import av
import numpy as np

GREY_A_SECOND = 8
RATE = 22_050  # espeak-ng's


def second_of(image):
    return round(np.asarray(image).mean() / GREY_A_SECOND, 1)


def samples_of(wav):
    with wave.open(str(wav)) as file:
        return np.frombuffer(file.readframes(file.getnframes()), np.int16)


def make(
    path, seconds=12, *, times=None, codec="libx264", keyframes=25, sound=None, tracks=(), **options
):
    """`times` are the frames' own, and `tracks` are (language, path of an SRT file)."""
    times = np.arange(0, seconds, 0.1) if times is None else times
    with av.open(str(path), "w", container_options=options) as out:
        if len(times):
            picture = out.add_stream(codec, 10, width=96, height=64, gop_size=keyframes)
            if codec == "libx264":
                picture.options = {"crf": "5", "x264-params": "scenecut=0:b-adapt=0:open-gop=1"}
        if sound is not None:
            audio = out.add_stream("aac", RATE, layout="mono")
        cues = [packet for track in tracks for packet in _track(out, *track)]
        for at in times:
            grey = np.full((64, 96, 3), round(at * GREY_A_SECOND) % 256, np.uint8)
            frame = av.VideoFrame.from_ndarray(grey, "rgb24")
            frame.pts, frame.time_base = round(at * 10), Fraction(1, 10)
            out.mux(picture.encode(frame))
        if len(times):
            out.mux(picture.encode())
        if sound is not None:
            frame = av.AudioFrame.from_ndarray(sound[None].copy(), "s16", "mono")
            frame.rate, frame.pts = RATE, 0
            out.mux([*audio.encode(frame), *audio.encode()])
        out.mux(cues)
    return path


def _track(out, language, srt):
    with av.open(str(srt)) as source:
        stream = out.add_stream_from_template(source.streams.subtitles[0])
        stream.metadata["language"] = language
        packets = [packet for packet in source.demux() if packet.size]
    for packet in packets:
        packet.stream = stream
    return packets
