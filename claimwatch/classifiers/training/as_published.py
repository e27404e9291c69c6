"""The Augmented CARDS recipe: one whole encoder for each stage, on the paper's own sets."""

import hashlib
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import AutoTokenizer

from claimwatch.classifiers.corpus import Corpus
from claimwatch.classifiers.engines.paper import STAGES, Stage
from claimwatch.classifiers.taxonomy import HEADS
from claimwatch.classifiers.training.fit import fit
from claimwatch.classifiers.training.recipe import Recipe
from claimwatch.progress import Progress

FOLDERS = ("binary", "taxonomy")
_SETS = ("cards", "flicc", "waterloo")  # FLICC supplies the claim 5_3, which this CARDS lacks


class _CrossEntropy(nn.Module):
    def __init__(self, labels: list[int]) -> None:
        super().__init__()
        self.labels = nn.Buffer(torch.tensor(labels))

    def forward(self, logits: Tensor, rows: Tensor) -> Tensor:
        return nn.functional.cross_entropy(logits, self.labels[rows])


def train(corpus: Corpus, folder: Path, recipe: Recipe, device: str, progress: Progress) -> bytes:
    """Write both checkpoints, and return a digest of their weights."""
    digest = hashlib.sha256()
    for head, name in zip(STAGES, FOLDERS, strict=True):
        rows = [e for e in corpus.train if e.source in _SETS and head in e.allowed]
        torch.manual_seed(recipe.seed)
        stage = Stage(recipe.encoder, num_labels=len(HEADS[head]), ignore_mismatched_sizes=True)
        loss = _CrossEntropy([HEADS[head].index(e.allowed[head][0]) for e in rows])
        windows = stage.windows([e.text for e in rows])
        with progress(f"Training the {name} stage") as on_step:
            fit(stage.to(device), windows, loss, recipe, folder / f"{name}.pt", on_step)
        stage.model.save_pretrained(folder / name)
        AutoTokenizer.from_pretrained(recipe.encoder).save_pretrained(folder / name)
        for value in stage.parameters():
            digest.update(value.detach().cpu().numpy().tobytes())
    return digest.digest()
