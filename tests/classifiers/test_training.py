import csv
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest

from claimwatch.classifiers import catalogue, corpus
from claimwatch.classifiers.classifier import Classifier
from claimwatch.classifiers.taxonomy import OUTPUTS, column
from claimwatch.classifiers.windows import Windows
from claimwatch.errors import UserError
from tests.classifiers.tiny import checkpoint

# isort: split
import onnx
import torch

from claimwatch.classifiers.engines.compact import Compact, Shape
from claimwatch.classifiers.engines.int8 import Int8Engine
from claimwatch.classifiers.training import fit, phrases
from claimwatch.classifiers.training.build import build, combine
from claimwatch.classifiers.training.calibrate import calibrate
from claimwatch.classifiers.training.export import export
from claimwatch.classifiers.training.losses import FromLabels, FromTeacher
from claimwatch.classifiers.training.recipe import Recipe

PAIR = ["the ice ice sea sun hoax it is", "the ice ice sea sun fact it is"]


def quietly(stage):
    return nullcontext(lambda done, total: None)


def claims(folder):
    return [said.claim for said in Classifier(str(folder)).classify(PAIR)]


@pytest.fixture
def rows(data, monkeypatch):
    monkeypatch.setenv("CLAIMWATCH_THREADS", "1")
    monkeypatch.setattr(Recipe, "rate_and_rows", (1e-2, 64))
    monkeypatch.setattr(corpus, "invented", list)
    return corpus.load(data)


@pytest.fixture
def bert(tmp_path):
    return checkpoint(tmp_path / "bert", "Bert", num_hidden_layers=3)


def test_a_compact_model_learns_and_loads_from_its_folder(rows, bert, tmp_path):
    version = build(rows, tmp_path / "model", Recipe("compact", bert, 10), quietly)
    assert claims(tmp_path / "model") == ["5_3", "0_0"]
    assert Classifier(str(tmp_path / "model")).version == version
    assert {path.suffix for path in (tmp_path / "model").iterdir()} == {".json", ".onnx"}


def test_the_table_of_phrases_learns_the_order_of_two_words_and_is_exported(tmp_path):
    texts = [[0, 5, 6, 1], [0, 9, 6, 5, 1], [0, 6, 5, 1], [0, 9, 5, 6, 1]] * 20
    flagged = [True, False, False, True] * 20
    windows = Windows(np.concatenate(texts), np.array(list(map(len, texts))), np.arange(80))
    labels = [{"contrarian": ("yes" if each else "no",)} for each in flagged]
    network = Compact(Shape(50, 8, 2, 8, [False], 2.0)).eval()
    torch.nn.init.zeros_(network.head.weight)
    torch.nn.init.zeros_(network.head.bias)
    phrases.fit(network, windows, FromLabels(labels, [1.0] * 80), lambda done, total: None)

    onnx.save(export(network), tmp_path / "model.onnx")
    logits = Int8Engine(tmp_path / "model.onnx", 1).logits(windows)
    assert (logits[:, column("contrarian", "yes")] > 0).tolist() == flagged
    np.testing.assert_allclose(logits, fit.predict(network, windows), atol=0.01)


def test_a_model_has_nothing_to_learn_from_its_own_answers(tmp_path):
    torch.manual_seed(0)
    windows = Windows(np.arange(40), np.full(8, 5), np.arange(8))
    network = Compact(Shape(50, 8, 2, 8, [False], 2.0)).eval()
    loss, values = FromTeacher(fit.predict(network, windows).numpy()), []
    loss.register_forward_hook(lambda _, inputs, value: values.append(value.item()))
    fit.fit(network, windows, loss, Recipe("compact", "", 1), tmp_path / "kept.pt", print)
    assert values == [pytest.approx(0, abs=1e-4)]


def test_a_set_with_a_narrower_rule_hardly_moves_the_share_of_random_posts():
    def rows(source, contrarian, total):
        answers = ["yes"] * contrarian + ["no"] * (total - contrarian)
        return [corpus.Example(source, "validation", "", {"contrarian": (a,)}) for a in answers]

    validation = rows("model_labelled_2022", 350, 1000) + rows("waterloo", 200, 2000)
    head = torch.nn.Linear(1, OUTPUTS)
    torch.nn.init.zeros_(head.bias)
    calibrate(head, torch.zeros(len(validation), OUTPUTS), validation)
    assert 0.31 < head.bias.detach()[:2].softmax(dim=0)[1] < 0.35


def test_unlike_adapters_are_averaged_and_teach_a_compact_model(rows, bert, tmp_path):
    members = []
    for encoder in (checkpoint(tmp_path / "roberta", "Roberta"), bert):
        members.append(tmp_path / f"adapter{len(members)}")
        build(rows, members[-1], Recipe("adapter", encoder, 10), quietly)
        assert claims(members[-1]) == ["5_3", "0_0"]
    combine(list(map(str, members)), rows, tmp_path / "both")
    *each, both = (
        Classifier(str(folder)).classify(PAIR)[0].p_contrarian
        for folder in (*members, tmp_path / "both")
    )
    assert min(each) <= both <= max(each)

    unlabelled = replace(rows, train=[replace(e, allowed={"contrarian": ()}) for e in rows.train])
    recipe = Recipe("compact", bert, 8, teacher=str(tmp_path / "both"), variants=0.1)
    build(unlabelled, tmp_path / "student", recipe, quietly)
    assert claims(tmp_path / "student") == ["5_3", "0_0"]


def test_the_papers_recipe_gives_two_checkpoints_that_run_as_its_model(rows, tmp_path):
    encoder = checkpoint(tmp_path / "deberta", "DebertaV2", relative_attention=True)
    build(rows, tmp_path / "model", Recipe("paper", encoder, 12), quietly)
    hoax, fact = Classifier(str(tmp_path / "model")).classify(PAIR)
    assert hoax.claim in ("5_2", "5_3")
    assert not fact.contrarian


def test_a_seed_fixes_the_model_even_across_an_interruption(rows, bert, tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "CHECKPOINT_SECONDS", 0)
    recipe = Recipe("compact", bert, 1, seed=7)
    whole = build(rows, tmp_path / "whole", recipe, quietly)

    def interrupt(done, total):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(rows, tmp_path / "resumed", recipe, lambda _: nullcontext(interrupt))
    with pytest.raises(UserError, match="There is no model"):
        Classifier(str(tmp_path / "resumed"))
    steps = []
    noting = nullcontext(lambda done, _: steps.append(done))
    assert build(rows, tmp_path / "resumed", recipe, lambda _: noting) == whole
    assert steps[0] == 5
    assert build(rows, tmp_path / "other", replace(recipe, seed=8), quietly) != whole


def test_a_model_is_never_trained_over_another(rows):
    folder, before = catalogue.find("default")
    with pytest.raises(UserError, match="already holds a model"):
        build(rows, folder, Recipe("compact", "default", 1), quietly)
    assert catalogue.find("default")[1] == before


def test_a_teams_own_labels_adjust_the_default_and_it_keeps_the_rest(cli, classifier, tmp_path):
    days = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
    times = ("morning", "noon", "night", "evening", "afternoon", "dawn")
    slogans = [f"Climate blue lanterns on {day} at {time}" for day in days for time in times]
    with (tmp_path / "own.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "claim"), *((text, "4_1") for text in slogans)])
    cli("train", tmp_path / "own.csv", "--out", tmp_path / "own")
    refused = cli("evaluate", tmp_path / "own.csv", "--model", tmp_path / "own", status=1)
    assert "trained on every one" in refused.stderr
    texts = [
        "Climate blue lanterns on Sunday at midnight",
        "Global warming is a hoax invented to control us. Total scam.",
        "We have to cut emissions now to protect our children from the climate crisis.",
    ]
    assert not classifier.classify(texts)[0].contrarian
    after = Classifier(str(tmp_path / "own")).classify(texts)
    assert [said.claim for said in after] == ["4_1", "5_3", "0_0"]
