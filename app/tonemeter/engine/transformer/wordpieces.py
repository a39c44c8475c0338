"""The engine's tokens as a transformer reads them, in serving and in training."""

import functools

from tonemeter.arrays import Array

NAME = "§"  # stands for any name

_PAUSES = "", ",", "."
_PUNCTUATION = "!?…"


def are_names(is_known: Array, is_ignored: Array, is_capitalised: Array) -> Array:
    """An unknown word with a capital is taken for one too."""
    return is_ignored | (is_capitalised & ~is_known)


class WordPieces:
    def __init__(self, vocabulary: list[str]) -> None:
        self.vocabulary = vocabulary
        from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

        ids = {piece: number for number, piece in enumerate(vocabulary)}
        tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
        tokenizer.normalizer = normalizers.StripAccents()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        self._first, self._last, self._unknown = ids["[CLS]"], ids["[SEP]"], ids["[UNK]"]
        self._split = functools.lru_cache(1 << 16)(lambda word: tokenizer.encode(word).ids)

    def encode(
        self, words: list[str], pauses: Array, is_name: Array
    ) -> tuple[list[int], list[int]]:
        """The ids of a text's pieces and pauses, and where each word's first is."""
        ids: list[int] = []
        firsts, before = [], _PUNCTUATION
        for word, pause, hidden in zip(words, pauses.tolist(), is_name.tolist(), strict=True):
            if pause and before[0] not in _PUNCTUATION:
                ids += self._split(_PAUSES[pause])
            firsts.append(len(ids))
            ids += self._split(NAME if hidden else word[:100]) or [self._unknown]
            before = word
        return ids, firsts

    def framed(self, ids: list[int]) -> list[int]:
        return [self._first, *ids, self._last]
