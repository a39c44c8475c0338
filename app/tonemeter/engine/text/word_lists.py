"""The few spellings that the engine knows by heart. They are part of the bundle format."""

_REGULAR = "do does did is are was were has have had would should could must need might"
_STEMS = {verb: verb for verb in _REGULAR.split()}
_STEMS |= {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}

# Each reads as its verb followed by "not".
CONTRACTIONS = {stem + ending: verb for stem, verb in _STEMS.items() for ending in ("n't", "nt")}
CONTRACTIONS["cannot"] = "can"

_MOUTHS = {")": ")", "]": ")", "(": "(", "[": "(", "d": "d", "p": "p", "/": "/", "\\": "/"}
_MOUTHS |= {"|": "|", "*": "*", "o": "o", "s": "s"}

# Each, in lower case, with the plain emoticon that it stands for.
EMOTICONS = {
    eyes + nose + mouth: ":" + plain
    for eyes in ":="
    for nose in ("", "-", "^", "o")
    for mouth, plain in _MOUTHS.items()
    if nose != "o" or mouth in "()"
}
EMOTICONS |= {
    **dict.fromkeys([";)", ";-)", ";]", ";d", ";-d", ";p", ";-p"], ";)"),
    **dict.fromkeys([":'(", ":'-(", ";(", ";-(", "='(", ";_;"], ":'("),
    **dict.fromkeys([":')", ":'-)", "(:", "(-:", "^_^", "^^", "^.^", "^-^"], ":)"),
    **dict.fromkeys(["):", ")-:", ">:(", ">:-(", ">_<", ">.<"], ":("),
    **dict.fromkeys(["-_-", "-__-", "-.-"], "-_-"),
    "<3": "<3",
    "</3": "</3",
}

NEGATORS = "not no never nothing nobody none neither nor without hardly barely scarcely".split()
# These negate too, but cancel a negator: "stopped working", and "never fails to please".
SHIFTERS = "stop stops stopped quit quits ceased fail fails failed lack lacks lacked unable".split()
LIMITERS = ["only"]  # "not only good" is good
CONCESSIONS = ["although", "despite"]  # the clause that they open counts for less
CONTRASTS = ["but", "however"]  # the sentence before them counts for less

CUES = NEGATORS, SHIFTERS, LIMITERS, CONCESSIONS, CONTRASTS
LINKS = ["ww", "http", "https"]  # www reads as ww, as any stretched word does

# A token knows its place here, so that one look tells whether it is any of these.
LISTED = [*(word for words in CUES for word in words), *CONTRACTIONS, *LINKS]
