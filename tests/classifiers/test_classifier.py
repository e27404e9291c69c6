import random
import subprocess
import sys

import pytest

from claimwatch.classifiers.classifier import Classifier, Labels
from claimwatch.errors import UserError

CONTRARIAN = {
    "Global warming is a hoax invented to control us. Total scam.": "5_3",
    "The climate has always changed. It is just natural cycles and the sun.": "2_1",
    "Freezing cold and a foot of snow outside. So much for global warming!": "1_3",
    "Hurricanes are not getting more frequent. We had worse storms a hundred years ago.": "1_7",
    "CO2 is plant food, not a pollutant. More of it greens the planet.": "3_3",
    "Net zero policies will destroy jobs and push energy bills up for poor families.": "4_1",
}
CONVINCED = [
    "We have to cut emissions now to protect our children from the climate crisis.",
    "New study finds that global warming made this summer's heatwave ten times more likely.",
    "Proud to march for climate action with thousands of students today!",
]


def test_a_contrarian_post_gets_its_claim(classifier):
    labels = classifier.classify(list(CONTRARIAN))
    assert [(said.contrarian, said.claim, said.stance) for said in labels] == [
        (True, claim, "oppose") for claim in CONTRARIAN.values()
    ]


def test_other_climate_posts_are_scored_and_get_no_claim(classifier):
    for said in classifier.classify(CONVINCED):
        assert (said.contrarian, said.claim, said.hate, said.not_scored) == (
            False,
            "0_0",
            False,
            None,
        )
        assert said.model == classifier.version


def test_empty_and_foreign_posts_get_no_labels(classifier):
    assert classifier.classify(
        ["@a https://example.org", "Der Klimawandel ist eine große Lüge"]
    ) == [
        Labels(model=classifier.version, not_scored="empty"),
        Labels(model=classifier.version, not_scored="language", language="de"),
    ]


def test_an_off_topic_post_is_not_scored_but_its_hate_is(classifier):
    polite, rude = classifier.classify(
        [
            "My hair is a natural disaster this morning and I am late for work",
            "@someone you are a stupid idiot and a disgusting moron, shut up",
        ]
    )
    for said in (polite, rude):
        assert (said.not_scored, said.stance) == ("off_topic", "off_topic")
        assert said.contrarian is said.claim is said.p_contrarian is None
    assert (polite.hate, polite.hate_target) == (False, None)
    assert (rude.hate, rude.hate_target) == (True, "individual")


def test_labels_do_not_depend_on_neighbours(classifier):
    rng = random.Random(0)
    words = " ".join([*CONTRARIAN, *CONVINCED]).split()
    texts = [" ".join(rng.choices(words, k=rng.choice([2, 9, 10, 30]))) for _ in range(120)]
    together = classifier.model.probabilities(texts)
    for row, text in enumerate(texts):
        assert classifier.model.probabilities([text])[0].tolist() == together[row].tolist()


def test_a_claim_comes_with_its_runners_up(classifier):
    flagged, convinced = classifier.classify([next(iter(CONTRARIAN)), CONVINCED[0]])
    chances = [flagged.p_claim, *(other["p"] for other in flagged.runners_up)]
    assert chances == sorted(chances, reverse=True)
    assert 0.5 < sum(chances) <= 1.001
    assert len({flagged.claim, *(other["claim"] for other in flagged.runners_up)}) == 3
    assert (convinced.p_claim, convinced.runners_up) == (None, ())


def test_a_long_text_is_read_to_its_end(classifier):
    start = "The council met on Tuesday to discuss its climate plan and next year's budget. " * 40
    denial = " ".join([next(iter(CONTRARIAN))] * 4)
    insults = "You are a stupid idiot and a disgusting moron, shut up. " * 4
    plain, denying, rude = classifier.classify([start, start + denial, start + insults])
    assert not (plain.contrarian or plain.hate)
    assert (denying.claim, denying.stance) == ("5_3", "oppose")
    assert (rude.hate, rude.hate_target) == (True, "individual")


def test_a_repeated_text_goes_through_the_model_once(monkeypatch):
    classifier, asked = Classifier(), []
    probabilities = classifier.model.probabilities
    monkeypatch.setattr(
        classifier.model, "probabilities", lambda *a: asked.extend(a[0]) or probabilities(*a)
    )
    first, _, again = classifier.classify([*CONVINCED[:2], CONVINCED[0]])
    assert classifier.classify(CONVINCED)[0] == first == again
    assert asked == CONVINCED


def test_an_unknown_model_is_named(tmp_path):
    with pytest.raises(UserError, match="There is no model"):
        Classifier(str(tmp_path))


def test_classifying_needs_no_store_web_stack_or_torch(monkeypatch):
    monkeypatch.setenv("CLAIMWATCH_DEVICE", "cpu")
    script = (
        "import sys; from claimwatch.classifiers.classifier import Classifier;"
        "Classifier().classify(['hot']);"
        "print(sorted({'chdb', 'clickhouse_connect', 'fastapi', 'torch'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_half_an_emoji_is_ignored(classifier):
    assert classifier.classify([CONVINCED[0] + "\ud83d"]) == classifier.classify(CONVINCED[:1])
