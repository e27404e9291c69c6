"""Train the stance model, and set it beside those of the MultiClimate paper."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from claimwatch.errors import UserError
from claimwatch.progress import Progress
from claimwatch.video import head
from claimwatch.video.encoders import Encoder, ImageEncoder, TextEncoder, Vectors
from claimwatch.video.head import Table
from claimwatch.video.pairs import Pair
from claimwatch.video.stance import Probe, StanceModel, Weights
from claimwatch.video.training import features, fit, scores

BERT = TextEncoder("google-bert/bert-base-cased", (7, 10))
DEBERTA = TextEncoder("MoritzLaurer/deberta-v3-large-zeroshot-v2.0", (14, 18), "This is bad news.")
RESNET = ImageEncoder("microsoft/resnet-50")
VIT = ImageEncoder("google/vit-base-patch16-224", side=160)


@dataclass(frozen=True)
class Recipe:
    name: str
    encoders: tuple[Encoder, ...]
    context: bool = False
    adds_to: str | None = None  # an earlier recipe, over which its gain is measured
    paper_f1: float | None = None


DEFAULT = Recipe(
    "DeBERTa + neighbours + ResNet-50", (DEBERTA, RESNET), True, "DeBERTa + neighbours"
)
COMPARED = (
    Recipe("BERT", (BERT,), paper_f1=0.705),
    Recipe("ResNet-50", (RESNET,), paper_f1=0.399),
    Recipe("ViT", (VIT,), paper_f1=0.462),
    Recipe("BERT + ResNet-50", (BERT, RESNET), adds_to="BERT", paper_f1=0.714),
    Recipe("BERT + ViT", (BERT, VIT), adds_to="BERT", paper_f1=0.749),
    Recipe("DeBERTa", (DEBERTA,), adds_to="BERT"),
    Recipe("DeBERTa + neighbours", (DEBERTA,), True, "DeBERTa"),
    Recipe("DeBERTa + neighbours + ViT", (DEBERTA, VIT), True, "DeBERTa + neighbours"),
    DEFAULT,
)


class Study:
    """Fits on the train and validation videos. Test rows are read only to be scored."""

    def __init__(self, data: Path, progress: Progress) -> None:
        pairs = features.load(data)
        self._known = [pair for pair in pairs if pair.split != "test"]
        self._test = [pair for pair in pairs if pair.split == "test"]
        self._progress = progress
        self._probes: dict[Encoder, fit.FittedProbe] = {}
        fit.folds(self._known)  # too few videos fail now, and not after the encoders have run

    def train(self, recipe: Recipe) -> StanceModel:
        fusion = fit.fusion(self._held_out(recipe), fit.targets(self._known))
        probes = [
            Probe(encoder=encoder, weights=_rounded(self._probe(encoder).weights))
            for encoder in recipe.encoders
        ]
        model = StanceModel(
            version="", context=recipe.context, probes=probes, fusion=_rounded(fusion)
        )
        digest = hashlib.sha256(model.model_dump_json().encode()).hexdigest()
        return model.model_copy(update={"version": f"stance-{digest[:8]}"})

    def compare(
        self, split: str, recipes: Sequence[Recipe], saved: StanceModel
    ) -> Iterator[dict[str, Any]]:
        """A row for each model. "validation" is cross-validation, in which `saved` has no part."""
        pairs = self._test if split == "test" else self._known
        if not pairs:
            raise UserError("The table of pairs has no test rows.")
        f1s: dict[str | None, Table] = {}

        def row(recipe: Recipe, chances: Table) -> dict[str, Any]:
            confusions = scores.confusions(pairs, chances.argmax(axis=1))
            f1 = f1s[recipe.name] = scores.weighted_f1(confusions)
            return {
                "model": recipe.name,
                "split": split,
                "videos": len({pair.video for pair in pairs}),
                "pairs": len(pairs),
                **scores.with_interval("accuracy", scores.accuracy(confusions)),
                **scores.with_interval("weighted_f1", f1),
                "adds_to": recipe.adds_to,
                **scores.with_interval(
                    "gain", f1 - f1s[recipe.adds_to] if recipe.adds_to else None
                ),
                "paper_f1": recipe.paper_f1 if split == "test" else None,
            }

        if split == "test":
            yield row(Recipe(saved.version, ()), self._tested(saved))
        shares = fit.targets(self._known).mean(axis=0)
        yield row(Recipe("The commonest stance", ()), np.tile(shares, (len(pairs), 1)))
        for recipe in recipes:
            if split == "test":
                yield row(recipe, self._tested(self.train(recipe)))
            else:
                yield row(recipe, fit.cross_validated(self._held_out(recipe), pairs))

    def _tested(self, model: StanceModel) -> Table:
        found = [
            head.affine(self._vectors(probe.encoder, self._test), np.array(probe.weights))
            for probe in model.probes
        ]
        return head.probabilities(_inputs(found, self._test, model.context), np.array(model.fusion))

    def _held_out(self, recipe: Recipe) -> Table:
        found = [self._probe(encoder).held_out for encoder in recipe.encoders]
        return _inputs(found, self._known, recipe.context)

    def _probe(self, encoder: Encoder) -> fit.FittedProbe:
        if encoder not in self._probes:
            self._probes[encoder] = fit.probe(self._vectors(encoder, self._known), self._known)
        return self._probes[encoder]

    def _vectors(self, encoder: Encoder, pairs: list[Pair]) -> Vectors:
        with self._progress(f"Encoding with {encoder.model}") as on_progress:
            # A copy, so that each network leaves memory once it has run.
            return features.vectors(replace(encoder), pairs, on_progress)


def _inputs(found: list[Table], pairs: list[Pair], context: bool) -> Table:
    return head.fusion_inputs(found, [p.video for p in pairs], [p.text for p in pairs], context)


def _rounded(weights: Table) -> Weights:
    return [(float(f"{a:.6g}"), float(f"{b:.6g}"), float(f"{c:.6g}")) for a, b, c in weights]
