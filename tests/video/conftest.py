"""An invented MultiClimate, and encoders small enough to make on the spot."""

import csv
import json
import random
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

SAID = {
    "support": ["we can act", "we can plant"],
    "neutral": ["this is tuesday", "this is a map"],
    "oppose": ["floods ruin crops", "floods ruin homes"],
}
COLOURS = {"support": "green", "neutral": "grey", "oppose": "red"}


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Words always give a pair's label away, except where there are none: then its frame does."""
    import torch
    import transformers as tf
    from PIL import Image

    from claimwatch.cli import video_models
    from claimwatch.video.encoders import ImageEncoder, TextEncoder
    from claimwatch.video.training import comparison

    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    words = sorted({word for texts in SAID.values() for text in texts for word in text.split()})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    size = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    for name, parts in {
        "text": (
            tf.BertTokenizer({word: number for number, word in enumerate(vocabulary)}),
            tf.BertModel(tf.BertConfig(vocab_size=len(vocabulary), num_hidden_layers=3, **size)),
        ),
        "image": (
            tf.ViTImageProcessorPil(),
            tf.ViTModel(tf.ViTConfig(num_hidden_layers=1, initializer_range=0.5, **size)),
        ),
    }.items():
        for part in parts:
            part.save_pretrained(folder / name)
    text = TextEncoder(str(folder / "text"), (1, 2), "this is")
    image = ImageEncoder(str(folder / "image"), side=32)

    chance = random.Random(0)
    for label, colour in COLOURS.items():
        Image.new("RGB", (60, 40), colour).save(folder / f"{label}.png")
    with (folder / "pairs.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["video", "split", "frame", "text", "label"])
        for video, split in enumerate(["train"] * 8 + ["validation"] * 2 + ["test"] * 3):
            for place in range(24):
                label = chance.choice(list(SAID))
                frame, said = chance.choice(list(SAID)), chance.choice(SAID[label])
                pair = (f"{label}.png", "") if place % 4 == 0 else (f"{frame}.png", said)
                table.writerow([f"v{video}", split, *pair, label])

    recipes = (
        comparison.Recipe("text", (text,)),
        comparison.Recipe("both", (text, image), True, adds_to="text"),
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLAIMWATCH_HOME", str(folder / "home"))
        patch.setattr(comparison, "DEFAULT", recipes[1])
        video_models.train(folder, folder / "model")
    return SimpleNamespace(data=folder, model=folder / "model", recipes=recipes, text=text)


@pytest.fixture
def video(tiny):
    """The command, in this process, since importing torch takes seconds."""
    from claimwatch.cli.commands.video import app

    def run(*arguments, status=0):
        arguments = ["--stance-model", tiny.model, *arguments]
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        if "--json" in arguments:
            result.lines = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run
