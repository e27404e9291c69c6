import pandas as pd
import pytest

from claimwatch import frames
from claimwatch.analytics.audit import sample
from claimwatch.analytics.reviews.review import Review
from claimwatch.errors import UserError
from tests.invented import labelled, post, put

ID = "1580000000000000001"


@pytest.fixture
def held(store):
    put(
        store,
        [
            labelled(post("The ice is back", id=ID, author="ann", likes=3), "1_1"),
            labelled(post("Lunch", "2022-06-01T13:00"), None),
            post("It is warming", "2022-06-03T12:00", author="ann"),
        ],
    )
    return store


def test_frames_keep_ids_as_text_and_the_unknown_as_missing(held):
    posts = frames.posts()
    assert posts["id"][0] == ID
    assert posts["contrarian"].tolist() == [True, pd.NA, False]
    assert posts["likes"].tolist() == [3, pd.NA, pd.NA]
    assert frames.posts("2022-06-01", pd.Timestamp("2022-06-01"), words="ice")["id"].tolist() == [
        ID
    ]

    days = frames.series()
    assert days["posts"].tolist() == [2, pd.NA, 1]
    assert days["claim_1_1"].tolist() == [1, pd.NA, 0]
    assert days.loc["2022-06-01", "contrarian_share"] == 1
    assert frames.accounts(top=1)[["author", "posts"]].values.tolist() == [["ann", 2]]
    assert frames.datasets()["posts"].tolist() == [3]


def test_the_share_is_corrected_only_after_an_audit(held):
    assert frames.share()["corrected_share"].isna().all()
    audit = sample.draw(held, "default")
    sample.answer(held, audit, {i.id: Review(claim="1_1") for i in sample.items(held, audit)})
    share = frames.share().iloc[0]
    assert (share.contrarian_share, share.corrected_share, share.audit) == (0.5, 1, audit.id)
    assert frames.reviews()["claim"].tolist() == ["1_1", "1_1"]


def test_an_empty_frame_has_its_columns_and_a_bad_filter_is_named(held):
    assert frames.posts(search="nowhere").dtypes.equals(frames.posts().dtypes)
    assert frames.words("2022-06-03", "2022-06-03")["term"].empty
    assert frames.episodes()["signals"].empty
    for filters, fault in (
        ({"clam": "1"}, "no filter clam"),
        ({"first": "June"}, "first"),
        ({"claim": "7"}, "claim must be"),
        ({"dataset": "other"}, "There are: default"),
    ):
        with pytest.raises(UserError, match=fault):
            frames.posts(**filters)
    with pytest.raises(UserError, match="at least 1"):
        frames.words(None, None, top=-1)


def test_classify_keeps_the_index_of_a_series():
    texts = pd.Series(["Global warming is a hoax and a scam.", None], index=["a", "b"])
    labels = frames.classify(texts)
    assert labels["contrarian"].to_dict() == {"a": True, "b": None}
    assert labels["not_scored"]["b"] == "empty"
