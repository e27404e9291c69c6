import gzip

from claimwatch.classifiers import corpus, sets
from claimwatch.classifiers.corpus import Example


def test_nothing_to_train_on_reads_like_a_held_out_row(data):
    [held, *_] = corpus.of_split(data, "test")
    copy = f"RT @someone: {held.text.upper()}! https://example.org/1"
    with gzip.open(data / "tweets_2022.csv.gz", "wt") as file:
        file.write(f"text\n{copy}\nanother post\n")
    with (data / "flicc.csv").open("a") as file:
        file.write(f"{copy},train,5_3\n")
    loaded = corpus.load(data)
    assert "another post" in loaded.unlabelled
    for text in [e.prepared for e in loaded.train] + loaded.unlabelled:
        assert held.text not in text.lower()


def test_a_teams_held_out_rows_are_kept_from_training_too():
    rows = [("train", "It is cold!"), ("test", "it is cold"), ("train", "It is warm")]
    own = [Example(sets.OWN, split, text, {"hate": ("no",)}) for split, text in rows]
    assert [e.text for e in corpus.with_own(None, own).train] == ["It is warm"]
