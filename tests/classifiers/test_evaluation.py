import pytest

from claimwatch.classifiers import corpus, scores
from claimwatch.classifiers.classifier import Labels
from claimwatch.classifiers.evaluation import evaluate


def test_macro_f1_weighs_classes_alike():
    assert scores.macro_f1("aaab", "aabb") == pytest.approx((0.8 + 2 / 3) / 2)


def test_no_training_row_shares_its_words_with_a_held_out_row(data):
    held_out = next(e.text for e in corpus.load(data) if (e.source, e.split) == ("cards", "test"))
    with (data / "waterloo.csv").open("a") as file:
        file.write(f"RT @a: {held_out.upper()}! https://example.org,train,anti\n")
    copies = [e for e in corpus.load(data) if held_out in e.text.lower()]
    assert "test" in {e.split for e in copies}
    assert "train" not in {e.split for e in copies}


class FlagsHoaxAndScoresNothingElse:
    def classify(self, texts):
        flagged = Labels(model="m", contrarian=True, claim="5_3")
        return [flagged if "hoax" in text else Labels(model="m") for text in texts]


def test_cards_takes_5_3_for_5_2_and_an_unscored_post_is_not_flagged(data):
    test = [e for e in corpus.load(data) if e.split == "test"]
    found = evaluate(FlagsHoaxAndScoresNothingElse(), test, lambda *_: None)
    values = {(s.set, s.task, s.measure): (s.value, s.rows) for s in found}
    assert values["cards", "taxonomy", "macro_f1"] == (1, 10)
    assert values["waterloo", "detection", "share_error"] == (0, 10)
    assert values["model_labelled_2022", "hate", "macro_f1"] == (pytest.approx(1 / 3), 10)


def test_the_command_prints_a_line_for_each_score(data, cli):
    lines = cli("evaluate", "--data", data, "--json").lines
    assert {(line["set"], line["labelled_by"]) for line in lines} == {
        ("cards", "people"),
        ("waterloo", "people"),
        ("expert_tweets", "people"),
        ("model_labelled_2022", "a model"),
    }


def test_a_missing_set_is_named(tmp_path, cli):
    assert "cards.csv is missing" in cli("evaluate", "--data", tmp_path, status=1).stderr
