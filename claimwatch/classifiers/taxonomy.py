"""What the classifiers can say: the CARDS claims (Coan et al. 2021), stances and hate targets."""

from itertools import accumulate

NO_CLAIM = "0_0"

FAMILIES = {
    "1": "Warming is not happening",
    "2": "Humans are not the cause",
    "3": "The impacts are not bad",
    "4": "The solutions will not work",
    "5": "The science and the movement are unreliable",
}

CLAIMS = {
    "1_1": "Ice is not melting",
    "1_2": "Cooling is coming",
    "1_3": "It is cold outside",
    "1_4": "Warming has paused",
    "1_6": "Sea level rise is exaggerated",
    "1_7": "Extreme weather is not linked",
    "2_1": "It is natural cycles",
    "2_3": "CO2 does not drive warming",
    "3_1": "Climate sensitivity is low",
    "3_2": "Species and reefs are fine",
    "3_3": "CO2 is good for us",
    "4_1": "Policies are harmful",
    "4_2": "Policies are ineffective",
    "4_4": "Clean energy will not work",
    "4_5": "People need fossil or nuclear energy",
    "5_1": "The science is unreliable",
    "5_2": "The movement is alarmist or corrupt",
    "5_3": "It is a hoax or conspiracy",
}

STANCES = ("support", "oppose", "neutral", "off_topic")
HATE_TARGETS = ("individual", "organization", "community")

# The model's heads, each with its classes in the order of its outputs.
HEADS: dict[str, tuple[str, ...]] = {
    "contrarian": ("no", "yes"),
    "claim": tuple(CLAIMS),
    "stance": STANCES,
    "hate": ("no", "yes"),
    "hate_target": HATE_TARGETS,
    # Which labelled set a text reads like. Calibration uses it to undo each set's own prior.
    "source": ("other", "cards", "waterloo"),
    # CASE 2024's own definitions, for comparison with its published results. Users never see them.
    "case_hate": ("no_hate", "hate"),
    "case_target": HATE_TARGETS,
    "case_stance": ("support", "oppose", "neutral"),
}

# A model gives one row of numbers for a text. These are each head's columns in it.
OUTPUTS = sum(map(len, HEADS.values()))
COLUMNS = {
    head: slice(end - len(HEADS[head]), end)
    for head, end in zip(HEADS, accumulate(map(len, HEADS.values())), strict=True)
}


def column(head: str, label: str) -> int:
    return COLUMNS[head].start + HEADS[head].index(label)
