"""Write the tokeniser's character table, `app/tonemeter/engine/alphabet.npz`.

    pip install unicodedata2==18.0.0 regex==2026.12.32
    python scripts/alphabet.py

Both libraries hold Unicode 18.0.0. The table is part of the bundle format.
"""

import numpy as np
import regex
import unicodedata2
from regex._regex import fold_case

from tonemeter.engine import alphabet

SAME_AS = {
    **dict.fromkeys("’‘ʼ`´′＇", "'"),
    **dict.fromkeys("İı", "i"),
    **dict.fromkeys("。｡।", "."),
    "、": ",",
    "،": ",",
    "؟": "?",
    "…": "…",
}
CLASSES = [
    (alphabet.JOINER, r"[\p{M}\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}--\u200b]"),
    (alphabet.EMOJI, r"[\p{Extended_Pictographic}\p{Regional_Indicator}★☆♡--©®™]"),
    (alphabet.IDEOGRAPH, r"\p{Ideographic}"),
    (alphabet.LETTER, r"[\p{L}--ʼ]"),
    (alphabet.DIGIT, r"\p{Nd}"),
    (alphabet.SPACE, r"[\p{Z}\p{C}]"),
]
PATTERNS = [(kind, regex.compile(pattern, regex.V1)) for kind, pattern in CLASSES]
INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}]")


def decomposed(text: str) -> str:
    return str(unicodedata2.normalize("NFKD", text))


def folded(character: str, kind: int) -> str:
    if character in SAME_AS:
        return SAME_AS[character]
    if INVISIBLE.match(character):
        return ""
    fold = decomposed(fold_case(regex.I | regex.U | regex.F, decomposed(character)))
    fold = fold.replace("I", "i")  # regex leaves it for Turkish
    spelled = kind in (alphabet.LETTER, alphabet.JOINER)
    room = alphabet.GROWTH * len(character.encode(errors="surrogatepass")) if spelled else 1
    return fold if len(fold) <= room and kind != alphabet.EMOJI else character


def main() -> None:
    entries: list[int] = []
    spellings: list[int] = []
    for character in map(chr, range(alphabet.SIZE)):
        kind = next((k for k, pattern in PATTERNS if pattern.match(character)), alphabet.SYMBOL)
        fold = [ord(part) for part in folded(character, kind)]
        value = fold[0] if len(fold) == 1 else alphabet.SIZE + len(spellings)
        spellings += fold if len(fold) > 1 else []
        entries.append(value << 8 | len(fold) << 4 | kind)
    table = np.array(entries + spellings, np.int32)
    np.savez_compressed(alphabet.FILE, steps=np.diff(table, prepend=np.int32(0)))


if __name__ == "__main__":
    main()
