"""Altered copies of texts. A student learns more from a teacher's answers on many nearby texts."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence

import torch
from transformers import AutoModelForMaskedLM

from claimwatch.classifiers.corpus import ADDED, INVENTED, Corpus
from claimwatch.classifiers.engines import hub
from claimwatch.classifiers.engines.runner import BUCKET, attention_kernels
from claimwatch.classifiers.sets import RANDOM_POSTS
from claimwatch.classifiers.windows import WINDOW_TOKENS, tokenise
from claimwatch.progress import OnStep

# Copies of each text. CARDS's missing share of paragraphs without a claim is made up here.
_COPIES = {"cards": 8, "cards, no claim": 24, "flicc": 6, "expert_tweets": 10, INVENTED: 10}
_COPIES |= {RANDOM_POSTS: 3, ADDED: 2, "waterloo": 2, "gwsd": 3}
_OTHER_COPIES = 0.25
_TOPIC = re.compile(r"global warming|climate change", re.I)
_TOPICS = ("global warming", "climate change", "climate change", "the climate crisis", "net zero")
_PAUSE = re.compile(r"(?<=[.!?,;:]) ")
_MOST_REPLACED = 0.35
_LIKELIEST_WORDS = 20


def recombined(corpus: Corpus, scale: float, seed: int) -> list[str]:
    """Copies that are cropped, joined to another text of their set, or moved to another topic."""
    rng = random.Random(seed)
    groups = defaultdict(list, unlabelled=corpus.unlabelled)
    for e in corpus.train:
        no_claim = e.source == "cards" and e.allowed["contrarian"] == ("no",)
        groups["cards, no claim" if no_claim else e.source].append(e.prepared)
    return [
        _altered(text, rng.choice(texts), rng)
        for name, texts in groups.items()
        for text in rng.choices(
            texts, k=round(scale * _COPIES.get(name, _OTHER_COPIES) * len(texts))
        )
    ]


def _altered(text: str, other: str, rng: random.Random) -> str:
    def part(whole: str) -> str:
        clauses = _PAUSE.split(whole)
        pieces = clauses if len(clauses) > 1 else whole.split()
        size = rng.randint((len(pieces) + 2) // 3, len(pieces))
        start = rng.randint(0, len(pieces) - size)
        return " ".join(pieces[start : start + size])

    draw = rng.random()
    if draw < 0.25:
        text = part(text)
    elif draw < 0.55:
        text = f"{part(text)} {part(other)}"
    return _TOPIC.sub(rng.choice(_TOPICS), text) if rng.random() < 0.3 else text


@torch.no_grad()
def reworded(texts: Sequence[str], encoder: str, device: str, on_step: OnStep) -> list[str]:
    """Each text with up to a third of its tokens replaced by a masked language model's guesses."""
    tokenizer = hub.tokenizer(encoder)
    marks = tokenizer.get_added_tokens_decoder()
    mask_id = next(number for number, mark in marks.items() if "mask" in mark.content.lower())
    model = hub.model(AutoModelForMaskedLM, encoder).eval()
    model.to(device, torch.half if device == "cuda" else torch.float)
    windows = tokenise(tokenizer, texts, WINDOW_TOKENS)
    found: dict[int, list[int]] = {}
    for rows, length in windows.runs(32_768 if device == "cuda" else 2048, BUCKET):
        ids, mask = (torch.from_numpy(part).to(device) for part in windows.padded(rows, length))
        shares = _MOST_REPLACED * torch.rand(len(rows), 1, device=device)
        hidden = (torch.rand(ids.shape, device=device) < shares) & mask.roll(-1, dims=1)
        hidden[:, 0] = hidden[:, -1] = False  # the opening and closing marks stay
        with attention_kernels():
            logits = model(input_ids=ids.masked_fill(hidden, mask_id), attention_mask=mask).logits
        scores, words = logits[hidden].topk(_LIKELIEST_WORDS)
        # A high temperature, since the likeliest word is often the one that was hidden.
        ids[hidden] = words.gather(1, (scores.float() / 1.5).softmax(dim=1).multinomial(1))[:, 0]
        for row, tokens in zip(rows.tolist(), ids.tolist(), strict=True):
            found[row] = tokens[1 : windows.lengths[row] - 1]
        on_step(len(found), len(texts))
    decoded = tokenizer.decode_batch([found[row] for row in range(len(texts))])
    return [" ".join(text.split()) for text in decoded]
