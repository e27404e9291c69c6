"""`claimwatch video` from start to exit, with subtitles: its time and peak memory, by length.

python benchmarks/video.py [--minutes 10 30] [--height 720]

The clip is H.264 at 30 frames a second, with a moving picture and a keyframe every 250 frames, as
x264 does by default. It has 150 words a minute, and no sentence twice. A short clip goes first,
untimed, to download the encoders. Needs the video extra.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

RATE = 30
LOOP_FRAMES = 250
WORDS = (
    "the people in this town say that water levels and summer heat have changed their farms "
    "while scientists measure carbon energy prices forests storms and what we can do about it"
)


def write_clip(path, seconds, height):
    """One group of pictures is encoded, and its packets are repeated."""
    width = height * 16 // 18 * 2
    coarse = np.random.default_rng(0).integers(0, 256, (height // 8, width // 8, 3), np.uint8)
    scene = av.VideoFrame.from_ndarray(coarse).to_ndarray(width=width, height=height)
    with av.open(str(path), "w") as out:
        options = {"preset": "veryfast", "x264-params": "scenecut=0"}
        stream = out.add_stream("libx264", RATE, options, width=width, height=height)
        stream.bit_rate = width * height * 3  # 2.8 Mbit/s at 720p
        loop = []
        for number in range(LOOP_FRAMES):
            frame = av.VideoFrame.from_ndarray(np.roll(scene, 3 * number, axis=1))
            frame.pts = number
            loop += stream.encode(frame)
        loop += stream.encode()
        for first in range(0, seconds * RATE, LOOP_FRAMES):
            for source in loop:
                packet = av.Packet(bytes(source))
                packet.pts, packet.dts = first + source.pts, first + source.dts
                packet.stream, packet.time_base = stream, Fraction(1, RATE)
                packet.is_keyframe = source.is_keyframe
                out.mux(packet)


def write_subtitles(path, seconds):
    chance = random.Random(0)
    with path.open("w") as file:
        for start in range(0, seconds, 6):
            begins, ends = (time.strftime("%H:%M:%S", time.gmtime(s)) for s in (start, start + 6))
            text = " ".join(chance.choices(WORDS.split(), k=15)).capitalize()
            file.write(f"{start // 6 + 1}\n{begins},000 --> {ends},000\n{text}.\n\n")


def measure(folder, seconds, height):
    clip = folder / "clip.mp4"
    write_clip(clip, seconds, height)
    write_subtitles(clip.with_suffix(".srt"), seconds)
    command = [sys.executable, "-m", "claimwatch", "video", clip, "--json"]
    started = time.monotonic()
    child = subprocess.Popen(
        [*command, "--out", folder / "clip.html"],
        env=os.environ | {"CLAIMWATCH_HOME": str(folder), "CLAIMWATCH_DEVICE": "cpu"},
        stdout=subprocess.PIPE,
    )
    segments = sum(1 for _ in child.stdout)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("claimwatch video failed")
    return {
        "minutes": seconds / 60,
        "height": height,
        "segments": segments,
        "seconds": round(time.monotonic() - started, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_megabytes": round(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 976.6)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, nargs="+", default=[10, 30])
    parser.add_argument("--height", type=int, default=720)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), 5, 144)
        for minutes in arguments.minutes:
            print(json.dumps(measure(Path(scratch), minutes * 60, arguments.height)), flush=True)


if __name__ == "__main__":
    main()
