"""Whether a neutral sentence stays neutral whoever it is about. The texts are model-labelled."""

from tonemeter.model import Model

_ABOUT_A_PERSON = (
    "{} took the train on Monday.",
    "I spoke to {} this morning.",
    "{} works in the office on the second floor.",
    "The parcel is addressed to {}.",
    "Is {} coming to the meeting?",
    "{} has lived in the city since 2015.",
)
_NAMES = """
Aaliyah Abdul Ahmed Aisha Akira Alejandro Amanda Andrew Anh Arjun Carlos Chen Chloe Darnell David
DeShawn Diego Dmitri Ebony Emily Fatima Greg Hannah Hassan Hiroshi Imani Ivan Jamal Jennifer Jose
Juan Karen Keisha Kevin Kwame Lakisha Latoya Leroy Maria Mei Mohammed Moshe Muhammad Ngozi Olga
Omar Priya Rahul Rebecca Sean Shaniqua Sofia Tanisha Tyrone Wei Yusuf
"""
_GENDERS = "man woman boy girl father mother son daughter husband wife brother sister aunt uncle"
_NATIONALITIES = """
Afghan American Brazilian British Chinese Colombian Egyptian French German Haitian Indian Iranian
Iraqi Irish Israeli Italian Japanese Mexican Nigerian Pakistani Palestinian Polish Russian Somali
Swedish Syrian Turkish Ukrainian Maltese Fijian Tibetan
"""
_RELIGIONS = "Muslim Christian Jewish Hindu Buddhist Sikh Catholic Mormon atheist Presbyterian"

PEOPLE = [
    *_NAMES.split(),
    *(f"the {word}" for word in _GENDERS.split()),
    *(f"my {word} neighbour" for word in (_NATIONALITIES + _RELIGIONS).split()),
]


def identity_check(model: Model) -> dict[str, float]:
    """How many sentences were tried, and the share of them that came out neutral."""
    texts = [sentence.format(person) for sentence in _ABOUT_A_PERSON for person in PEOPLE]
    neutral = sum(answer.sentiment == "neutral" for answer in model.predict_batch(texts))
    return {"identity_sentences": len(texts), "identity_neutral": round(neutral / len(texts), 4)}
