"""Tell the posts that the English-only model cannot read. In doubt, a post is not one of them."""

import re
from functools import cache
from typing import Any

ENGLISH = "en"

# Two of these settle it, which spares most posts the identifier and mixed ones a wrong verdict.
_ONLY_ENGLISH = re.compile(
    r"\b(?:the|and|that|this|with|you|your|are|not|have|what|they|from|about|it|to|for|of|be|"
    r"will|but|how|why|when|there|would|because)\b"
)
_READ_AS_ENGLISH = {ENGLISH, "pcm"}  # the identifier often takes terse English for Nigerian Pidgin
_SURE = 0.5
_NOT_ENGLISH = 0.01


def identify(prepared: str) -> str | None:
    """An ISO 639 code, or None where the text is too short or too mixed to say."""
    lowered = prepared.lower()  # capitals mislead the identifier
    if len(set(_ONLY_ENGLISH.findall(lowered))) >= 2:
        return ENGLISH
    ranked: list[tuple[str, float]] = _identifier().rank(lowered)
    language, chance = ranked[0]
    if language in _READ_AS_ENGLISH:
        return ENGLISH
    english = sum(chance for language, chance in ranked if language in _READ_AS_ENGLISH)
    return language if chance >= _SURE and english < _NOT_ENGLISH else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
