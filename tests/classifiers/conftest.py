import csv
import gzip
import itertools

import pytest

SUBJECTS = ["ice", "sea", "sun", "storm", "rain", "coal", "wind", "tax", "snow", "heat", "reef"]


@pytest.fixture
def data(tmp_path):
    """Every labelled set, invented, with the word "hoax" deciding each label."""
    subjects = map(" ".join, itertools.permutations(SUBJECTS, 4))
    (folder := tmp_path / "sets").mkdir()

    def write(name, hoax, fact, train=30, validation=12):
        with (folder / f"{name}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, ["text", "split", *hoax])
            writer.writeheader()
            for split, rows in {"train": train, "validation": validation, "test": 5}.items():
                for word, labels in [("hoax", hoax), ("fact", fact)] * rows:
                    text = f"the {next(subjects)} {word} it is"
                    writer.writerow({"text": text, "split": split, **labels})

    write("cards", {"claim": "5_2"}, {"claim": "0_0"})
    write("flicc", {"claim": "5_3"}, {"claim": ""})
    write("expert_tweets", {"claim": "5_3"}, {"claim": "5_1"}, train=0, validation=0)
    write("waterloo", {"label": "anti"}, {"label": "pro"})
    write("gwsd", {"label": "disagree"}, {"label": "agree"}, train=0)
    write("crowdflower_warming", {"label": "no"}, {"label": "yes"}, train=0)
    write("olid", {"target": "IND"}, {"target": ""}, train=0)
    write("hatexplain", {"label": "hatespeech"}, {"label": "normal"}, train=0)
    write("davidson", {}, {}, train=0)
    for name, hoax, fact in [
        ("case_hate", "hate", "no_hate"),
        ("case_target", "individual", "community"),
        ("case_stance", "oppose", "support"),
    ]:
        write(name, {"label": hoax, "fooled_phrase": 1, "dup_in_train": 0}, {"label": fact})
    write(
        "model_labelled_2022",
        {"claim": "5_3", "stance": "oppose", "hate": "1", "hate_target": "individual"},
        {"claim": "0_0", "stance": "support", "hate": "0", "hate_target": ""},
    )
    with gzip.open(folder / "tweets_2022.csv.gz", "wt") as file:
        file.write("text\nthe sun it is\n")
    return folder
