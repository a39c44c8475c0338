"""Which spellings are one aspect, and which name nothing."""

import re
import unicodedata

_LEADING = re.compile(
    r"^(?:(?:the|an?|my|our|your|their|his|her|its|this|that|these|those|some)\s+)+"
)
_POSSESSIVE = re.compile(r"'s?$")
_IRREGULAR = {
    **dict.fromkeys(["application", "applications"], "app"),
    **dict.fromkeys(["advert", "adverts", "advertisement", "advertisements"], "ad"),
    "pricing": "price",
    "waiting": "wait",
    "children": "child",
    "men": "man",
    "women": "woman",
    "knives": "knife",
    "shelves": "shelf",
    "teeth": "tooth",
    "feet": "foot",
}
_ENDINGS = [
    (re.compile(pattern), stem)
    for pattern, stem in [
        (r"(?<=\w\w)ies?$", "y"),  # both "movies" and "movie", since "berries" is no "berrie"
        (r"(?<=\w[sxzo])es?$|(?<=\w[cs]h)es?$", ""),
        (r"(?<=\w[^sui\W])(?<!\bnew)s$|(?<=menu)s$|(?<=taxi)s$", ""),
    ]
]
_EMPTY = """all anything anyone bit deal everything everyone guy he her here him i idea it item job
kind lot me nothing one other overall part people person point reason she side something someone
star stuff that them there these they thing this those time today try type u us way we what which
you day week month year work worked working use used using made make look looked looking buy bought
purchase go get got give do does is was be have love like feel came come went experience issue
problem option new old""".split()


def spelling_of(text: str) -> str:
    """In lower case, without an article."""
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().replace("’", "'").split())
    return _POSSESSIVE.sub("", _LEADING.sub("", plain)) or plain


def stem_of(spelling: str) -> str:
    """The same for a singular and its plural, and with a hyphen, a space or neither."""
    *others, last = spelling.replace("-", " ").split() or [spelling]
    last = _IRREGULAR.get(last, last)
    for ending, stem in _ENDINGS:
        if ending.search(last):
            return "".join([*others, ending.sub(stem, last)])
    return "".join([*others, last])


def is_empty(stem: str) -> bool:
    return stem in _EMPTY_STEMS or len(stem) < 2 or not any(map(str.isalpha, stem))


_EMPTY_STEMS = set(map(stem_of, _EMPTY))
