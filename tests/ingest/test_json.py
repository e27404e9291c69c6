import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwatch.ingest.files import json_values
from tests.ingest.samples import ISO, jsonl

LAYOUTS = {
    "lines": lambda items: "".join(f"{item}\n" for item in items),
    "array": lambda items: f"[{','.join(items)}]",
    "array of lines": lambda items: "[\n" + ",\n".join(items) + "\n]\n",
}


def post(text, **fields):
    return {"date": ISO, "text": text, "user": {"username": "ada"}, **fields}


@given(
    st.sampled_from(sorted(LAYOUTS)), st.lists(st.booleans(), min_size=1, max_size=6), st.booleans()
)
def test_a_broken_record_costs_only_itself(read, layout, broken, indented):
    items = [json.dumps(post(str(n)), indent=2 if indented else None) for n in range(len(broken))]
    items = [
        item.replace('"text":', '"text"') if bad else item
        for item, bad in zip(items, broken, strict=True)
    ]
    result = read(LAYOUTS[layout](items), "posts.json")
    assert result.texts == [str(n) for n, bad in enumerate(broken) if not bad]
    assert len(result.rejects) == sum(broken)


def test_a_line_cut_at_any_point_leaves_its_neighbours(read):
    line = json.dumps(post("cut", tags=[{"a": 1}]))
    cuts = [line[:length] for length in range(1, len(line))]
    result = read("".join(f"{cut}\n{jsonl(post('whole'))}" for cut in cuts), "unnamed")
    assert result.texts == ["whole"] * len(cuts)
    assert result.rejected_lines == list(range(1, 2 * len(cuts), 2))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_records_of_any_size_cross_the_buffers_edges(read, layout):
    sizes = [300_000, *range(0, 9000, 97), 70_000, 1]
    items = [
        json.dumps(post(str(n), pad="é" * size), ensure_ascii=False) for n, size in enumerate(sizes)
    ]
    result = read(LAYOUTS[layout](items), "posts.json")
    assert (result.texts, result.rejects) == ([str(n) for n in range(len(sizes))], [])


@pytest.mark.parametrize("depth", [json_values.MAX_DEPTH, 200_000])
def test_a_record_nested_too_deep_is_refused(read, depth):
    deep = '{"a":' + "[" * depth + "]" * depth + "}\n"
    result = read(deep + jsonl(post("after")), "posts.jsonl")
    assert result.texts == ["after"]
    assert [reject.reason for reject in result.rejects] == [
        "the record is nested more than 200 levels deep"
    ]


def test_a_record_too_long_is_refused(read, monkeypatch):
    monkeypatch.setattr(json_values, "MAX_RECORD_LENGTH", 200_000)
    result = read(jsonl(post("a", pad="x" * 900_000), post("x" * 100_001), post("after")))
    assert (result.texts, result.rejected_lines) == (["after"], [1, 2])
    assert all("longer than" in bad.reason and len(bad.raw) <= 10_000 for bad in result.rejects)


def test_an_array_that_is_never_closed_is_a_fault(read):
    result = read(json.dumps([post("a"), post("b")])[:-1], "posts.json")
    assert result.texts == ["a", "b"]
    assert "never closed" in result.faults[0]


@pytest.mark.parametrize(
    "wrapped",
    [
        {"message": "ok", "timestamp": ISO, "data": [post("a"), post("b")]},
        {"tweets": [post("a"), post("b")]},
        [[post("a")], [post("b")]],
    ],
)
def test_posts_are_found_inside_pages(read, wrapped):
    assert read(json.dumps(wrapped), "posts.json").texts == ["a", "b"]
