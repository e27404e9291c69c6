import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from claimwatch.classifiers.windows import WINDOW_TOKENS, joined, tokenise

NUMBERS = Tokenizer(models.WordLevel({str(number): number for number in range(2000)}, "0"))
NUMBERS.pre_tokenizer = pre_tokenizers.Whitespace()
NUMBERS.post_processor = processors.BertProcessing(("1", 1), ("0", 0))


def counting(length):
    return " ".join(map(str, range(2, 2 + length)))


@given(st.integers(1, 1500))
def test_every_sentence_of_a_long_text_is_whole_in_some_window(length):
    windows = tokenise(NUMBERS, [counting(length)])
    pieces = np.split(windows.ids, windows.lengths.cumsum()[:-1])
    assert all(len(piece) <= WINDOW_TOKENS and (piece[0], piece[-1]) == (0, 1) for piece in pieces)
    for first in range(2, 2 + length):
        last = min(first + 39, length + 1)
        assert any(piece[1] <= first and last <= piece[-2] for piece in pieces)


@given(st.lists(st.lists(st.integers(1, 400), max_size=4), min_size=1, max_size=4))
def test_parts_join_into_what_the_whole_gives_and_each_window_runs_once(parts):
    whole = tokenise(NUMBERS, [counting(length) for part in parts for length in part])
    both = joined([tokenise(NUMBERS, list(map(counting, part))) for part in parts])
    for name in ("ids", "lengths", "texts"):
        assert getattr(both, name).tolist() == getattr(whole, name).tolist()
    rows = [row for run, _ in whole.runs(300, 8) for row in run]
    assert sorted(rows) == list(range(len(whole)))
