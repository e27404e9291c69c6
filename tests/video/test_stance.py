import csv
import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tests.video.clips  # noqa: F401 - skips these tests where the extra is missing

# isort: split

import torch
import transformers
from huggingface_hub import hf_hub_download

from claimwatch.cli import output, video_models
from claimwatch.errors import UserError
from claimwatch.video import head, pairs
from claimwatch.video.encoders import TextEncoder
from claimwatch.video.pairs import Pair
from claimwatch.video.stance import StanceModel
from claimwatch.video.training import comparison, features, scores


def test_frames_help_where_nothing_is_said_and_the_command_agrees(tiny, video, capsys, monkeypatch):
    monkeypatch.setattr(comparison, "COMPARED", tiny.recipes)
    video_models.evaluate(tiny.data, model=str(tiny.model), json=True)
    saved, commonest, text, both = map(json.loads, capsys.readouterr().out.splitlines())
    assert commonest["accuracy"] < 0.5 < 0.75 <= text["accuracy"] < both["accuracy"]
    assert both["gain"] == pytest.approx(both["weighted_f1"] - text["weighted_f1"], abs=2e-4)
    assert (saved["weighted_f1"], saved["pairs"]) == (both["weighted_f1"], 72)

    rows = features.load(tiny.data)
    lines = video("--pairs", tiny.data / "pairs.csv", "--json").lines
    right = [a["stance"] == b.label for a, b in zip(lines, rows, strict=True) if b.split == "test"]
    assert np.mean(right) == pytest.approx(saved["accuracy"], abs=1e-4)

    monkeypatch.delattr(TextEncoder, "encode")  # its vectors are kept by now
    video_models.evaluate(tiny.data, "validation", str(tiny.model))
    table, note = capsys.readouterr()
    assert "240 pairs of 10 videos" in note
    assert [line.split()[0] for line in table.splitlines()] == ["model", "The", "text", "both"]


def test_test_rows_have_no_part_in_training(tiny, tmp_path):
    data = shutil.copytree(tiny.data, tmp_path / "data")
    rows = list(csv.reader((data / "pairs.csv").read_text().splitlines()))
    changed = [[*row[:3], "other", "neutral"] if row[1] == "test" else row for row in rows]
    (data / "pairs.csv").write_text("\n".join(map(",".join, changed)))
    model = comparison.Study(data, output.progress).train(tiny.recipes[1])
    assert model == StanceModel.load(str(tiny.model))


def test_a_texts_vector_does_not_depend_on_its_batch(tiny):
    together = tiny.text.encode(["floods ruin crops " * 200, "we act", "", "we act"])
    assert together[1] == pytest.approx(tiny.text.encode(["we act"])[0], abs=1e-5)
    assert (together[1] == together[3]).all()


@pytest.mark.parametrize("words", [0, 5, 100])
def test_deberta_gives_the_same_vector_from_only_the_gaps_it_needs(tiny, tmp_path, words):
    config = transformers.DebertaV2Config(
        vocab_size=50,
        hidden_size=16,
        intermediate_size=16,
        num_attention_heads=2,
        num_hidden_layers=2,
        initializer_range=0.5,
        relative_attention=True,
        position_buckets=64,
        max_relative_positions=512,
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
    )
    torch.manual_seed(0)
    whole = transformers.DebertaV2Model(config).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny.text.model)
    for part in (whole, tokenizer):
        part.save_pretrained(tmp_path)
    text = " ".join((["we", "can", "act"] * words)[:words])
    expected = whole(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0)
    [found] = TextEncoder(str(tmp_path), (2, 2)).encode([text])
    assert found == pytest.approx(expected.detach().numpy(), abs=1e-5)


@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("xyz"), st.floats(-1, 1))))
def test_neighbours_come_only_from_the_same_video(rows):
    def around(rows):
        values = np.array([[row[2]] for row in rows]).reshape(-1, 1)
        return head.neighbours(values, [row[0] for row in rows], [row[1] for row in rows])[:, 0]

    mixed = [mean for mean, row in zip(around(rows), rows, strict=True) if row[0] == "a"]
    assert mixed == pytest.approx(list(around([row for row in rows if row[0] == "a"])))


def test_scores_match_a_worked_example_and_resample_whole_videos():
    truth = [("a", "support")] * 3 + [("b", "oppose")]
    rows = [Pair(video, "", "", None, label=label) for video, label in truth]
    confusions = scores.confusions(rows, np.array([0, 0, 2, 2]))
    assert scores.weighted_f1(confusions)[0] == pytest.approx(3 / 4 * 4 / 5 + 1 / 4 * 2 / 3)
    assert set(scores.accuracy(confusions).round(3)) == {0.667, 0.75, 1}


def test_pairs_keep_their_order_and_unknown_is_null(tiny, video, tmp_path):
    shutil.copy(tiny.data / "oppose.png", tmp_path / "a b.png")
    (tmp_path / "p.csv").write_text(
        "Text;Video;Frame\n"
        "we can act;one;\n"
        f"floods ruin homes;two;{tiny.data / 'oppose.png'}\n"
        ";one;a b.png\n"
        ";one;\n"
        "Das Klima hat sich schon immer geändert, und wir können nichts tun.;two;a b.png\n",
        encoding="utf-8-sig",
    )
    lines = video("--pairs", tmp_path / "p.csv", "--json").lines
    assert [line["stance"] for line in lines] == ["support", "oppose", "oppose", None, None]
    assert sum(lines[0][f"p_{name}"] for name in head.STANCES) == pytest.approx(1, abs=1e-3)
    assert "negative framing" in video("--pairs", tmp_path / "p.csv").stderr


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("video,text\na,b\n", "with the columns video, frame, text"),
        ("", "has no rows"),
        ("video,frame,text\n,,b\n", "line 2: the row names no video"),
        ("video,frame,words\na,,b\n", "with the columns video, frame, text"),
        ("video,frame,text\na,,b\na,gone.jpg,c\n", "line 3: there is no frame 'gone.jpg'"),
        ("video,frame,text\na,,b,c\n", "line 2: the row has 4 cells"),
        ("video,frame,text\na,p.csv,b\n", "not a picture"),
    ],
)
def test_a_bad_table_of_pairs_is_refused(tmp_path, table, message):
    (tmp_path / "p.csv").write_text(table)
    with pytest.raises(UserError, match=message):
        [pairs.picture(pair.path) for pair in pairs.read(tmp_path / "p.csv")]


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(UserError, match="no stance model"):
        StanceModel.load(str(tmp_path))
    with pytest.raises(UserError, match="Could not load the model"):
        TextEncoder(str(tmp_path), (1, 2)).encode(["a"])


def test_the_shipped_model_follows_its_recipe():
    encoders = tuple(probe.encoder for probe in StanceModel.load().probes)
    assert encoders == comparison.DEFAULT.encoders


def test_the_shipped_model_reads_plain_cases(tiny):
    model = StanceModel.load()
    name = model.probes[0].encoder.model
    try:
        for file in ("config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors"):
            hf_hub_download(name, file)
    except Exception as error:  # the hub's refusals and the network's failures share no class
        pytest.skip(f"{name} cannot be downloaded: {error!r}")
    texts = [
        "Together we can switch to clean energy and protect the planet for our children.",
        "My name is Anna and I grew up near here.",
        "The drought destroyed the harvest and thousands of families are going hungry.",
    ]
    found = model.label(list("abc"), texts, [pairs.picture(tiny.data / "neutral.png")] * 3)
    assert tuple(labels["stance"] for labels in found) == head.STANCES
