"""What claimwatch's speed is compared with, and the posts that all of them get."""

import random
import time

from claimwatch.classifiers.text import prepare

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
FLAGGED_SHARE = 0.15  # about what the paper's first stage passed to its second


def distinct_rows(path):
    """A CSV file's rows, in order, with no two texts alike once prepared."""
    from pyarrow import csv

    table = csv.read_csv(path, parse_options=csv.ParseOptions(newlines_in_values=True))
    rows = {prepare(text): row for row, text in enumerate(table["text"].to_pylist())}
    return table.take(sorted(rows.values()))


def distinct_posts(path):
    texts = distinct_rows(path)["text"].to_pylist()
    random.Random(0).shuffle(texts)
    return texts


def rate(work, texts):
    started = time.perf_counter()
    work(texts)
    return len(texts) / (time.perf_counter() - started)


def papers_architecture(labels):
    """DeBERTa-v3-large and a tokenizer. Its weights are random, which take the same time."""
    from transformers import (
        DebertaV2Config,
        DebertaV2ForSequenceClassification,
        PreTrainedTokenizerFast,
    )

    from claimwatch.classifiers.catalogue import SHIPPED, TOKENIZER_FILE

    config = DebertaV2Config(
        hidden_size=1024,
        pooler_hidden_size=1024,
        num_hidden_layers=24,
        num_attention_heads=16,
        intermediate_size=4096,
        relative_attention=True,
        position_buckets=256,
        pos_att_type=["p2c", "c2p"],
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        position_biased_input=False,
        num_labels=labels,
    )
    file = str(SHIPPED / "default" / TOKENIZER_FILE)
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=file, pad_token="[PAD]")
    return DebertaV2ForSequenceClassification(config).eval(), tokenizer


def papers_recipe(texts):
    """Padded to 256 tokens, in batches of 6. Only the first stage runs, which favours it."""
    import torch

    model, tokenizer = papers_architecture(2)

    @torch.inference_mode()
    def work(texts):
        for start in range(0, len(texts), 6):
            options = {"padding": "max_length", "max_length": 256, "truncation": True}
            model(**tokenizer(texts[start : start + 6], return_tensors="pt", **options))

    work(texts[:1])
    return rate(work, texts)


def pipeline(texts):
    import transformers

    transformers.logging.set_verbosity_error()
    classify = transformers.pipeline("text-classification", MINILM, device="cpu")
    classify(texts[:64], batch_size=32, truncation=True)
    return rate(lambda texts: classify(texts, batch_size=32, truncation=True), texts)


def onnx_loop(texts):
    """Cleaned texts, sorted by length, through MiniLM-L6 in int8. The better batch size counts."""
    import numpy as np
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    graph = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
    session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    tokenizer = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json"))
    tokenizer.no_padding()

    def work(texts, size):
        encodings = tokenizer.encode_batch_fast([prepare(text) for text in texts])
        rows = sorted((encoding.ids for encoding in encodings), key=len)
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            ids = np.array([row + [0] * (len(batch[-1]) - len(row)) for row in batch])
            inputs = {
                "input_ids": ids,
                "attention_mask": ids.clip(max=1),
                "token_type_ids": 0 * ids,
            }
            session.run(None, inputs)

    work(texts[:200], 32)
    return max(rate(lambda texts, size=size: work(texts, size), texts) for size in (8, 32))


def classifier(texts):
    """claimwatch's own, from raw text to every label."""
    from claimwatch.classifiers.classifier import Classifier

    classify = Classifier().classify
    classify(texts[:200])
    return rate(classify, texts[200:])
