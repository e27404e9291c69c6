"""An encoder with all its heads, or several averaged: a row of probabilities for each text."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from claimwatch.classifiers import catalogue
from claimwatch.classifiers.catalogue import ADAPTER_FILE, GRAPH_FILE, TOKENIZER_FILE, Manifest
from claimwatch.classifiers.taxonomy import COLUMNS, OUTPUTS, column
from claimwatch.classifiers.windows import TokenizerFile, Windows, tokenise
from claimwatch.errors import UserError, needs_extra

Probabilities = NDArray[np.float64]  # a row for each text, with `taxonomy.COLUMNS`


class Engine(Protocol):
    def logits(self, windows: Windows) -> NDArray[np.float32]: ...


class Model(Protocol):
    tokenizer_file: TokenizerFile | None  # if there is one, texts can be tokenised ahead

    def probabilities(
        self, prepared: Sequence[str], windows: Windows | None = None
    ) -> Probabilities: ...


def load(folder: Path, manifest: Manifest, device: str, threads: int) -> Model:
    with catalogue.loading(folder):
        if manifest.kind != "ensemble":
            return _Single(folder, manifest, device, threads)
        members = (catalogue.find(str(folder / name)) for name in manifest.members)
        return Ensemble([load(*member, device, threads) for member in members])


class _Single:
    def __init__(self, folder: Path, manifest: Manifest, device: str, threads: int) -> None:
        self.tokenizer_file: TokenizerFile | None = None
        self._engine: Engine
        if manifest.kind == "adapter":
            with needs_extra("torch", "This model"):
                from claimwatch.classifiers.engines import adapted, hub, runner

            [encoder] = manifest.checkpoints
            network = adapted.Adapted(encoder).load(folder / ADAPTER_FILE).to(device).merged()
            self._engine = runner.TorchEngine(network, device, bfloat16=True)
            self._tokenizer = hub.tokenizer(encoder)
            return
        self.tokenizer_file = TokenizerFile(folder.resolve() / TOKENIZER_FILE, manifest.version)
        self._tokenizer = self.tokenizer_file.load()
        graph = folder / GRAPH_FILE
        if device == "cpu":
            from claimwatch.classifiers.engines.int8 import Int8Engine

            self._engine = Int8Engine(graph, threads)
        else:
            from claimwatch.classifiers.engines import compact, runner

            self._engine = runner.TorchEngine(compact.load(graph), device, capture=True)

    def probabilities(
        self, prepared: Sequence[str], windows: Windows | None = None
    ) -> Probabilities:
        if not prepared:
            return np.empty((0, OUTPUTS))
        windows = windows or tokenise(self._tokenizer, prepared)
        p = _softmax_by_head(self._engine.logits(windows).astype(float))
        return p if len(p) == len(prepared) else _combined(p, windows.texts)


class Ensemble:
    """The mean of its members' logits."""

    tokenizer_file: TokenizerFile | None = None

    def __init__(self, members: list[Model]) -> None:
        if not members:
            raise UserError("An ensemble needs at least one model.")
        self._members = members

    def probabilities(
        self, prepared: Sequence[str], windows: Windows | None = None
    ) -> Probabilities:
        each = [np.log(member.probabilities(prepared)) for member in self._members]
        return _softmax_by_head(np.mean(each, axis=0))


def _softmax_by_head(logits: NDArray[np.float64]) -> Probabilities:
    p = np.empty_like(logits)
    for columns in COLUMNS.values():
        odds = np.exp(logits[:, columns] - logits[:, columns].max(axis=1, keepdims=True))
        p[:, columns] = odds / odds.sum(axis=1, keepdims=True)
    return p


def _combined(p: Probabilities, texts: NDArray[np.int64]) -> Probabilities:
    """A long text makes a claim, or an attack, if any window of it does."""
    last = np.flatnonzero(np.diff(texts, append=-1))

    def highest(score: NDArray[np.float64]) -> Probabilities:
        return p[np.lexsort((score, texts))[last]]

    contrarian = p[:, column("contrarian", "yes")]
    combined = highest(contrarian)
    on_topic = highest(contrarian - p[:, column("stance", "off_topic")])
    hateful = highest(p[:, column("hate", "yes")])
    for head, chosen in (("stance", on_topic), ("hate", hateful), ("hate_target", hateful)):
        combined[:, COLUMNS[head]] = chosen[:, COLUMNS[head]]
    return combined
