"""The CASE paper's network: two bidirectional LSTM layers, attention, and two dense layers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from claimwatch.classifiers.scores import macro_f1

_WORD = re.compile(r"\[sep\]|[\w']+")
_PADDING, _UNKNOWN = 0, 1
_WORDS, _LENGTH, _WIDTH = 8000, 64, 64
_ROWS_A_STEP, _RATE = 32, 2e-3
STEPS_A_CHECK = 100
_CHECKS, _PATIENCE = 15, 5  # checks on validation rows


class Network(nn.Module):
    def __init__(self, words: int, classes: int) -> None:
        super().__init__()
        self.words = nn.Embedding(words, _WIDTH, padding_idx=_PADDING)
        self.lstm = nn.LSTM(_WIDTH, _WIDTH, 2, batch_first=True, bidirectional=True, dropout=0.2)
        self.attention = nn.Linear(2 * _WIDTH, 1)
        self.dense = nn.Sequential(
            nn.Linear(2 * _WIDTH, _WIDTH), nn.ReLU(), nn.Dropout(0.2), nn.Linear(_WIDTH, classes)
        )

    def forward(self, ids: Tensor) -> Tensor:
        states = self.lstm(functional.dropout(self.words(ids), 0.2, self.training))[0]
        weights = self.attention(states.tanh()).masked_fill(ids[..., None] == _PADDING, -torch.inf)
        logits: Tensor = self.dense((weights.softmax(dim=1) * states).sum(dim=1))
        return logits


def guesses(
    texts: Sequence[Sequence[str]], labels: Sequence[NDArray[np.int64]], classes: int
) -> NDArray[np.int64]:
    """Train on the first texts, and answer for the third at the step that suits the second best."""
    torch.manual_seed(0)
    counts = Counter(word for text in texts[0] for word in _WORD.findall(text))
    known = [word for word, count in counts.most_common(_WORDS) if count > 1]
    numbers = {word: number for number, word in enumerate(known, _UNKNOWN + 1)}
    train, validation, scored = (_ids(part, numbers) for part in texts)
    targets = functional.one_hot(torch.from_numpy(labels[0]), classes).float()
    network = Network(len(known) + 2, classes)
    optimizer = torch.optim.Adam(network.parameters(), _RATE)
    batches = _batches(len(train))
    history: list[float] = []
    kept = {}
    while len(history) < _CHECKS:
        network.train()
        for _ in range(STEPS_A_CHECK):
            rows = next(batches)
            optimizer.zero_grad()
            loss = functional.binary_cross_entropy_with_logits(network(train[rows]), targets[rows])
            loss.backward()
            optimizer.step()
        history.append(macro_f1(labels[1].tolist(), _predict(network, validation).tolist()))
        since_best = len(history) - 1 - int(np.argmax(history))
        if not since_best:
            kept = {name: value.clone() for name, value in network.state_dict().items()}
        elif since_best == _PATIENCE:
            break
    network.load_state_dict(kept)
    return _predict(network, scored)


def _ids(texts: Sequence[str], numbers: dict[str, int]) -> Tensor:
    """Every text is padded alike, so that its answer does not depend on its batch."""
    rows = [[numbers.get(word, _UNKNOWN) for word in _WORD.findall(text)] for text in texts]
    return torch.tensor([(row + [_PADDING] * _LENGTH)[:_LENGTH] for row in rows])


def _batches(rows: int) -> Iterator[Tensor]:
    while True:
        yield from torch.randperm(rows).split(_ROWS_A_STEP)


def _predict(network: Network, ids: Tensor) -> NDArray[np.int64]:
    with torch.no_grad():
        logits = torch.cat([network.eval()(part) for part in ids.split(256)])
    return np.asarray(logits.argmax(dim=1).numpy())
