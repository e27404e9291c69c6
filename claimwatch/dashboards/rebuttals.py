"""What each claim says, and where it is answered."""

from dataclasses import dataclass

from claimwatch.classifiers.taxonomy import CLAIMS

_SITES = {
    "Skeptical Science": "https://skepticalscience.com/",
    "NASA": "https://science.nasa.gov/",
    "Hannah Ritchie": "https://www.sustainabilitybynumbers.com/p/",
    "Sabin Center": "https://scholarship.law.columbia.edu/sabin_climate_change/",
}
_NOTES = {
    "1_1": (
        "Glaciers, sea ice, ice sheets or snow cover are said to be stable or growing, often "
        "from one region or one winter.",
        "Skeptical Science",
        "antarctica-gaining-ice.htm",
    ),
    "1_2": (
        "The planet is said to be entering a cold spell or an ice age, often because of a quiet "
        "sun.",
        "NASA",
        "earth/climate-change/there-is-no-impending-mini-ice-age/",
    ),
    "1_3": (
        "Snow or a cold day in one place is offered as proof that the world is not warming.",
        "NASA",
        "climate-change/faq/whats-the-difference-between-weather-and-climate/",
    ),
    "1_4": (
        "Temperatures are said to have stopped rising, usually by counting from an unusually hot "
        "year.",
        "Skeptical Science",
        "global-warming-stopped-in-1998.htm",
    ),
    "1_6": (
        "The seas are said to be rising slowly or not at all, often with old photographs or a "
        "single tide gauge.",
        "Skeptical Science",
        "sea-level-rise.htm",
    ),
    "1_7": (
        "Storms, floods, fires and heat are said to be no worse than in the past, or to have "
        "nothing to do with warming.",
        "Skeptical Science",
        "extreme-weather-global-warming.htm",
    ),
    "2_1": (
        "Warming is put down to the sun, the oceans or volcanoes, or waved away because the "
        "climate has changed before.",
        "Skeptical Science",
        "climate-change-little-ice-age-medieval-warm-period.htm",
    ),
    "2_3": (
        "Carbon dioxide is said to be too scarce to matter, or to follow temperature and never "
        "lead it.",
        "Skeptical Science",
        "empirical-evidence-for-co2-enhanced-greenhouse-effect-advanced.htm",
    ),
    "3_1": (
        "More carbon dioxide is granted to warm the planet, but by too little to worry about.",
        "Skeptical Science",
        "climate-sensitivity.htm",
    ),
    "3_2": (
        "Polar bears, reefs, forests or other life are said to be thriving, or able to adapt to "
        "any change.",
        "Skeptical Science",
        "Can-animals-and-plants-adapt-to-global-warming.htm",
    ),
    "3_3": (
        "Carbon dioxide is praised as food for plants, with the heat and drought that it brings "
        "left out.",
        "Skeptical Science",
        "co2-plant-food.htm",
    ),
    "4_1": (
        "Climate policy is said to destroy jobs, raise prices or take away freedom. Fair "
        "criticism of one measure can get this label too.",
        "Skeptical Science",
        "co2-limits-economy.htm",
    ),
    "4_2": (
        "Cutting emissions is called pointless, because the effect is too small or because other "
        "countries will go on emitting.",
        "Hannah Ritchie",
        "small-emitters",
    ),
    "4_4": (
        "Wind, solar, batteries or electric cars are called unreliable, too dear or dirtier than "
        "what they replace.",
        "Sabin Center",
        "217/",
    ),
    "4_5": (
        "Prosperity is said to depend on coal, oil and gas, or nuclear power to be the only "
        "alternative.",
        "Skeptical Science",
        "co2-limits-poor-poverty.htm",
    ),
    "5_1": (
        "Models, measurements or the agreement among scientists are called wrong or too "
        "uncertain to act on.",
        "Skeptical Science",
        "climate-models.htm",
    ),
    "5_2": (
        "Campaigners, politicians, scientists or the press are called alarmists whose warnings "
        "never come true, hypocrites, a cult, or in it for the money.",
        "Skeptical Science",
        "climate-scientists-in-it-for-the-money.htm",
    ),
    "5_3": (
        "Climate change is said to have been made up on purpose, to tax, enrich or control.",
        "NASA",
        "climate-change/scientific-consensus/",
    ),
}


@dataclass(frozen=True)
class Claim:
    name: str
    description: str
    rebuttal_by: str
    rebuttal: str  # a URL


def described_claims() -> dict[str, Claim]:
    return {
        code: Claim(CLAIMS[code], description, site, _SITES[site] + path)
        for code, (description, site, path) in _NOTES.items()
    }
