import json
import re
import shutil
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwatch.classifiers import catalogue, corpus, scores
from claimwatch.classifiers.catalogue import Score, Scorecard
from claimwatch.classifiers.classifier import Labels
from claimwatch.classifiers.corpus import Example
from claimwatch.classifiers.evaluation import baselines, evaluate, measures, model_card
from claimwatch.classifiers.evaluation.measures import Confusion, share_error_among
from claimwatch.classifiers.taxonomy import OUTPUTS, column
from claimwatch.errors import UserError

CARD = Path(__file__).parents[2] / "docs" / "model-card.md"


class FlagsHoaxAndScoresNothingElse:
    version = "hoax-1"

    def __init__(self):
        self.seen = Counter()
        self.model = SimpleNamespace(probabilities=self.probabilities)

    def classify(self, texts):
        self.seen.update(texts)
        flagged = Labels(model="m", contrarian=True, p_contrarian=0.9, claim="5_3")
        return [flagged if "hoax" in text else Labels(model="m") for text in texts]

    def probabilities(self, texts):
        self.seen.update(texts)
        p = np.zeros((len(texts), OUTPUTS))
        p[:, column("case_hate", "hate")] = 1
        return p


def values(found):
    return {(s.set, s.task, s.measure, s.label, *s.without): (s.value, s.rows) for s in found}


def own(*rows):
    examples = [Example("own", "test", text, allowed) for text, allowed in rows]
    return values(evaluate(FlagsHoaxAndScoresNothingElse(), examples).scores)


def test_macro_f1_weighs_classes_alike():
    assert scores.macro_f1("aaab", "aabb") == pytest.approx((0.8 + 2 / 3) / 2)


@given(st.lists(st.tuples(*[st.sampled_from(["yes", "no", "other"])] * 2), min_size=1))
def test_evaluation_and_training_measure_alike(pairs):
    confusion, columns = Confusion(pairs), list(zip(*pairs, strict=True))
    assert confusion.macro_f1().value == pytest.approx(scores.macro_f1(*columns), abs=1e-5)
    assert confusion.share_error().value == pytest.approx(scores.share_error(*columns), abs=1e-5)


def test_precision_recall_and_their_intervals():
    cells = {("yes", "yes"): 300, ("yes", "no"): 100, ("no", "yes"): 200, ("no", "no"): 400}
    confusion = Confusion(Counter(cells).elements())
    assert confusion.share_error().value == 0.1
    for found, share, rows in [(confusion.precision(), 0.6, 500), (confusion.recall(), 0.75, 400)]:
        margin = 1.96 * (share * (1 - share) / rows) ** 0.5
        assert found.value == share
        assert (found.low, found.high) == pytest.approx((share - margin, share + margin), abs=0.004)


def test_what_cannot_be_known_is_not_given():
    assert Confusion([("yes", "no"), ("no", "no")] * 20).precision() is None
    for pairs in ([("yes", "yes")] * 50, [("yes", "yes"), ("yes", "no")] * 2):
        assert Confusion(pairs).recall().low is None


def test_calibration_weighs_each_bin_by_its_rows_and_gaps_do_not_cancel():
    chances = [0.1] * 30 + [1.0] * 10
    truth = [True] * 9 + [False] * 21 + [True] * 6 + [False] * 4
    assert measures.calibration_error(chances, truth).value == 0.75 * 0.2 + 0.25 * 0.4
    assert [
        (band, stated.value, observed.value, observed.rows)
        for band, stated, observed in measures.reliability(chances, truth)
    ] == [("0.0 to 0.2", 0.1, 0.3, 30), ("0.8 to 1.0", 1.0, 0.6, 10)]


def test_each_set_is_scored_by_its_own_rules_and_each_text_is_read_once(data):
    model, examples = FlagsHoaxAndScoresNothingElse(), corpus.of_split(data, "test")
    found = values(evaluate(model, examples * 2).scores)
    assert set(model.seen.values()) == {1}
    assert found["cards", "taxonomy", "macro_f1", None] == (1, 20)  # 5_3 is taken for 5_2
    assert found["waterloo", "detection", "share_error", None] == (0, 20)
    assert found["waterloo", "probability", "unscored", None] == (0.5, 20)
    assert found["expert_tweets", "taxonomy", "accuracy", None] == (0.5, 20)
    assert found["expert_tweets", "taxonomy", "f1", "5_1"] == (0, 10)
    assert found["model_labelled_2022", "hate", "macro_f1", None] == (0.33333, 20)
    assert found["case_hate", "case_hate", "macro_f1", None] == (0.33333, 20)
    assert found["case_hate", "case_hate", "macro_f1", None, "fooled_phrase"] == (0, 10)
    assert ("expert_tweets", "detection", "precision", None) not in found
    assert not {("waterloo", "stance"), ("olid", "detection")} & {key[:2] for key in found}


def test_a_yes_with_no_claim_says_nothing_of_the_taxonomy():
    yes, no = {"contrarian": ("yes",)}, {"contrarian": ("no",)}
    assert not [key for key in own(("hoax", yes), ("fact", no)) if key[1] == "taxonomy"]
    found = own(("hoax", yes), ("fact", no), ("a hoax", yes | {"claim": ("5_3",)}))
    assert found["own", "taxonomy", "accuracy", None] == (1, 2)


def test_scores_are_published_only_while_their_model_is_unchanged(data, tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "SHIPPED", tmp_path)
    (folder := tmp_path / "default").mkdir()
    (folder / "model.json").write_text('{"kind": "compact", "version": "hoax-1"}')
    assert catalogue.published_scores("hoax-1") == []
    scorecard = evaluate(FlagsHoaxAndScoresNothingElse(), corpus.of_split(data, "test"))
    scorecard.save(folder / "scores.json")
    assert catalogue.published_scores("hoax-1") == scorecard.scores
    assert set(values(scorecard.scores)) >= {
        (name, "detection", measure, None)
        for name in ("model_labelled_2022", "waterloo", "cards")
        for measure in ("macro_f1", "precision", "recall", "share_error")
    }
    assert catalogue.published_scores("another") == []
    (folder / "model.json").write_text('{"kind": "compact", "version": "hoax-2"}')
    assert catalogue.published_scores("hoax-1") == catalogue.published_scores("hoax-2") == []


def test_the_card_keeps_its_prose_and_sets_each_model_beside_the_paper():
    score = Score("cards", "people", "detection", "macro_f1", 0.8712, 2898, 0.86, 0.884)
    models = {"mine": Scorecard(version="v", hardware="h", scores=[score])}
    card = "Before \\1\n<!-- table: headlines -->\nold\n<!-- end -->\nAfter\n"
    filled = model_card.fill(card, models, {})
    assert (
        "| CARDS paragraphs | people | detection | 2,898 | 87.1 (86.0 to 88.4) | 89.1 |" in filled
    )
    assert filled.startswith("Before \\1\n") and filled.endswith("\nAfter\n")
    assert "\nold\n" not in filled
    assert model_card.fill(filled, models, {}) == filled


@pytest.mark.parametrize(
    "card",
    [
        "No markers\n",
        "<!-- table: unknown -->\n<!-- end -->\n",
        "<!-- table: speed -->\nProse\n<!-- table: claims -->\n<!-- end -->\n",
    ],
)
def test_a_card_with_wrong_markers_is_refused(card):
    with pytest.raises(UserError, match="table: NAME"):
        model_card.fill(card, {}, {})


def test_the_model_card_shows_the_saved_scores_of_the_models_as_they_are():
    saved = {name: found for name in catalogue.NAMES if (found := catalogue.saved_scores(name))}
    card = CARD.read_text("utf-8")
    assert model_card.fill(card, saved, baselines.saved()) == card


def test_a_model_is_scored_once_and_the_card_is_written_later(data, tmp_path, cli):
    model = shutil.copytree(catalogue.find("default")[0], tmp_path / "mine")
    (model / "scores.json").unlink(missing_ok=True)
    card = shutil.copy(CARD, tmp_path)
    lines = cli("evaluate", "--data", data, "--model", model, "--save", "--json").lines
    saved = catalogue.saved_scores(str(model))
    assert [line["value"] for line in lines] == [score.value for score in saved.scores]
    assert {line["labelled_by"] for line in lines} == {"people", "a model"}
    assert saved.posts_a_second > 0

    cli("evaluate", "--model", model, "--card", card)
    assert f"| {model} | `{saved.version}` | {saved.hardware} |" in Path(card).read_text("utf-8")

    manifest = json.loads((model / "model.json").read_text())
    (model / "model.json").write_text(json.dumps(manifest | {"version": "retrained"}))
    assert "has changed" in cli("evaluate", "--model", model, "--card", card, status=1).stderr


def test_validation_scores_cannot_be_saved_and_a_missing_set_is_named(tmp_path, cli):
    refused = cli("evaluate", "--data", tmp_path, "--split", "validation", "--save", status=1)
    assert "--split must be test" in refused.stderr
    assert "cards.csv is missing" in cli("evaluate", "--data", tmp_path, status=1).stderr


def test_the_tfidf_baseline_learns_a_word(data):
    pytest.importorskip("sklearn")
    from claimwatch.classifiers.evaluation.baselines import tfidf

    train, validation, test = (
        [e for e in corpus.of_split(data, split) if e.source not in ("expert_tweets", "hatexplain")]
        + [Example("own", split, "a hoax", {"hate_target": ("community",)})]
        for split in ("train", "validation", "test")
    )
    found = values(tfidf.evaluate(corpus.Corpus(train, validation, []), test, print).scores)
    assert found["waterloo", "detection", "macro_f1", None] == (1, 10)
    assert found["model_labelled_2022", "stance", "macro_f1", None] == (1, 10)


def test_every_case_baseline_learns_a_word_from_a_hashtag(data, monkeypatch):
    pytest.importorskip("catboost")
    from claimwatch.classifiers.evaluation.baselines import case, lstm

    monkeypatch.setenv("CLAIMWATCH_THREADS", "1")
    monkeypatch.setattr(case, "CASE_SETS", ["case_hate"])
    monkeypatch.setattr(lstm, "STEPS_A_CHECK", 12)
    assert case.segmented("Go #ClimateStrike now https://a.org/b") == "go now [sep] climate strike"
    parts = [
        [
            Example(e.source, split, re.sub("(hoax|fact)", r"#Big_\1", e.text), e.allowed, e.marks)
            for e in rows
        ]
        for split in ("train", "validation", "test")
        for rows in [corpus.of_split(data, split)]
    ]
    found = {card.version: card.scores[0].value for card in case.evaluate(*parts, print)}
    assert found == dict.fromkeys(case.MODELS, 1)


def test_posts_wrongly_left_unscored_show_in_the_error_of_the_share_as_shown():
    found, kept, dropped = (True,) * 4, (False, True, False, True), (False, False, False, True)
    error = share_error_among([found] * 10 + [kept] * 10 + [dropped] * 20)
    assert error.value == 10 / 20 - 10 / 40
