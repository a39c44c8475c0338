"""List the proper names that `general` gives no weight, in `recipes/general/names.txt`.

    python models/names.py OPEN_DATA_FOLDER

A word is a name if writers capitalise it in mid-sentence. For words that the cased texts show too
seldom, a classifier on the teacher's word vectors decides. Words of VADER's lexicon are kept.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from sklearn.neural_network import MLPClassifier

from tonemeter.files.labelled import read_labelled
from tonemeter_training.distillation.teacher import read_lexicon, word_vectors

OUT = Path(__file__).parent / "recipes" / "general"
CASED = ("goemotions", "cebab", "dynasent_r1_dev", "dynasent_r2_dev", "tweet_sentiment_extraction")
BETWEEN_LOWER_CASE = re.compile(r"(?<=[a-z,] )([A-Za-z][a-z]+)\b")
ENOUGH = 4


def main(folder: Path) -> None:
    texts = [t for name in CASED for t in read_labelled(str(folder / f"{name}.jsonl.gz")).texts]
    seen = [word for text in texts for word in BETWEEN_LOWER_CASE.findall(text)]
    uses = Counter(word.lower() for word in seen)
    capitals = Counter(word.lower() for word in seen if word[0].isupper())
    vectors = word_vectors()
    is_name = {word: capitals[word] >= 0.6 * uses[word] for word in uses}
    sure = [word for word in vectors if uses[word] >= 2 and capitals[word] in (0, uses[word])]
    classifier = MLPClassifier((64,), alpha=0.3, max_iter=400, random_state=0)
    classifier.fit([vectors[word] for word in sure], [is_name[word] for word in sure])
    chances = classifier.predict_proba(list(vectors.values()))[:, 1]
    names = {
        word
        for word, chance in zip(vectors, chances, strict=True)
        if (is_name[word] if uses[word] >= ENOUGH else chance > 0.3 and is_name.get(word, True))
    }
    names -= set(read_lexicon(folder / "vader_lexicon.tsv")) | {"i"}
    (OUT / "names.txt").write_text("\n".join(sorted(names)) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
