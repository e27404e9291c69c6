"""The torch engines, on the CPU. Half precision and captured graphs are in benchmarks/gpu.py."""

import json
import shutil

import numpy as np
import pytest

from claimwatch.classifiers import catalogue, reading
from claimwatch.classifiers.classifier import Classifier
from claimwatch.classifiers.engines.int8 import Int8Engine
from claimwatch.classifiers.taxonomy import CLAIMS
from claimwatch.classifiers.windows import tokenise
from claimwatch.errors import UserError
from tests.classifiers.tiny import checkpoint

# isort: split
import huggingface_hub.constants
import torch
import transformers
from safetensors.torch import load_file

from claimwatch.classifiers.engines import adapted, compact, hub, paper
from claimwatch.classifiers.engines.runner import TorchEngine

GRAPH = catalogue.SHIPPED / "default" / catalogue.GRAPH_FILE
SENTENCE = "global warming is a hoax , the ice and the sea are fine , and it is a fact"
WORDS = SENTENCE.split()
TEXTS = [" ".join(WORDS[start:end]) for start in (0, 6) for end in range(8, len(WORDS))]


@pytest.fixture(scope="module")
def windows(classifier):
    return tokenise(classifier.model.tokenizer_file.load(), TEXTS)


def test_the_gpus_network_gives_the_int8_graphs_answers_padded_or_not(windows):
    expected = Int8Engine(GRAPH, 1).logits(windows)
    network = compact.load(GRAPH)
    unpadded = TorchEngine(network, "cpu").logits(windows)
    assert np.abs(unpadded - expected).mean() < 0.05
    with torch.no_grad():
        padded = network(*map(torch.from_numpy, windows.padded(np.arange(len(windows)), 24)))
    np.testing.assert_allclose(padded, unpadded, atol=1e-3)


class Cramped(torch.nn.Module):
    def __init__(self, room):
        super().__init__()
        self.room = room

    def forward(self, ids, mask):
        if ids.numel() > self.room:
            raise torch.OutOfMemoryError
        return ids.sum(dim=1, keepdim=True).float()


def test_batches_are_halved_until_they_fit_in_memory(windows):
    roomy = TorchEngine(Cramped(10**6), "cpu").logits(windows)
    assert TorchEngine(Cramped(22), "cpu").logits(windows).tolist() == roomy.tolist()
    with pytest.raises(UserError, match="no memory left"):
        TorchEngine(Cramped(3), "cpu").logits(windows)


def test_an_overflow_is_an_error_and_never_a_label(windows):
    network = Cramped(10**6)
    network.register_forward_hook(lambda _, inputs, logits: logits * torch.nan)
    with pytest.raises(UserError, match="overflows"):
        TorchEngine(network, "cpu").logits(windows)


def test_texts_read_in_other_processes_get_the_same_labels(classifier, monkeypatch):
    monkeypatch.setattr(reading, "_TEXTS_A_TASK", 3)
    monkeypatch.setattr(reading, "_TASKS_A_READING", 2)
    texts = ["", "@a", "42", *TEXTS[:7], "Der Klimawandel ist eine große Lüge", "ice " * 400, "hot"]
    ahead = Classifier()
    ahead._readers = 2
    assert ahead.classify(texts) == classifier.classify(texts)


def test_asking_for_a_gpu_that_is_not_there_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setenv("CLAIMWATCH_DEVICE", "gpu")
    with pytest.raises(UserError, match="no GPU"):
        Classifier()


def test_the_accurate_adapter_fits_its_encoder(monkeypatch):
    def weightless(kind, name):
        large = {"hidden_size": 1024, "intermediate_size": 4096, "num_attention_heads": 16}
        with torch.device("meta"):
            return kind.from_config(transformers.RobertaConfig(num_hidden_layers=24, **large))

    monkeypatch.setattr(hub, "model", weightless)
    folder, manifest = catalogue.find("accurate")
    assert manifest.checkpoints == ["FacebookAI/roberta-large"]
    saved = load_file(folder / catalogue.ADAPTER_FILE)
    needed = adapted.Adapted(*manifest.checkpoints)._trained()
    assert {key: saved[key].shape for key in saved if not key.endswith(".scale")} == {
        key: value.shape for key, value in needed.items()
    }


def published(tmp_path, monkeypatch, architecture, labels=(2, 18)):
    """Put tiny checkpoints in the hub's cache, under the names of the paper's."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    folders = []
    for name, count in zip(catalogue.find("paper")[1].checkpoints, labels, strict=True):
        cached = tmp_path / f"models--{name.replace('/', '--')}"
        folder = cached / "snapshots" / ("0" * 40)
        options = {"num_labels": count, "initializer_range": 1.0, "pooler_hidden_size": 16}
        folders.append(checkpoint(folder, architecture, "ForSequenceClassification", **options))
        (cached / "refs").mkdir()
        (cached / "refs" / "main").write_text(folder.name)
    return folders


@pytest.mark.parametrize("architecture", ["DebertaV2", "Roberta"])
def test_the_papers_model_answers_as_its_checkpoints_do(
    architecture, classifier, tmp_path, monkeypatch
):
    folders = published(tmp_path, monkeypatch, architecture)
    binary, taxonomy = (
        transformers.pipeline("text-classification", folder, top_k=None) for folder in folders
    )
    texts = [f"{text} [the sun] #the_snow" for text in TEXTS] + ["the climate hoax " * 200]
    with torch.no_grad():  # so that about half are flagged
        inputs = binary.tokenizer(list(map(paper.prepare, texts[:-1])), padding=True)
        margins = binary.model(**inputs.convert_to_tensors("pt")).logits.diff()
        list(binary.model.parameters())[-1][1] -= margins.mean()
    binary.model.save_pretrained(folders[0])
    asked = []
    windows = paper.Stage.windows
    monkeypatch.setattr(paper.Stage, "windows", lambda *a: asked.append(a[1]) or windows(*a))
    labels = Classifier("paper").classify(texts)

    assert asked == [texts, [t for t, said in zip(texts, labels, strict=True) if said.contrarian]]
    assert 0 < len(asked[1]) < len(texts)
    for text, said, default in zip(texts, labels, classifier.classify(texts), strict=True):
        cut = {"truncation": True, "max_length": 256}
        [first], [second] = (stage([paper.prepare(text)], **cut) for stage in (binary, taxonomy))
        chance = next(answer["score"] for answer in first if answer["label"] == "LABEL_1")
        assert bool(said.contrarian) == (chance >= 0.5)
        if said.contrarian:
            assert said.p_contrarian == pytest.approx(chance, abs=1e-3)
            assert said.claim == list(CLAIMS)[int(second[0]["label"].removeprefix("LABEL_"))]
        assert said.hate == default.hate
        assert said.model == f"augmented-cards+{classifier.version}"


def test_the_papers_text_preparation():
    assert paper.prepare("Café_au  lait [1] 🌍\n@a #b") == "Cafe au lait @a #b"


def test_checkpoints_that_are_missing_or_of_another_task_are_named(tmp_path, monkeypatch):
    published(tmp_path, monkeypatch, "Roberta", labels=(2, 17))
    with pytest.raises(UserError, match="TaxonomyAugmentedCARDS has 17 labels"):
        Classifier("paper")
    shutil.rmtree(tmp_path / "models--crarojasca--BinaryAugmentedCARDS")
    with pytest.raises(UserError, match=r"Could not load .*BinaryAugmentedCARDS"):
        Classifier("paper")


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("model.json", "{"),
        ("model.json", json.dumps({"kind": "ensemble", "version": "x"})),
        ("model.json", json.dumps({"kind": "ensemble", "version": "x", "members": ["."]})),
        ("model.json", json.dumps({"kind": "adapter", "version": "x"})),
        ("model.json", json.dumps({"kind": "compact", "version": "x", "thresholds": {"hate": 50}})),
        ("model.onnx", "cut short"),
        ("tokenizer.json", ""),
    ],
)
def test_a_damaged_folder_gets_a_message(file, content, tmp_path):
    shutil.copytree(GRAPH.parent, tmp_path / "model")
    (tmp_path / "model" / file).write_text(content)
    with pytest.raises(UserError):
        Classifier(str(tmp_path / "model"))
