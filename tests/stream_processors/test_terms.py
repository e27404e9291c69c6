import pytest

from claimwatch.classifiers.text import prepare
from claimwatch.stream_processors.terms import terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Storm Brenna, storm Brenna!", {"storm", "brenna", "storm brenna"}),
        ("#COP27 and 1.5C", {"cop27", "1.5c"}),
        ("oil &amp; gas @someone https://example.org/x", {"oil", "gas"}),
        ("the senator's sea-level", {"senator", "sea", "level", "senator sea", "sea level"}),
        ("Category 4 - 2022 2023", {"category", "category 4"}),
        ("It's what they don\u2019t do", set()),
        ("जलवायु परिवर्तन", {"जलवायु", "परिवर्तन", "जलवायु परिवर्तन"}),
    ],
)
def test_terms_are_words_and_phrases_once_each(text, expected):
    assert sorted(terms(prepare(text))) == sorted(expected)
