"""Text to labels on a GPU: the default model, and the paper's beside `transformers.pipeline`.

python -m benchmarks.gpu POSTS.csv

Needs the torch extra, and a `text` column with 100,000 posts or so. Each timing follows a warm-up
on other posts, and is given for each of three rounds.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import torch
from transformers import pipeline

from benchmarks.peers import FLAGGED_SHARE, distinct_posts, papers_architecture, rate
from claimwatch.classifiers.classifier import Classifier
from claimwatch.classifiers.engines.paper import prepare

ROUNDS = 3
LABELS = ("contrarian", "claim", "stance", "hate", "hate_target")


def on(device, model="default"):
    os.environ["CLAIMWATCH_DEVICE"] = device
    return Classifier(model)


def rates(work, texts, size):
    """No text is given twice, since a classifier remembers its recent ones."""
    warm_up, *rounds = (texts[n * size : (n + 1) * size] for n in range(1 + ROUNDS))
    work(warm_up)
    return [round(rate(work, part)) for part in rounds]


def in_calls(classifier, size):
    return lambda texts: [
        classifier.classify(texts[start : start + size]) for start in range(0, len(texts), size)
    ]


def default_model(texts):
    size = len(texts) // (1 + ROUNDS)
    for call in (size, 8192, 2048):
        yield f"default, {call} posts a call", rates(in_calls(on("gpu"), call), texts, size)
    pairs = list(zip(*(on(d).classify(texts[:20_000]) for d in ("cpu", "gpu")), strict=True))
    for names in [*([name] for name in LABELS), LABELS]:
        same = sum(all(vars(a)[name] == vars(b)[name] for name in names) for a, b in pairs)
        yield f"agreement with the CPU: {', '.join(names)}", round(same / len(pairs), 5)


def papers_model(texts, folder):
    stages = {"binary": 2, "taxonomy": 18}
    for name, labels in stages.items():
        with torch.device("cuda"), torch.no_grad():
            model, tokenizer = papers_architecture(labels)
            if name == "binary":  # so that the second stage gets a real share of the posts
                sample = [prepare(text) for text in texts[-512:]]
                logits = model(**tokenizer(sample, padding=True, return_tensors="pt")).logits
                model.classifier.bias[1] -= logits.diff().quantile(1 - FLAGGED_SHARE)
        model.half().save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    manifest = {"kind": "paper", "version": "random", "checkpoints": list(stages)}
    (folder / "model.json").write_text(json.dumps(manifest))
    ours = on("gpu", str(folder))
    for call in (8192, 2048):
        yield f"paper, {call} posts a call", rates(in_calls(ours, call), texts, 8192)
        texts = texts[(1 + ROUNDS) * 8192 :]
    yield (
        "paper, share flagged",
        sum(bool(x.contrarian) for x in ours.classify(texts[:2000])) / 2000,
    )

    binary, taxonomy = (
        pipeline("text-classification", str(folder / name), device="cuda", dtype=torch.half)
        for name in stages
    )
    for batch in (32, 256):
        options = {"batch_size": batch, "truncation": True, "max_length": 256}

        def both(texts, options=options):
            texts = [prepare(text) for text in texts]
            answers = zip(texts, binary(texts, **options), strict=True)
            taxonomy([text for text, said in answers if said["label"] == "LABEL_1"], **options)

        yield f"paper in the pipeline, batches of {batch}", rates(both, texts, 1024)


def main():
    texts = distinct_posts(sys.argv[1])
    if len(texts) < 70_000:
        sys.exit("The rounds need 70,000 distinct posts or more.")
    machine = {"gpu": torch.cuda.get_device_name(), "cores": os.cpu_count(), "posts": len(texts)}
    print(json.dumps(machine | {"torch": torch.__version__}))
    with tempfile.TemporaryDirectory() as scratch:
        for results in (default_model(texts), papers_model(texts, Path(scratch))):
            for name, result in results:
                print(json.dumps({name: result}), flush=True)


if __name__ == "__main__":
    main()
