"""The seeded fine-tuning loop, which resumes from its last checkpoint."""

import hashlib
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoModel, BertModel

from claimwatch.classifiers.corpus import CARDS_EXCESS_LOG_ODDS, Example
from claimwatch.classifiers.network import Network
from claimwatch.classifiers.taxonomy import HEADS
from claimwatch.classifiers.text import prepare
from claimwatch.errors import UserError

BATCH_ROWS = 32
MAX_TRAINING_TOKENS = 128
ENCODER_RATE = 1e-4
HEAD_RATE = 1e-3
WARM_UP_SHARE = 0.06
LABEL_SMOOTHING = 0.03
CHECKPOINT_STEPS = 200
HEAD_WEIGHTS = {"contrarian": 1.5, "claim": 1.0, "stance": 0.7, "hate": 1.0, "hate_target": 0.5}
# The general abuse sets call more things an attack than our definition does.
SOURCE_WEIGHTS = {"olid": 0.5, "hatexplain": 0.5, "expert_tweets": 2.0}


@dataclass(frozen=True)
class Recipe:
    encoder: str
    epochs: int
    seed: int


def fit(
    examples: Sequence[Example],
    tokenizer: Tokenizer,
    recipe: Recipe,
    checkpoint: Path,
    on_step: Callable[[int, int], None],
) -> Network:
    """Train, calling `on_step(done, total)`. A resumed run ends with the same weights."""
    torch.manual_seed(recipe.seed)
    network = Network(_pretrained(recipe.encoder)).train()
    encodings = tokenizer.encode_batch([prepare(example.text) for example in examples])
    tokens = [e.ids[:-1][: MAX_TRAINING_TOKENS - 1] + e.ids[-1:] for e in encodings]
    batches = _plan_batches(examples, tokens, recipe)
    optimizer = torch.optim.AdamW(
        [
            {"params": network.encoder.parameters(), "lr": ENCODER_RATE},
            {"params": network.heads.parameters(), "lr": HEAD_RATE},
        ],
        fused=True,
    )
    warm_up = max(1.0, WARM_UP_SHARE * len(batches))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / warm_up, 1 - step / len(batches))
    )
    parts: tuple[Any, ...] = (network, optimizer, schedule)
    run = hashlib.sha256(repr((recipe, examples, batches)).encode()).hexdigest()

    done = 0
    if checkpoint.exists() and (saved := torch.load(checkpoint))["run"] == run:
        for part, state in zip(parts, saved["states"], strict=True):
            part.load_state_dict(state)
        torch.set_rng_state(saved["random"])
        done = saved["done"]

    for step, batch in enumerate(batches[done:], start=done + 1):
        logits = network([tokens[row] for row in batch])
        _loss(logits, [examples[row] for row in batch]).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % CHECKPOINT_STEPS == 0 or step == len(batches):
            states = [part.state_dict() for part in parts]
            partial = checkpoint.with_suffix(".partial")
            torch.save(
                {"run": run, "done": step, "states": states, "random": torch.get_rng_state()},
                partial,
            )
            partial.replace(checkpoint)
        on_step(step, len(batches))
    return network.eval()


def _pretrained(name: str) -> BertModel:
    # Without attention dropout, torch can use its fused attention kernel on a CPU.
    encoder = AutoModel.from_pretrained(name, attention_probs_dropout_prob=0.0)
    if not isinstance(encoder, BertModel) or encoder.config.hidden_act != "gelu":
        raise UserError(f"{name} is not a BERT-shaped encoder, which the export needs.")
    return encoder


def _chance_per_epoch(example: Example) -> float:
    """Large and easy groups are drawn afresh each epoch, so that they do not crowd out the rest."""
    if example.source == "waterloo" and example.allowed["contrarian"] == ("no",):
        return 0.45
    return {"olid": 0.2, "hatexplain": 0.08}.get(example.source, 1.0)


def _plan_batches(
    examples: Sequence[Example], tokens: list[list[int]], recipe: Recipe
) -> list[list[int]]:
    """Row numbers for every step. Rows of like length go together, which saves most padding."""
    rng = random.Random(recipe.seed)
    batches = []
    for _ in range(recipe.epochs):
        rows = [row for row, e in enumerate(examples) if rng.random() < _chance_per_epoch(e)]
        rows.sort(key=lambda row: len(tokens[row]) + 2 * rng.random())
        epoch = [rows[start : start + BATCH_ROWS] for start in range(0, len(rows), BATCH_ROWS)]
        rng.shuffle(epoch)
        batches += epoch
    return batches


def _loss(logits: dict[str, Tensor], batch: list[Example]) -> Tensor:
    """Minus the log of the probability given to the classes that each label allows."""
    weights = torch.tensor([SOURCE_WEIGHTS.get(e.source, 1.0) for e in batch])
    # Adding CARDS's known excess of contrarian rows here keeps it out of what the model learns.
    excess = torch.tensor([[0.0, CARDS_EXCESS_LOG_ODDS * (e.source == "cards")] for e in batch])
    logits = logits | {"contrarian": logits["contrarian"] + excess}
    total = torch.zeros(())
    for head, classes in HEADS.items():
        allowed = torch.tensor(
            [[c in e.allowed.get(head, classes) for c in classes] for e in batch]
        )
        log_p = logits[head].log_softmax(dim=1)
        losses = -log_p.masked_fill(~allowed, -torch.inf).logsumexp(dim=1)
        losses = losses - LABEL_SMOOTHING * log_p.mean(dim=1) * ~allowed.all(dim=1)
        total = total + HEAD_WEIGHTS[head] * (losses * weights).mean()
    return total
