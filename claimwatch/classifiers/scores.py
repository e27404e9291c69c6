"""Measures of agreement between true and predicted labels."""

from collections import Counter
from collections.abc import Hashable, Sequence


def macro_f1(truth: Sequence[Hashable], predicted: Sequence[Hashable]) -> float:
    """The mean F1 of the classes that occur in `truth`, from 0 to 1."""
    right = Counter(true for true, guess in zip(truth, predicted, strict=True) if true == guess)
    true_counts, guesses = Counter(truth), Counter(predicted)
    each = [2 * right[label] / (count + guesses[label]) for label, count in true_counts.items()]
    return sum(each) / len(each)


def share_error(truth: Sequence[Hashable], predicted: Sequence[Hashable]) -> float:
    """The predicted share of "yes", less the true one."""
    return (predicted.count("yes") - truth.count("yes")) / len(truth)
