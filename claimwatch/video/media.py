"""A video file's pictures, sound and subtitle track, each read as a stream."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.subtitles.subtitle import AssSubtitle
from numpy.typing import NDArray
from PIL import Image

from claimwatch.errors import UserError
from claimwatch.video.subtitles import Cue, is_english

MAX_HOURS = 24
FRAME_SIDE = 224  # the shorter one, as in MultiClimate

# Not playlists, which would have FFmpeg open other files and addresses.
_FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,mxf,gif,mp3,wav,flac,aac,aiff"
_TEXT_TRACKS = {"mov_text", "srt", "subrip", "webvtt", "ass", "ssa", "text"}
_NOT_THE_TRANSCRIPT = Disposition.forced | Disposition.comment
_SLACK = 1.0  # seconds by which an intact file's stated length or clock may be out
_INSTANT = 1e-3


class Clip:
    """Opening one reads every packet, and decodes none, to find where the file really ends.

    Times are seconds from the start, as a player shows them.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.seconds = 0.0
        self.is_damaged = False  # so far as it has been read
        self.cues: list[Cue] = []
        with self._open() as container:
            self._origin = (container.start_time or 0) / av.time_base
            self.stated_seconds = (container.duration or 0) / av.time_base
            streams = container.streams
            moving = [s for s in streams.video if not s.disposition & Disposition.attached_pic]
            sounds = sorted(streams.audio, key=lambda s: not is_english(s.language or ""))
            self._picture, self._sound = (
                next((s.index for s in kind if s.codec_context), None) for kind in (moving, sounds)
            )
            self._survey(container)
        if not self.seconds:
            raise UserError(f"{path} has no picture and no sound that can be read.")
        if self.seconds > MAX_HOURS * 3600:
            raise UserError(f"{path} lasts over {MAX_HOURS} hours. Cut it into parts.")

    @property
    def has_picture(self) -> bool:
        return self._picture is not None

    @property
    def has_sound(self) -> bool:
        return self._sound is not None

    @property
    def is_cut_short(self) -> bool:
        return self.seconds < self.stated_seconds - _SLACK

    def frames(self, step: float) -> Iterator[Image.Image | None]:
        """The picture on the screen at 0, `step`, 2 `step` and so on, without end.

        Only the packets between each of those times and the keyframe before it are decoded.
        """
        shown: av.VideoFrame | None = None
        if self._picture is not None:
            with self._open() as container:
                stream: Any = container.streams[self._picture]
                stream.thread_type = "AUTO"
                due = _INSTANT
                waiting: list[Any] = []
                for packet in self._packets(container, stream):
                    at = self._time(packet)
                    if packet.is_keyframe and at is not None and at <= due and waiting:
                        waiting.clear()
                        stream.codec_context.flush_buffers()
                    waiting.append(packet)
                    if at is not None and at <= due:
                        continue
                    for frame in self._pictures(stream, waiting, due):
                        while frame and (begins := self._time(frame) or 0) > due:
                            yield _image(shown or (frame if begins < due + step else None))
                            due += step
                        shown = frame
                    waiting.clear()
        last = _image(shown)
        while True:
            yield last

    def sound(self, rate: int) -> Iterator[NDArray[np.float32]]:
        """Mono samples from the start, a piece at a time, with silence for any gap."""
        if self._sound is None:
            return
        with self._open() as container:
            resampler, form, samples = None, None, 0
            for packet in self._packets(container, container.streams[self._sound]):
                for frame in filter(None, self._decoded(packet)):
                    # A broadcast may change from stereo to surround, and a resampler cannot.
                    now = (frame.format.name, frame.layout.name, frame.rate)
                    if not resampler or now != form:
                        resampler, form = av.AudioResampler("flt", "mono", rate), now
                    while (self._time(frame) or 0) - samples / rate > _SLACK / 2:
                        samples += rate // 10
                        yield np.zeros(rate // 10, np.float32)
                    frame.pts = None
                    for piece in resampler.resample(frame):
                        samples += piece.samples
                        yield piece.to_ndarray()[0]

    @contextmanager
    def _open(self) -> Iterator[InputContainer]:
        options = {"format_whitelist": _FORMATS}
        try:
            # An absolute path, since FFmpeg reads a name such as "news:1.mp4" as an address.
            name = str(self.path.resolve())
            container = av.open(name, container_options=options, metadata_errors="replace")
        except av.FFmpegError:
            raise UserError(
                f"{self.path} is not a video or sound file that can be read. If it is an "
                "unfinished download, finish it: an MP4 often keeps its index at the end."
            ) from None
        with container:
            yield container

    def _survey(self, container: InputContainer) -> None:
        tracks = [
            stream
            for stream in container.streams.subtitles
            if stream.codec_context
            and stream.codec_context.name in _TEXT_TRACKS
            and not stream.disposition & _NOT_THE_TRANSCRIPT
            and (stream.language in (None, "und") or is_english(stream.language or ""))
        ]
        track = min(tracks, key=lambda s: not is_english(s.language or ""), default=None)
        for packet in self._packets(container):
            if (start := self._time(packet)) is None:
                continue
            end = start + float((packet.duration or 0) * packet.time_base)
            if packet.stream.index in (self._picture, self._sound):
                self.seconds = max(self.seconds, end)
            elif track and packet.stream.index == track.index:
                parts = [part for part in self._decoded(packet) if isinstance(part, AssSubtitle)]
                text = b"\n".join(part.dialogue for part in parts).decode(errors="replace")
                self.cues.append(Cue(start, end, text.splitlines()))

    def _packets(self, container: InputContainer, *streams: Any) -> Iterator[Any]:
        """Each stream ends with an empty packet, which drains its decoder."""
        try:
            yield from container.demux(*streams)
        except IndexError:
            return  # after the last packet, PyAV trips on a stream that began in mid-file
        except av.FFmpegError:
            self.is_damaged = True
            for stream in streams:
                end = av.Packet()
                end.stream = stream
                yield end

    def _pictures(self, stream: Any, packets: list[Any], due: float) -> Iterator[Any]:
        times = [self._time(packet) for packet in packets]
        wanted = max((at for at in times if at is not None and at <= due), default=0)
        for packet, at in zip(packets, times, strict=True):
            is_passed = packet.pts is not None and at is not None and 0 < at < wanted
            stream.codec_context.skip_frame = "NONREF" if is_passed else "DEFAULT"
            yield from self._decoded(packet)

    def _decoded(self, packet: Any) -> list[Any]:
        """A packet that cannot be decoded gives one None."""
        try:
            return list(packet.decode())
        except av.FFmpegError:
            self.is_damaged = True
            return [None]

    def _time(self, item: Any) -> float | None:
        ticks = item.dts if item.pts is None else item.pts
        if ticks is None or not item.time_base:
            return None
        return float(ticks * item.time_base) - self._origin


def _image(frame: av.VideoFrame | None) -> Image.Image | None:
    if frame is None:
        return None
    scale = min(FRAME_SIDE / min(frame.width, frame.height), 1)
    width, height = round(frame.width * scale), round(frame.height * scale)
    pixels = frame.to_ndarray(width=width, height=height, format="rgb24", interpolation="BICUBIC")
    return Image.fromarray(pixels).rotate(frame.rotation, expand=True)  # a phone held upright
