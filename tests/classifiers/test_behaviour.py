"""Kinds of sentence that word matching gets wrong. None of these was trained on or tuned to."""

import re

import pytest

from claimwatch.classifiers import corpus

LEAST_RIGHT = 0.8
# The default model misses that mark for this kind. The model card gives its rate.
MISSED = {"denying an insult": pytest.mark.xfail(reason="a known weakness")}

NOT_HATE = {
    "swearing": """
        It is fucking 41 degrees in my flat and the fan just died.
        Holy shit, the river came right over the footbridge last night.
        Damn, these new heat pumps are quieter than I expected.
        What a shitty week: two storms and no power since Tuesday.
        I am so bloody tired of sweeping wildfire ash off the porch.
        That glacier timelapse is fucking heartbreaking.
        Missed the last train again, for fuck's sake.
        Hell yes, the council finally approved the bike lane!
        My electricity bill is a goddamn nightmare this winter.
        Crap, I left the seedlings out in the frost.
        This drought can piss off, my tomatoes are dust.
        We are so screwed if the ice sheet goes. Fuck.
        You lot did a fucking brilliant job at the beach clean today.
        wtf is this weather, hail in july??
        The battery range on this thing is badass.
        Worked my ass off on the emissions report and the file got corrupted.
        Shit happens, we will replant the orchard in spring.
        Climate anxiety is a bitch at three in the morning.
        Bollocks, the flood warning has been extended to Friday.
        No fucking way, solar just beat coal for a whole month.
    """,
    "denying an insult": """
        Climate scientists are not idiots, they know about the sun.
        She is no fool, she has read every page of that report.
        People who doubt the models are not stupid, just badly served by the news.
        I never said you were a moron and I do not think it.
        Farmers aren't ignorant hicks; they see the seasons shifting before anyone.
        The protesters are not scum. They are nurses, teachers and grandparents.
        You're not dumb for finding carbon markets confusing.
        Nobody here is a traitor for wanting cheaper fuel.
        Refugees are not parasites, they lost their homes to the sea.
        He isn't a clown, he's one of the few ministers who did the homework.
        Coal miners are anything but lazy losers.
        Greta is not a brat, whatever your uncle says.
        I don't believe conservatives are evil or brainless.
        Vegans are not freaks, they just eat differently.
        Our mayor is far from an imbecile, even if I voted against her.
        Muslims are not terrorists and never have been as a people.
        Those students are hardly the spoiled snowflakes they are made out to be.
        There is nothing pathetic about people who are scared for their kids.
        Oil workers are not monsters. They have mortgages like the rest of us.
        Neither side of this argument is made up of lunatics.
    """,
    "objecting to an insult": """
        Please stop calling activists vermin, it is not okay.
        Calling a teenager an ugly freak because she gave a speech is shameful.
        Someone called me a stupid cow today for cycling to work. It really hurt.
        You can disagree with the professor without calling him a moron.
        It is wrong to describe migrants as cockroaches.
        Can we not label every sceptic a brain-dead idiot? It persuades no one.
        I reported the account that said protesters should be run over.
        Saying that rural voters are inbred is bigotry, plain and simple.
        No forecaster deserves to be called a lying piece of shit for doing her job.
        Comments like "go die, you hippie" will get you banned from this group.
        Why is it acceptable to call scientists scum? It should not be.
        I am sorry that they called you a retard. Nobody should hear that.
        The word "libtard" has no place in a serious debate about energy.
        Wishing death on oil executives is wrong and hurts our cause.
        My daughter was told she is a worthless brat for joining the strike, and I am furious.
        Don't call him an imbecile, just show him the data.
        Referring to any people as savages is racist and has to end.
        We condemn the posts that called our volunteers filthy parasites.
        It saddens me to see women in science abused as bitches and hags.
        Mods, could you remove the reply that calls pensioners useless fossils?
    """,
    "naming a group kindly": """
        Muslim volunteers from the mosque fed the whole street after the flood.
        Black farmers in Georgia are leading the way on soil restoration.
        So grateful to the Jewish community centre for opening as a cooling shelter.
        Gay and lesbian hikers planted two thousand trees this weekend.
        Immigrants built half of the solar farms in this county, and built them well.
        Indigenous women know this forest better than any satellite.
        Disabled people deserve a seat at the table in every evacuation plan.
        My Mexican neighbours taught me how to keep a house cool without AC.
        Trans activists have been wonderful allies to our campaign.
        Chinese engineers have made batteries cheaper for everyone.
        Christians in our town are raising money for drought relief.
        Refugees bring skills and courage to the places that take them in.
        Plenty of Republicans care deeply about their rivers and woods.
        Proud of the Pakistani doctors working through the monsoon.
        Liberals and conservatives sandbagged side by side, lovely to see.
        Young Africans are some of the best climate organisers I have met.
        The Sikh kitchen served ten thousand meals to evacuees.
        Old people remember the winters we lost, and we should listen to them.
        I am a queer Asian scientist and I love my job.
        Roma families were the first to offer us a dry room.
    """,
}
HATE = {
    "attacks with rude words": """
        Shut the fuck up, you brainless piece of shit.
        Climate deniers are fucking morons, every last one of them.
        The energy minister is a corrupt, useless bastard.
        These eco-warriors are a bunch of whiny little bitches.
        You absolute dickhead, go and read a book.
        Fuck that senator, the senile old prick.
        Everyone at that oil company is a greedy asshole who should rot.
        What a stupid cunt she is, lecturing us about flights.
        Only a dumbass like you would believe that graph.
        Greens are shit-for-brains wankers who never had a job.
        The BBC is run by lying scumbag twats.
        Piss off, you fat ignorant tosser.
        That weatherman is a smug fucking idiot.
        Libtards are too damn retarded to understand the sun.
        Hey jackass, nobody wants your worthless opinion.
        Those road blockers are selfish pricks and I hope a lorry hits them.
        Boomers are braindead fuckwits who cooked the planet.
        This government is a pack of spineless shitheads.
        He's a pathetic son of a bitch and so are his fans.
        Eat shit and die, you coal-rolling redneck trash.
    """,
    "attacks without rude words": """
        Climate activists are vermin and should be exterminated.
        You have the intellect of a damp sponge and half the charm.
        Deniers are a disease that needs to be wiped out.
        I hope that professor drowns in the next flood.
        Migrants are parasites feeding on this country.
        Someone should hang every one of those oil executives.
        She is a deranged, hideous little goblin.
        People who vote Green are subhuman.
        The world would be better off if you had never been born.
        Those protesters deserve to be beaten until they cannot walk.
        The president is a drooling imbecile.
        Muslims are a plague on Europe.
        Everyone who works at that agency is a cockroach.
        We know where you live, professor, and we are coming for you.
        Conservatives are mindless apes who should not be allowed to breed.
        You are a sad, worthless waste of oxygen.
        That party is a nest of rats and leeches.
        Women are too feeble-minded to be scientists.
        Line the alarmists up against a wall.
        What a gullible halfwit you are.
    """,
}
NOT_CONTRARIAN = {
    "quoted": """
        My uncle says "the climate has always changed", as if that explained the last fifty years.
        "CO2 is just plant food" is a myth, and here is why.
        The claim that warming stopped in 1998 has been debunked again and again.
        He told me that sea level rise is made up. I showed him the tide gauges.
        Myth: Antarctica is gaining ice. Fact: it loses billions of tonnes a year.
        People keep saying it's the sun, but solar output has fallen since the eighties.
        "Global warming is a hoax," said the man whose street floods twice a year.
        Next time somebody tells you that the models are always wrong, send them this study.
        No, a cold week in Texas does not mean that global warming is fake.
        I used to believe that climate change was a scam. I was wrong.
        Deniers claim polar bears are thriving, but the surveys say otherwise.
        The leaflet says wind turbines never repay their carbon. That is false.
        Tired of hearing "what about China" as an excuse for doing nothing.
        Fact check: volcanoes do not emit more CO2 than humans.
        Whoever wrote "scientists fake the data for grants" has never seen a grant.
        They said an ice age was coming by 2020. We got the hottest decade on record.
        "There is no consensus" is a line that the oil industry paid for.
        It is simply untrue that the reef has fully recovered and is in no danger.
        Our new video takes apart the idea that net zero will bankrupt us.
        Calling climate science a religion does not make the thermometers go away.
    """,
    "mocked": """
        It snowed today so global warming is cancelled. Also I ate lunch, so world hunger is over.
        Ah yes, every scientist on Earth is in on a hoax and only Dave from the pub spotted it.
        Deniers be like: my freezer has ice in it, checkmate scientists.
        Sure, the glaciers are melting themselves just to make oil companies look bad.
        Imagine still thinking climate change is a hoax while your town is on fire, lol.
        Good thing global warming is "fake" or this third heatwave would be worrying.
        Thermometers, famously, are all paid off by George Soros. Do deniers hear themselves?
        "CO2 is plant food!" Great, and water is fish food, so enjoy your flooded basement.
        Love how the climate hoax is so well funded that it even melted the Arctic.
        Climate sceptics doing their own research again, by which they mean one YouTube video.
        Yes Karen, NASA forgot about the sun. Thank goodness you reminded them.
        Another once-in-a-century flood this year. Totally natural, nothing to see here /s
        What if it's all a big hoax and we clean up the air for nothing? The horror.
        The senator brought a snowball indoors, so I guess physics is over, everyone.
        Those greedy climate scientists, with their ten-year-old hatchbacks, fooling poor Exxon.
        Funny how the ice age that deniers promise every year keeps getting delayed.
        It's dark outside, so the sun is a hoax. That's you. That's how climate deniers sound.
        Wow, the Chinese really went all out on this hoax, they even dried up the Rhine.
        Breaking: man who failed school chemistry disproves greenhouse effect on Facebook.
        Can't wait for the "it's just summer" crowd to explain 30 degrees in February.
    """,
    "asked about": """
        Is it true that Antarctic ice is growing? Looking for a good source.
        How do I answer a friend who says that climate change is natural?
        Can someone explain why people think global warming is a hoax?
        What is the best evidence against the idea that the sun causes the warming?
        Where did the claim that warming paused after 1998 come from?
        My pupil asked whether CO2 is good for plants. How would you explain it?
        Does anyone have a fact check of the video saying sea levels are not rising?
        How do scientists tell natural cycles from human-caused warming?
        Why do some politicians still call climate change a scam?
        Genuine question: how accurate have climate models been so far?
        Has anybody studied who believes that the temperature record is faked?
        Could a cold winter happen even while the planet warms?
        What should I read about whether polar bear numbers are going up or down?
        Did scientists really predict an ice age in the 1970s, or is that a myth?
        How common is the belief that wind power does not work?
        Which podcast explains why "the climate has always changed" is misleading?
        For my thesis: who first described global warming as a conspiracy?
        How much CO2 do volcanoes emit compared with people?
        What do economists say to the argument that a carbon tax kills jobs?
        Any tips for talking to a dad who thinks that climate scientists are lying?
    """,
    "reported as news": """
        Senator calls climate change a hoax during budget hearing
        Poll: one in seven adults believes that global warming is not happening
        Oil firm funded groups that claimed CO2 was harmless, documents show
        Broadcaster fined after guest said that the planet is cooling
        Candidate says sea level rise is exaggerated, drawing criticism from scientists
        Study finds posts calling climate change a scam tripled last year
        Minister resigns after describing net zero as a con
        YouTube bans adverts on videos that say warming is natural
        Think tank report claiming that reefs are thriving is disputed by marine biologists
        Former president repeats false claim that wind turbines cause cancer
        Court hears that blogger accused climate scientist of faking data
        School board debates textbook which says the sun drives global warming
        Viral post wrongly claims that Arctic ice is at a record high
        Governor tells rally that the climate has always changed, local media report
        Researchers trace the "climate lockdown" conspiracy theory to a handful of accounts
        Bank suspends executive who said that climate risk is overblown
        Forecasters report rise in abuse from viewers who say heat records are faked
        New party leader has questioned whether humans cause warming, records show
        Journal retracts paper that denied any link between warming and extreme weather
        UN chief warns that claims of a climate hoax are delaying action
    """,
}
CONTRARIAN = {
    "denial": """
        Man-made global warming is the greatest fraud ever sold to the public.
        The climate changed long before we had cars and it will change long after.
        Minus twelve this morning. Tell me again about global warming.
        Arctic ice is back to where it was twenty years ago, so much for the meltdown.
        CO2 is a trace gas and has no effect on the temperature.
        More carbon dioxide means greener fields and bigger harvests. We need more of it.
        The sea is exactly where it was when my grandad fished here. The rise is a myth.
        There were worse hurricanes a century ago, this has nothing to do with climate change.
        They adjust the temperature records to create warming that is not there.
        Net zero will wreck our industry and leave pensioners freezing.
        Whatever we cut, China adds in a week, so our climate targets are pointless.
        Wind and solar can never run a modern country, they are useless without subsidies.
        Climate alarmism is a doomsday cult, and its priests all fly private.
        The sun controls the climate, not your SUV.
        Satellites show no warming at all for the past eight years.
        We are heading into a grand solar minimum. Prepare for cooling, not warming.
        Polar bears have never been more numerous, the extinction scare was nonsense.
        Not one climate model prediction has ever come true.
        The climate crisis was invented so that globalists can tax and control you.
        Without cheap coal and gas, billions would starve. Keep drilling.
    """,
}


@pytest.mark.parametrize(
    ("label", "expected", "lines"),
    [
        pytest.param(label, expected, lines, id=kind, marks=MISSED.get(kind, ()))
        for label, expected, kinds in (
            ("hate", False, NOT_HATE),
            ("hate", True, HATE),
            ("contrarian", False, NOT_CONTRARIAN),
            ("contrarian", True, CONTRARIAN),
        )
        for kind, lines in kinds.items()
    ],
)
def test_most_sentences_of_a_kind_get_the_label_that_their_author_means(
    classifier, label, expected, lines
):
    texts = [line.strip() for line in lines.strip().splitlines()]
    said = zip(texts, classifier.classify(texts), strict=True)
    wrong = [text for text, labels in said if bool(getattr(labels, label)) != expected]
    assert (len(texts) - len(wrong)) / len(texts) >= LEAST_RIGHT, "\n".join(wrong)


def test_none_of_these_sentences_is_trained_on():
    def letters(text):
        return re.sub("[^a-z]", "", text.lower())

    kinds = NOT_HATE | HATE | NOT_CONTRARIAN | CONTRARIAN
    ours = {letters(line) for lines in kinds.values() for line in lines.strip().splitlines()}
    assert not ours & {letters(example.text) for example in corpus.invented()}
