from importlib.util import find_spec

import numpy as np
import pytest

from claimwatch.classifiers.classifier import SHIPPED, Classifier
from claimwatch.classifiers.encoder import GRAPH_FILE, TOKENIZER_FILE, CpuGraph, Encoder
from claimwatch.errors import UserError
from tests.required import require

require(find_spec("transformers"), 'These tests need the extra: pip install ".[torch]"')

import torch
from tokenizers import Tokenizer
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from claimwatch.classifiers.gpu import TorchGraph
from claimwatch.classifiers.training import fit
from claimwatch.classifiers.training.build import build

torch.set_num_threads(1)  # tiny models gain nothing from more, and crawl on a busy machine


@pytest.fixture
def encoder(tmp_path):
    folder = tmp_path / "tiny"
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    BertModel(BertConfig(num_hidden_layers=1, **sizes)).save_pretrained(folder)
    PreTrainedTokenizerFast(tokenizer_file=str(SHIPPED / TOKENIZER_FILE)).save_pretrained(folder)
    return str(folder)


def test_a_trained_model_has_learnt_and_loads_from_its_folder(data, encoder, monkeypatch):
    monkeypatch.setattr(fit, "ENCODER_RATE", 1e-2)
    monkeypatch.setattr(fit, "HEAD_RATE", 1e-2)
    version = build(data, data / "model", fit.Recipe(encoder, 8, 0), lambda *_: None)
    labels = Classifier(str(data / "model")).classify(
        ["the ice ice sea hoax it is", "the ice ice sea fact it is"]
    )
    assert [(said.claim, said.model) for said in labels] == [("5_3", version), ("0_0", version)]


def test_a_seed_fixes_the_model_even_across_an_interruption(data, encoder, monkeypatch):
    monkeypatch.setattr(fit, "CHECKPOINT_STEPS", 3)
    recipe = fit.Recipe(encoder, 1, 7)
    whole = build(data, data / "whole", recipe, lambda *_: None)

    def interrupt(done, total):
        if done == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(data, data / "resumed", recipe, interrupt)
    steps = []
    assert build(data, data / "resumed", recipe, lambda done, _: steps.append(done)) == whole
    assert steps[0] == 7
    assert build(data, data / "other", fit.Recipe(encoder, 1, 8), lambda *_: None) != whole


def test_the_gpu_code_gives_the_cpu_graphs_answers():
    tokenizer = Tokenizer.from_file(str(SHIPPED / TOKENIZER_FILE))
    tokens = [tokenizer.encode(f"global warming is a {word}").ids for word in ("hoax", "threat")]
    tokens = [row[:6] + row[-1:] for row in tokens]
    expected = CpuGraph(SHIPPED / GRAPH_FILE).logits(tokens)
    for head, logits in TorchGraph(SHIPPED / GRAPH_FILE, "cpu").logits(tokens).items():
        np.testing.assert_allclose(logits, expected[head], atol=0.4)


def test_asking_for_a_gpu_that_is_not_there_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setenv("CLAIMWATCH_DEVICE", "gpu")
    with pytest.raises(UserError, match="no GPU"):
        Encoder(SHIPPED)
