"""From labelled sets to a model folder: fit, refit, export, then choose thresholds."""

import hashlib
import json
import random
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import onnx
from tokenizers import Tokenizer
from transformers import AutoTokenizer

from claimwatch.classifiers import corpus
from claimwatch.classifiers.classifier import MANIFEST_FILE
from claimwatch.classifiers.encoder import GRAPH_FILE, TOKENIZER_FILE, Encoder
from claimwatch.classifiers.text import prepare
from claimwatch.classifiers.training import thresholds
from claimwatch.classifiers.training.export import export
from claimwatch.classifiers.training.fit import Recipe, fit
from claimwatch.classifiers.training.refit import refit_contrarian

MAX_TOKENS = 256
_CALIBRATION_ROWS = 400


def build(data: Path, folder: Path, recipe: Recipe, on_step: Callable[[int, int], None]) -> str:
    """Write the model into `folder` and return its version."""
    examples = corpus.load(data)
    train = [example for example in examples if example.split == "train"]
    validation = [example for example in examples if example.split == "validation"]
    tokenizer: Tokenizer = AutoTokenizer.from_pretrained(recipe.encoder).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / "checkpoint.pt"
    network = fit(train, tokenizer, recipe, checkpoint, on_step)

    def tokens(example: corpus.Example) -> list[int]:
        return list(tokenizer.encode(prepare(example.text)).ids)

    known = [example for example in validation if "contrarian" in example.allowed]
    refit_contrarian(network, [(tokens(e), e.allowed["contrarian"] == ("yes",)) for e in known])

    # The manifest goes first and returns last, so that a half-written folder is no model at all.
    (folder / MANIFEST_FILE).unlink(missing_ok=True)
    sample = random.Random(recipe.seed).sample(train, min(_CALIBRATION_ROWS, len(train)))
    graph = export(network, [tokens(example) for example in sample])
    onnx.save(graph, folder / GRAPH_FILE)
    tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
    chosen = thresholds.choose(Encoder(folder), validation)
    digest = hashlib.sha256(graph.SerializeToString() + repr(chosen).encode()).hexdigest()
    version = f"{Path(recipe.encoder).name}-{digest[:8]}"
    manifest = {"version": version, "thresholds": asdict(chosen), "recipe": asdict(recipe)}
    (folder / MANIFEST_FILE).write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
    checkpoint.unlink()
    return version
