import gzip
import hashlib
import io
import resource
import struct
import tarfile
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from claimwatch.errors import UserError
from claimwatch.ingest.files import read_files
from claimwatch.ingest.files.containers import bz2, lzma, zstd
from claimwatch.records import Post, Skipped
from tests.ingest.samples import ISO, Read, jsonl, write

TEXTS = [hashlib.sha256(str(n).encode()).hexdigest() for n in range(3000)]
CSV = "date,text\n" + "".join(f"{ISO},{text}\n" for text in TEXTS)
JSON_LINES = jsonl(*({"date": ISO, "text": text} for text in TEXTS))
ONE = f"date,text\n{ISO},Dry.\n"


def zipped(files):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return saved.getvalue()


def quick_bzip2(data):
    return bz2.compress(data, 1)


def parallel_zstd(data):
    frame = zstd.compress(data)
    return struct.pack("<3I", 0x184D2A50, 4, len(frame)) + frame


@pytest.mark.parametrize(
    "compress",
    [gzip.compress, zstd.compress, parallel_zstd, bz2.compress, quick_bzip2, lzma.compress],
)
def test_compression_is_known_by_content_and_not_by_name(read, compress):
    halves = ONE.encode(), f"{ISO},Wet.\n".encode()
    assert read(b"".join(map(compress, halves)), "posts").texts == ["Dry.", "Wet."]


@pytest.mark.parametrize("content", [CSV, JSON_LINES], ids=["csv", "jsonl"])
@pytest.mark.parametrize("share", [0.05, 0.9])
def test_a_truncated_gzip_gives_its_whole_rows_and_says_so(read, content, share):
    packed = gzip.compress(content.encode())
    result = read(packed[: int(len(packed) * share)], "posts.gz")
    assert len(result.texts) > (share - 0.02) * len(TEXTS)
    assert result.texts == TEXTS[: len(result.texts)]
    assert "cut short" in result.faults[0]
    assert "cut short" in result.rejects[-1].reason


MIXED = {
    "a/1.csv": ONE.encode(),
    "a/2.csv.gz": gzip.compress(ONE.replace("Dry", "Wet").encode()),
    "b.zip": zipped({"3.jsonl": jsonl({"date": ISO, "text": "Hot."})}),
    "README.txt": b"Collected in March.",
    "photo.jpg": b"\xff\xd8",
    "__MACOSX/a/._1.csv": b"\0\5",
}


def test_folders_and_zips_give_their_posts_and_count_their_other_files(tmp_path):
    for name, content in MIXED.items():
        write(tmp_path, content, f"folder/{name}")
    for path in (tmp_path / "folder", write(tmp_path, zipped(MIXED), "all.zip")):
        result = Read(path)
        assert (result.texts, result.faults) == (["Dry.", "Wet.", "Hot."], [])
        assert result.records.count(Skipped("file of another kind")) == 2


def test_a_table_that_cannot_be_read_inside_a_zip_is_a_fault(read):
    result = read(zipped({"a.csv": "when,what\n1,2", "b.csv": ONE}), "all.zip")
    assert result.texts == ["Dry."]
    assert "all.zip/a.csv: no text column" in result.faults[0]


def test_a_password_on_a_zip_is_named_at_any_depth(read):
    locked = bytearray(zipped({"a.csv": ONE}))
    locked[locked.index(b"PK\x01\x02") + 8] |= 1  # the directory's flag for encryption
    with pytest.raises(UserError, match="password"):
        read(bytes(locked), "all.zip")
    result = read(zipped({"a.zip": bytes(locked), "b.csv": ONE}), "all.zip")
    assert result.texts == ["Dry."]
    assert "password" in result.faults[0]


def test_a_zip_that_unpacks_enormously_is_refused(read, monkeypatch):
    monkeypatch.setattr("claimwatch.ingest.files.containers._SMALL_ZIP", 10**6)
    bomb = zipped({"a.csv": "\n" * 2 * 10**6})
    for content in (bomb, zipped({"inner.zip": bomb})):
        with pytest.raises(UserError, match="unpacks to 2,000,000 bytes"):
            read(content, "all.zip")


def test_a_folder_may_hold_more_zips_than_can_be_open(tmp_path):
    for day in range(300):
        write(tmp_path, zipped({"a.csv": ONE}), f"{day}.zip")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))  # as on macOS
    try:
        assert Read(tmp_path).texts == ["Dry."] * 300
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_what_cannot_be_opened_is_the_users_to_fix(tmp_path):
    with tarfile.open(tmp_path / "all.tar.gz", "w:gz", format=tarfile.GNU_FORMAT) as tar:
        tar.add(write(tmp_path, "id," + CSV), "posts.csv")
    write(tmp_path, zipped({"a.csv": CSV})[:-40], "cut.zip")
    for name, cause in {
        "no.csv": "No such",
        "cut.zip": "damaged",
        "all.tar.gz": "not a table",
    }.items():
        with pytest.raises(UserError, match=cause):
            Read(tmp_path / name)
    (tmp_path / "empty").mkdir()
    assert "none of its 0 files has posts" in Read(tmp_path / "empty").faults[0]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"a.csv": data})])
def test_standard_input(monkeypatch, pack):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(pack(ONE.encode()))))
    assert Read(Path("-")).texts == ["Dry."]


def test_progress_rises_to_the_size_of_all_files(tmp_path):
    paths = [write(tmp_path, CSV), write(tmp_path, ONE, "one.csv")]
    calls = []
    list(read_files(paths, on_progress=lambda *call: calls.append(call)))
    total = len(CSV) + len(ONE)
    assert calls == sorted(calls)
    assert calls[-1] == (total, total)
    assert any(0 < done < len(CSV) for done, _ in calls)


def test_an_array_is_never_held_whole(tmp_path):
    item = f'{{"date":"{ISO}","text":"Dry.","pad":"{"x" * 20_000}"}}'
    path = write(tmp_path, f"[{','.join([item] * 1000)}]", "posts.json")
    next(read_files([path]))  # loads the libraries
    tracemalloc.start()
    posts = sum(isinstance(record, Post) for record in read_files([path]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert posts == 1000
    assert peak < path.stat().st_size / 10


def test_for_labelling_any_lines_will_do(read):
    lines = ['"It is a hoax, text', "", "post", "Sea levels, rising"]
    assert read("\n".join(lines), "posts.txt", text_only=True).texts == lines
    assert read("text\na, b\n\nc\n", "posts", text_only=True).texts == ["a, b", "", "c"]
    objects = jsonl({"id_str": "7", "text": "a"}, {"id": "007", "text": "", "date": "03/04/2022"})
    assert [(p.id, p.text) for p in read(objects, text_only=True).records] == [
        ("7", "a"),
        ("007", ""),
    ]
