import csv
import gzip
import itertools

import pytest

SUBJECTS = ["ice", "sea", "sun", "storm", "rain", "coal", "wind", "tax", "snow", "heat", "reef"]


@pytest.fixture
def data(tmp_path):
    """Invented labelled sets in which the word "hoax" decides everything."""
    subjects = map(" ".join, itertools.permutations(SUBJECTS, 3))

    def write(name, splits, contrarian, convinced):
        with (tmp_path / f"{name}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, ["text", "split", *contrarian])
            writer.writeheader()
            for split in splits:
                for _ in range(40 if split == "train" else 5):
                    writer.writerow(
                        {"text": f"the {next(subjects)} hoax it is", "split": split, **contrarian}
                    )
                    writer.writerow(
                        {"text": f"the {next(subjects)} fact it is", "split": split, **convinced}
                    )

    every = ("train", "validation", "test")
    write("cards", every, {"claim": "5_2"}, {"claim": "0_0"})
    write("flicc", ["train"], {"claim": "5_3"}, {"claim": ""})
    write("expert_tweets", ["train", "test"], {"claim": "5_3"}, {"claim": "0_0"})
    write("waterloo", ["train", "test"], {"label": "anti"}, {"label": "pro"})
    write("olid", ["train"], {"target": "IND"}, {"target": ""})
    write("hatexplain", ["train"], {"label": "offensive"}, {"label": "normal"})
    write(
        "model_labelled_2022",
        every,
        {"claim": "5_3", "stance": "oppose", "hate": "1", "hate_target": "individual"},
        {"claim": "0_0", "stance": "support", "hate": "0", "hate_target": ""},
    )
    write("gwsd", [], {"label": ""}, {})
    write("crowdflower_warming", [], {"label": ""}, {})
    write("davidson", [], {"label": ""}, {})
    for task, labels in [("hate", ("hate", "no_hate")), ("stance", ("oppose", "support"))]:
        write(f"case_{task}", every[1:], *({"label": label} for label in labels))
    write("case_target", [], {"label": ""}, {})
    with gzip.open(tmp_path / "tweets_2022.csv.gz", "wt") as file:
        file.write("text\nthe sun it is\n")
    return tmp_path
