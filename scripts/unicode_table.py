"""Write the tokeniser's character table, `app/tonemeter/engine/text/unicode.npz`.

    pip install unicodedata2==18.0.0 regex==2026.12.32
    python scripts/unicode_table.py

Both libraries hold Unicode 18.0.0. The table is part of the bundle format.
"""

import numpy as np
import regex
import unicodedata2
from regex._regex import fold_case

from tonemeter.engine.text import unicode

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
    (unicode.JOINER, r"[\p{M}\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}--\u200b]"),
    (unicode.PICTOGRAPH, r"[\p{Extended_Pictographic}\p{Regional_Indicator}★☆♡--©®™]"),
    (unicode.IDEOGRAPH, r"\p{Ideographic}"),
    (unicode.LETTER, r"[\p{L}--ʼ]"),
    (unicode.DIGIT, r"\p{Nd}"),
    (unicode.SPACE, r"[\p{Z}\p{C}]"),
]
PATTERNS = [(kind, regex.compile(pattern, regex.V1)) for kind, pattern in CLASSES]
INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}]")


def decomposed(text: str) -> str:
    return str(unicodedata2.normalize("NFKD", text))


def normalised(character: str, kind: int) -> str:
    if character in SAME_AS:
        return SAME_AS[character]
    if INVISIBLE.match(character):
        return ""
    fold = decomposed(fold_case(regex.I | regex.U | regex.F, decomposed(character)))
    fold = fold.replace("I", "i")  # regex leaves it for Turkish
    spelled = kind in (unicode.LETTER, unicode.JOINER)
    room = unicode.GROWTH * len(character.encode(errors="surrogatepass")) if spelled else 1
    return fold if len(fold) <= room and kind != unicode.PICTOGRAPH else character


def main() -> None:
    entries: list[int] = []
    spellings: list[int] = []
    for character in map(chr, range(unicode.SIZE)):
        kind = next((k for k, pattern in PATTERNS if pattern.match(character)), unicode.SYMBOL)
        fold = [ord(part) for part in normalised(character, kind)]
        value = fold[0] if len(fold) == 1 else unicode.SIZE + len(spellings)
        spellings += fold if len(fold) > 1 else []
        entries.append(value << 8 | len(fold) << 4 | kind)
    table = np.array(entries + spellings, np.int32)
    np.savez_compressed(unicode.FILE, steps=np.diff(table, prepend=np.int32(0)))


if __name__ == "__main__":
    main()
