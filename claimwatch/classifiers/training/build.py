"""From a corpus to a model folder: fit, calibrate, export, then choose thresholds."""

import hashlib
import random
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import onnx
import torch
from tokenizers import Tokenizer

from claimwatch.classifiers import catalogue, model
from claimwatch.classifiers.catalogue import Manifest
from claimwatch.classifiers.corpus import Corpus
from claimwatch.classifiers.engines import compact, hub
from claimwatch.classifiers.engines.adapted import Adapted
from claimwatch.classifiers.hardware import Hardware
from claimwatch.classifiers.sets import OWN, RANDOM_POSTS
from claimwatch.classifiers.training import as_published, lessons, phrases, shrink, thresholds
from claimwatch.classifiers.training.calibrate import calibrate
from claimwatch.classifiers.training.export import export
from claimwatch.classifiers.training.fit import fit, predict
from claimwatch.classifiers.training.losses import FromLabels, FromTeacher
from claimwatch.classifiers.training.mixture import mix
from claimwatch.classifiers.training.recipe import Recipe
from claimwatch.classifiers.windows import WINDOW_TOKENS, TokenizerFile, tokenise
from claimwatch.errors import UserError
from claimwatch.progress import Progress

_SAMPLE_ROWS = 300
_WORK_FILES = ("checkpoint.pt", "lessons.pt", *(f"{name}.pt" for name in as_published.FOLDERS))

Network = compact.Compact | Adapted


def build(corpus: Corpus, folder: Path, recipe: Recipe, progress: Progress) -> str:
    """Write the model into `folder` and return its version."""
    manifest = Manifest(kind=recipe.kind, version="", recipe=asdict(recipe))
    manifest.own_rows = sorted({e.digest for e in corpus.train if e.source == OWN})
    _open(folder)
    if recipe.kind == "paper":
        manifest.checkpoints = list(as_published.FOLDERS)
        device = Hardware().torch_device()
        return _seal(folder, manifest, as_published.train(corpus, folder, recipe, device, progress))
    if recipe.teacher:
        _with_every_head(recipe.teacher)
    with catalogue.loading(Path(recipe.encoder)):
        network, tokenizer = _start(recipe, corpus, manifest)
    _train(network, tokenizer, corpus, folder, recipe, progress)
    if _has_random_sample(corpus):
        unseen = tokenise(tokenizer, [e.prepared for e in corpus.validation], WINDOW_TOKENS)
        calibrate(network.head, predict(network, unseen), corpus.validation)
    return _seal(folder, manifest, _save(network, tokenizer, folder), corpus)


def combine(members: Sequence[str], corpus: Corpus, folder: Path) -> str:
    """Write an ensemble, which holds a copy of each member, and return its version."""
    found = {m.version: path for path, m in map(_with_every_head, members)}
    _open(folder)
    for name, path in found.items():
        shutil.copytree(path, folder / name, dirs_exist_ok=True)
    manifest = Manifest(kind="ensemble", version="", members=list(found))
    return _seal(folder, manifest, repr(manifest.members).encode(), corpus)


def _with_every_head(name: str) -> tuple[Path, Manifest]:
    folder, manifest = catalogue.find(name)
    if manifest.kind == "paper":
        raise UserError(f"{name} has no stance or hate of its own, so it cannot be used here.")
    return folder, manifest


def _open(folder: Path) -> None:
    """The manifest is written last, so a folder that has none can be resumed."""
    if (folder / catalogue.MANIFEST_FILE).exists():
        raise UserError(f"{folder} already holds a model. Delete it, or give --out another folder.")
    folder.mkdir(parents=True, exist_ok=True)


def _has_random_sample(corpus: Corpus) -> bool:
    """A team's own rows may be picked by hand, and would then move every share."""
    return any(example.source == RANDOM_POSTS for example in corpus.validation)


def _seal(folder: Path, manifest: Manifest, weights: bytes, corpus: Corpus | None = None) -> str:
    """Choose thresholds, with the weights as saved, if the corpus has a random sample for that."""
    manifest.version = hashlib.sha256(weights).hexdigest()
    if corpus and _has_random_sample(corpus):
        hardware = Hardware()
        saved = model.load(folder, manifest, hardware.torch_device(), hardware.threads)
        p = saved.probabilities([example.prepared for example in corpus.validation])
        manifest.thresholds = thresholds.choose(p, corpus.validation)
    digest = hashlib.sha256(weights + repr(manifest.thresholds).encode()).hexdigest()
    manifest.version = f"{manifest.kind}-{digest[:8]}"
    text = manifest.model_dump_json(indent=2, exclude_defaults=True) + "\n"
    (folder / catalogue.MANIFEST_FILE).write_text(text, "utf-8")
    for name in _WORK_FILES:
        (folder / name).unlink(missing_ok=True)
    return manifest.version


def _train(
    network: Network,
    tokenizer: Tokenizer,
    corpus: Corpus,
    folder: Path,
    recipe: Recipe,
    progress: Progress,
) -> None:
    hardware = Hardware()
    device = hardware.torch_device()
    loss: torch.nn.Module
    if recipe.teacher:
        cache = folder / "lessons.pt"
        taught = lessons.gather(corpus, recipe, device, hardware.threads, cache, progress)
        texts, loss, chances = taught.texts, FromTeacher(taught.logits), None
    elif _is_model(recipe.encoder) and all(example.source == OWN for example in corpus.train):
        taught = lessons.corrections(corpus, recipe, device, hardware.threads)
        texts, loss, chances = taught.texts, FromTeacher(taught.logits), None
    else:
        texts, loss, chances = mix(corpus.train)
    windows = tokenise(tokenizer, texts, WINDOW_TOKENS)
    from_labels = isinstance(loss, FromLabels)
    phrased = network if isinstance(network, compact.Compact) and from_labels else None
    if phrased:
        phrased.phrases.zero_()  # or the encoder would leave known rows to them
    with progress("Training") as on_step:
        fit(network.to(device), windows, loss, recipe, folder / "checkpoint.pt", on_step, chances)
    if phrased:
        with progress("Weighing phrases") as on_step:
            phrases.fit(phrased, windows, loss, on_step)


def _is_model(name: str) -> bool:
    return name in catalogue.NAMES or (Path(name) / catalogue.MANIFEST_FILE).exists()


def _start(recipe: Recipe, corpus: Corpus, new: Manifest) -> tuple[Network, Tokenizer]:
    """The network to train and its tokenizer. `new` is told what the model takes over."""
    torch.manual_seed(recipe.seed)
    name = recipe.encoder
    if _is_model(name):
        folder, old = _with_every_head(name)
        if old.kind != recipe.kind:
            raise UserError(f"{name} is of the kind '{old.kind}', and not '{recipe.kind}'.")
        new.checkpoints, new.thresholds = old.checkpoints, old.thresholds
        new.own_rows = sorted({*new.own_rows, *old.own_rows})
        if old.kind == "compact":
            tokenizer = TokenizerFile(folder / catalogue.TOKENIZER_FILE, old.version).load()
            return compact.load(folder / catalogue.GRAPH_FILE), tokenizer
        [encoder] = old.checkpoints
        return Adapted(encoder).load(folder / catalogue.ADAPTER_FILE), hub.tokenizer(encoder)
    tokenizer = hub.tokenizer(name)
    if recipe.kind == "adapter":
        new.checkpoints = [str(Path(name).resolve()) if Path(name).is_dir() else name]
        return Adapted(name), tokenizer
    sample = random.Random(recipe.seed).choices(corpus.train, k=_SAMPLE_ROWS)
    windows = tokenise(tokenizer, [example.prepared for example in sample], WINDOW_TOKENS)
    return shrink.from_encoder(name, windows, recipe.full_size), tokenizer


def _save(network: Network, tokenizer: Tokenizer, folder: Path) -> bytes:
    if isinstance(network, Adapted):
        network.save(path := folder / catalogue.ADAPTER_FILE)
    else:
        onnx.save(export(network.cpu()), path := folder / catalogue.GRAPH_FILE)
        tokenizer.save(str(folder / catalogue.TOKENIZER_FILE), pretty=False)
    return path.read_bytes()
