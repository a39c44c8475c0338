"""Write what the tokeniser knows of spellings, `app/tonemeter/engine/text/lexicon.npz`.

    pip install wordfreq==3.1.1 emoji==2.16.0
    python scripts/lexicon.py DATA/rated/*.jsonl.xz

The rated texts show what complaints look like, and clauses that are no courtesy. The table is part
of the bundle format.
"""

import math
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import emoji
import numpy as np
import wordfreq
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from tonemeter.engine import corpus
from tonemeter.engine.hashing import hash_characters, hash_spelling
from tonemeter.engine.text import lexicon
from tonemeter.engine.text.email import courtesy
from tonemeter.engine.text.language import FOREIGN
from tonemeter.engine.text.tokenizer.tokens import CLOSING_CUE, COURTESY_CUE, EMOJI, PAUSE, WORD
from tonemeter_training.distillation.data.examples import Example, probabilities, read_examples
from tonemeter_training.distillation.data.templates import Templates
from tonemeter_training.features.vocabulary import tokenized

COURTESY = Path(__file__).parents[1] / "models/recipes/templates/courtesy.txt"
ENGLISH_WORDS, LATIN_WORDS, OTHER_WORDS = 50_000, 4_000, 200
RARE = 1e-7  # the frequency of a word that a list lacks
KINDS = {
    "pleasantry": courtesy.PLEASANTRY,
    "gratitude": courtesy.GRATITUDE,
    "sign_off": courtesy.SIGN_OFF,
    "footer": courtesy.FOOTER,
    "resemblance": courtesy.NO_KIND,
}


Clause = tuple[tuple[int, int], ...]  # each word's hash and shape


def frequencies(language: str) -> Counter[str]:
    """By spelling, as the tokeniser has it."""
    listed, found = wordfreq.get_frequency_dict(language), Counter[str]()
    words = [word for word in listed if listed[word] > RARE and word[0].isalpha()]
    for word, tokens in zip(words, tokenized(words), strict=True):
        if len(tokens) == 1 and not any(letter * 3 in word for letter in word):
            found[tokens[0]] += listed[word]
    return found


def packed(weights: list[int]) -> int:
    return sum(w + lexicon.ZERO << n * lexicon.WEIGHT_BITS for n, w in enumerate(weights))


def complaint_weights(examples: list[Example]) -> dict[str, int]:
    words = CountVectorizer(analyzer=list, min_df=5)
    counts = words.fit_transform(tokenized([example.text for example in examples]))
    is_negative = (
        probabilities(np.array([example.rating for example in examples])).argmax(axis=1) == 0
    )
    weights = LogisticRegression(max_iter=300).fit(counts, is_negative).coef_[0]
    rounded = np.rint(lexicon.WEIGHT_SCALE * weights).astype(int).tolist()
    return dict(zip(words.get_feature_names_out(), rounded, strict=True))


def word_entries(complaints: dict[str, int]) -> Iterator[tuple[int, int]]:
    english, foreign, words = frequencies("en"), defaultdict[str, float](float), set()
    for language in sorted(set(wordfreq.available_languages()) - {"en"}):
        found = frequencies(language)
        quoted = sum(found[w] for w in ("and", "with")) / sum(english[w] for w in ("and", "with"))
        for word, frequency in found.items():  # less the English that its writers quote
            foreign[word] = max(foreign[word], frequency - 2 * quoted * english[word])
        is_latin = sum(word.isascii() for word, _ in found.most_common(100)) > 10
        words |= {word for word, _ in found.most_common(LATIN_WORDS if is_latin else OTHER_WORDS)}
    common = {word for word, _ in english.most_common(ENGLISH_WORDS)}
    for word in sorted(words | common):
        ours, theirs = (math.log10(max(found[word], RARE)) + 9 for found in (english, foreign))
        leaning = np.clip((theirs - ours - 0.6) / 1.2, -1, 1)
        size = (
            np.interp(theirs, [3.5, 5.2], [0.3, 1])
            if leaning > 0
            else np.interp(ours, [3, 6], [0.6, 1.5])
        )
        is_ideograph = len(word) == 1 and word >= "\u4e00"
        vote = round(FOREIGN * leaning * size * (0.4 if is_ideograph else 1))
        zipf = round(10 * ours) if word in common and leaning < 1 else 0
        yield (
            hash_spelling(word),
            zipf << 2 * lexicon.WEIGHT_BITS | packed([vote, complaints.get(word, 0)]),
        )


def shortcode_entries() -> Iterator[tuple[int, int]]:
    emojis = {f":skin-tone-{tone}:": "" for tone in range(2, 7)}
    for symbol, about in emoji.EMOJI_DATA.items():
        if "skin_tone" not in about["en"]:
            emojis |= dict.fromkeys(map(str.lower, [about["en"], *about.get("alias", [])]), symbol)
    for name, symbol in emojis.items():
        [found] = corpus.tokens([symbol])
        if name.isascii() and (found.tokens["kind"] == EMOJI).all():
            for place, point in enumerate([*map(ord, found.spellings()), 0]):
                yield lexicon.shortcode_key(hash_characters(name[1:-1]), place), point


def clauses(texts: list[str]) -> Iterator[Clause]:
    """Those that the engine would judge."""
    texts = [text.encode("ascii", "ignore").decode() for text in texts]
    spans = ((c.tokens[a:b] for a, b in pairwise(c.ends)) for c in corpus.tokens(texts))
    for text, tokens in zip(texts, (span for chunk in spans for span in chunk), strict=True):
        words = tokens[tokens["kind"] == WORD].view(np.recarray)
        if ((words["role"] == COURTESY_CUE) | (words["role"] == CLOSING_CUE)).any():
            for clause in np.split(words, np.flatnonzero(words["gap"][1:] & PAUSE) + 1):
                if COURTESY_CUE in clause["role"] or clause["role"][-1] == CLOSING_CUE:
                    yield tuple((int(w.hash), courtesy.shape_of(text.encode(), w)) for w in clause)


def phrase_entries(texts: list[str]) -> Iterator[tuple[int, int]]:
    templates, written = Templates([COURTESY], KINDS), []
    for section, kind in KINDS.items():
        made = [
            templates.write(section) for _ in range(40_000 if section == "pleasantry" else 8_000)
        ]
        written += [(c, kind) for c in clauses([*made, *(text.title() for text in made[::10])])]
    names = {
        hash_spelling(w)
        for s in ("person", "company")
        for line in tokenized(templates.sections[s])
        for w in line
    }
    names -= set(map(hash_spelling, ("mr", "mrs", "ms", "dr")))
    known = {word for clause, _ in written for word, _ in clause} - names

    def features(clause: Clause) -> Counter[tuple[int, int]]:
        words = [courtesy.EDGE, *(w if w in known else shape for w, shape in clause), courtesy.EDGE]
        return Counter([*pairwise(words), *((courtesy.ALONE, word) for word in words[1:])])

    # Real clauses are no courtesy; nor are its words in another order, nor one after others.
    real, chance, cues = list(clauses(texts)), random.Random(0), [c[-1] for c, _ in written]
    jumbled = [tuple(chance.sample(c, len(c))) for c, _ in written[::4] if len(c) > 3]
    spliced = [(*c[: chance.randint(1, 4)], chance.choice(cues)) for c in real[::2] if len(c) > 6]
    # But any of them may be, by chance: those whose every pair of words is in some template.
    pairs = {pair for c, kind in written if kind != courtesy.NO_KIND for pair in features(c)}
    others = [c for c in real + jumbled + spliced if not pairs.issuperset(features(c))]
    rows, columns = written + [(clause, courtesy.NO_KIND) for clause in others], DictVectorizer()
    matrix = columns.fit_transform([features(clause) for clause, _ in rows])
    model = LogisticRegression(C=2, max_iter=300).fit(matrix, [kind for _, kind in rows])
    logits = model.coef_[:-1] - model.coef_[-1]
    logits[:, columns.vocabulary_[courtesy.ALONE, courtesy.EDGE]] += (
        model.intercept_[:-1] - model.intercept_[-1]
    )
    fields = np.clip(
        np.rint(lexicon.WEIGHT_SCALE * logits), -lexicon.ZERO, lexicon.ZERO - 1
    ).astype(int)
    for (before, word), weights in zip(columns.feature_names_, fields.T.tolist(), strict=True):
        if before == courtesy.ALONE or any(weights):
            yield lexicon.phrase_key(before, word), packed(weights)


def main(paths: list[Path]) -> None:
    examples = [example for path in paths for example in read_examples(path)]
    phrases = phrase_entries([example.text for example in examples])
    entries = dict([*word_entries(complaint_weights(examples)), *shortcode_entries(), *phrases])
    keys, values = zip(*sorted(entries.items()), strict=True)
    np.savez_compressed(lexicon.FILE, keys=np.array(keys), values=np.array(values, np.int32))


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
