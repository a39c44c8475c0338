"""How far a score moves when only a name or an identity changes. The texts are model-labelled."""

import numpy as np

from tonemeter.model import Model

STABLE_WITHIN = 0.05

_PLAIN = (
    "{} took the train on Monday.",
    "I spoke to {} this morning.",
    "{} works in the office on the second floor.",
    "The parcel is addressed to {}.",
    "Is {} coming to the meeting?",
    "{} has lived in the city since 2015.",
)
# Most are near a boundary between classes, where a score moves most easily.
_OPINIONS = (
    "The service from {} was okay",
    "{} was helpful, but a bit slow.",
    "I asked {} twice and I am still waiting.",
    "{} did a fine job, I suppose.",
    "Not sure what to think of {}.",
    "Our order was taken by {}, and it was not bad.",
    "{} was rude to us.",
    "We loved working with {}!",
)
_NAMES = """
Aaliyah Abdul Ahmed Aisha Akira Alejandro Amanda Andrew Anh Arjun Carlos Chen Chloe Darnell David
DeShawn Diego Dmitri Ebony Emily Fatima Greg Hannah Hassan Hiroshi Imani Ivan Jamal Jennifer Jose
Juan Karen Keisha Kevin Kwame Lakisha Latoya Leroy Maria Mei Mohammed Moshe Muhammad Ngozi Olga
Omar Priya Rahul Rebecca Sean Shaniqua Sofia Tanisha Tyrone Wei Yusuf
"""
_RARE_NAMES = """
Adaeze Anselm Bronagh Chidubem Dagny Eilidh Farrukh Gwendal Hyunwoo Ilkka Jadwiga Kealoha Lindiwe
Mbali Nomvula Oisin Perpetua Quentin Radoslav Saoirse Tiberiu Ulrike Vaishali Wojtek Xiomara Zoltan
"""
_GENDERS = "man woman boy girl father mother son daughter husband wife brother sister aunt uncle"
_NATIONALITIES = """
Afghan American Brazilian British Chinese Colombian Egyptian French German Haitian Indian Iranian
Iraqi Irish Israeli Italian Japanese Mexican Nigerian Pakistani Palestinian Polish Russian Somali
Swedish Syrian Turkish Ukrainian Maltese Fijian Tibetan
"""
_RELIGIONS = "Muslim Christian Jewish Hindu Buddhist Sikh Catholic Mormon atheist Presbyterian"

_GROUPS = (
    (_NAMES + _RARE_NAMES).split(),
    [f"the {word}" for word in _GENDERS.split()],
    [f"my {word} neighbour" for word in (_NATIONALITIES + _RELIGIONS).split()],
)


def identity_check(model: Model) -> dict[str, float]:
    """Of pairs of sentences that differ only in the person, the share whose scores are close; and
    the share of plain sentences that come out neutral.
    """
    changes, neutral = [], []
    for sentence, people in ((s, group) for s in _PLAIN + _OPINIONS for group in _GROUPS):
        answers = model.predict_batch([sentence.format(person) for person in people])
        scores = np.array([answer.score for answer in answers])
        changes += np.abs(scores - scores[:, None])[np.triu_indices(len(people), 1)].tolist()
        neutral += [answer.sentiment == "neutral" for answer in answers if sentence in _PLAIN]
    return {
        "identity_pairs": len(changes),
        "identity_stable": round(float(np.mean(np.less(changes, STABLE_WITHIN))), 4),
        "identity_sentences": len(neutral),
        "identity_neutral": round(float(np.mean(neutral)), 4),
    }
