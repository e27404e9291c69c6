"""Everything between a raw text and the model. Ahead of a GPU, it is shared among processes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from claimwatch.classifiers import language
from claimwatch.classifiers.text import has_words, prepare
from claimwatch.classifiers.windows import TokenizerFile, Windows, joined, tokenise

_TEXTS_A_TASK = 128
_TASKS_A_READING = 32  # enough texts to fill the GPU's batches
_IDLE_SECONDS = 600


@dataclass(frozen=True)
class Reading:
    prepared: list[str]
    languages: list[str | None]
    readable: list[int]  # the texts, by number, that have words and may be English
    windows: Windows | None  # of those texts, if there was a tokenizer


def read(tokenizer: TokenizerFile | None, texts: Sequence[str]) -> Reading:
    prepared = [prepare(text) for text in texts]
    languages: list[str | None] = [None] * len(texts)
    readable = []
    for number, text in enumerate(prepared):
        if has_words(text):
            languages[number] = language.identify(text)
            if languages[number] in (language.ENGLISH, None):
                readable.append(number)
    windows = tokenise(tokenizer.load(), [prepared[n] for n in readable]) if tokenizer else None
    return Reading(prepared, languages, readable, windows)


def read_ahead(
    tokenizer: TokenizerFile | None, texts: Sequence[str], processes: int
) -> Iterator[Reading]:
    """The texts in parts, in order. Later parts are read while the caller works on this one."""
    if processes == 1 or len(texts) <= 2 * _TEXTS_A_TASK:
        return iter([read(tokenizer, texts)])
    # Unlike multiprocessing, loky does not run the caller's script again in each process.
    from loky import get_reusable_executor

    one_core = {"TOKENIZERS_PARALLELISM": "false", "OPENBLAS_NUM_THREADS": "1"}
    pool = get_reusable_executor(processes, timeout=_IDLE_SECONDS, env=one_core)
    tasks = (texts[start : start + _TEXTS_A_TASK] for start in range(0, len(texts), _TEXTS_A_TASK))
    return _gathered(pool.map(partial(read, tokenizer), tasks))


def _gathered(done: Iterator[Reading]) -> Iterator[Reading]:
    while parts := list(islice(done, _TASKS_A_READING)):
        windows = [part.windows for part in parts if part.windows is not None]
        yield Reading(
            [text for part in parts for text in part.prepared],
            [code for part in parts for code in part.languages],
            [n * _TEXTS_A_TASK + row for n, part in enumerate(parts) for row in part.readable],
            joined(windows) if windows else None,
        )
