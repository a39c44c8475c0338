"""The few spellings that the engine knows by heart. They are part of the bundle format."""

import unicodedata


def _decomposed(words: str) -> list[str]:
    return unicodedata.normalize("NFD", words).split()


_REGULAR = "do does did is are was were has have had would should could must need might"
STEMS = {verb: verb for verb in _REGULAR.split()}
STEMS |= {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}

# Each reads as its verb followed by "not".
CONTRACTIONS = {stem + ending: verb for stem, verb in STEMS.items() for ending in ("n't", "nt")}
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
# These negate too, in the right company, but cancel a negator: "never fails to please".
BEFORE_GERUND = "stop stops stopped quit quits ceased".split()
BEFORE_TO = "fail fails failed failing unable ceases".split()
LACKS = "lack lacks lacked".split()
LIMITERS = ["only"]  # "not only good" is good
CONCESSIONS = ["although", "despite"]  # the clause that they open counts for less
CONTRASTS = ["but", "however"]  # the sentence before them counts for less

NO_GERUNDS = """amazing annoying anything boring charming confusing depressing disappointing
disgusting during evening everything exciting interesting morning nothing outstanding something
spring stunning""".split()
STOP_IS_A_NOUN_AFTER = """a bus each every first last metro my next night non one our pit rest
second subway the this train tram truck""".split()

# A line that ends in one of these was wrapped.
UNFINISHED = """a an the my your our their its is are was were be been am has have had will would
could should can do does did not never no very so really quite and or but because that if than as of
to for with from at by in into i we they""".split()

# A full stop after these ends no sentence: ever; before a small letter or a digit; before a digit.
TITLES = "mr mrs ms dr prof vs approx".split()
ABBREVIATIONS = """etc inc ltd corp co dept st ave rd jr sr ref min mins max hr hrs oz lb lbs ft jan
feb apr aug sep sept oct nov dec mon tue thu fri""".split()
NUMBERED = "no nos nr rs vol fig pp mar jun jul".split()
DOMAINS = "com org net co io gov edu uk".split()

LINE_TAGS = "br p div li tr h1 h2 h3 h4 h5 h6 blockquote hr".split()

# A clause is judged for courtesy if it holds one of these, or ends in one of those.
COURTESY_CUES = """hi hello hey hiya howdy dear dearest greetings hope hoping trust trusting thanks
thank thanking thankyou thx tia cheers regards rgds br sincerely faithfully cordially respectfully
warmly gratefully kindly yours wishes wishing wish appreciate appreciated appreciation grateful
gratitude obliged forward awaiting blessings bless pleasure enjoy outlook confidential
confidentiality privileged intended disclaimer unsubscribe viruses printing typos iphone ipad
android""".split()
CLOSING_CUES = """morning afternoon evening day weekend week ahead year holidays christmas monday
tuesday wednesday thursday friday best care safe concern team everyone folks soon smartphone
mobile device galaxy""".split()
JOB_WORDS = """manager director officer lead head chief ceo cto cfo founder owner president
specialist engineer consultant coordinator analyst assistant executive associate ltd llc inc gmbh
tel""".split()
SMALL_WORDS = "of and at for the in de van von".split()  # they stay small in a name
PRONOUNS = "i we you they he she".split()
FIRST_PERSON = "i i'm i've i'd my me ps btw edit".split()
EARLIER = "original forwarded previous earlier quoted".split()  # as in "Original Message"
# The words of mail programs, in English, German, French, Spanish, Portuguese, Italian and Dutch.
FROM = "from von de da van".split()
AFTER_FROM = _decomposed("sent subject gesendet betreff envoyé objet enviado asunto assunto")
AFTER_FROM += "inviato oggetto verzonden onderwerp".split()
HEADERS = [*FROM, *AFTER_FROM, "to", "cc", "date"]
WROTE_ABROAD = _decomposed("schrieb écrit escribió escreveu scritto schreef")
FORM_FIELDS = "message comment comments enquiry inquiry body".split()
DETERMINERS = "the your my our their his her".split()
GREETINGS = "hi hello hey hiya dear greetings".split()
# What people write above a message that they only pass on.
LEAD_INS = """fyi please pls see below attached forwarding forwarded sharing this the a message mail
email e from customer client for your information attention team all there take look at""".split()
# In a complaint, a sentence that opens with one of these is polite; one with one of those is not.
OPENERS = [*GREETINGS, *"hope thanks thank thankyou thx cheers".split()]
SUBJECTS = "the my our it it's this i we was were but".split()
