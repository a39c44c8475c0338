"""A hashtag as its words. Where it is cut is a set of bits, by place after the `#`."""

from tonemeter.engine.hashing import hash_letters
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text.lexicon import english_frequency
from tonemeter.engine.text.tokenizer.tokens import (
    Scanner,
    is_digit,
    is_letter,
    is_small,
    open_next,
    wide,
)
from tonemeter.engine.text.tokenizer.words import NO_LIMIT, read_word, split_or_drop
from tonemeter.engine.text.unicode import LOWER_CASE

_LONGEST_TAG, _LONGEST_WORD = 60, 16
_CERTAIN = 90  # the Zipf frequency, in tenths, of a word that is all there is
_COMMON_WHOLE = 27
_COMMON_PART = (0, 70, 57, 42, 33)  # by length: chance spells many short words


@subroutine
def read_hashtag(scanner: Scanner, start: int, count: int) -> tuple[int, int]:
    """Returns the end and the number of tokens. It gives none for a tag that is one word."""
    token = scanner.tokens[count]
    token.start = start
    read_word(scanner, token, start + _LONGEST_TAG + 1)
    length = token.end - start
    if length > _LONGEST_TAG or english_frequency(scanner.lexicon, token.hash) >= _COMMON_WHOLE:
        return start, 0
    for at in range(start, token.end):
        if not is_letter(scanner.data[at]) and not is_digit(scanner.data[at]):
            return start, 0
    cuts = _cuts_by_case(scanner.data, start, length)
    cuts = cuts or _cuts_by_words(scanner, start, length, count)
    end, added = start, 0
    for place in range(1, length + 1 if cuts else 0):
        if place == length or cuts >> place & 1:
            part = open_next(scanner.tokens, count + added, end) if added else token
            read_word(scanner, part, start + place if place < length else NO_LIMIT)
            end, added = part.end, added + max(1, split_or_drop(scanner, count + added)[1])
    return end, added


@inline
def _cuts_by_case(data: bytes, start: int, length: int) -> int:
    """As in `Worst|Courier`, `BBC|News` and `top|10`."""
    cuts = 0
    for place in range(1, length):
        before, here, after = data[start + place - 1], data[start + place], data[start + place + 1]
        is_capital = not is_small(here) and not is_digit(here)
        opens_word = is_capital and (is_small(before) or is_small(after))
        if opens_word or is_digit(before) != is_digit(here):
            cuts |= 1 << place
    return cuts


@inline
def _cuts_by_words(scanner: Scanner, start: int, length: int, count: int) -> int:
    """The likeliest common English words that spell it, by Viterbi's algorithm.

    For each place, a token that is still free holds the cost of reaching it, and the cuts made.
    """
    letters, first = scanner.letters, wide(scanner.tokens[count].letters_start)
    paths = scanner.tokens[count:]
    for place in range(length):
        letters[first + place] = scanner.data[start + place] | LOWER_CASE
        paths[place + 1].end = NO_LIMIT
    paths[0].end = paths[0].hash = 0
    for place in range(length):
        cost = paths[place].end
        furthest = min(length, place + _LONGEST_WORD) if cost < NO_LIMIT else place
        for end in range(place + 1, furthest + 1):
            word = hash_letters(letters, first + place, first + end)
            frequency = english_frequency(scanner.lexicon, word)
            is_common = frequency >= _COMMON_PART[min(end - place, len(_COMMON_PART) - 1)]
            if is_common and cost + _CERTAIN - frequency < paths[end].end:
                paths[end].end = cost + _CERTAIN - frequency
                paths[end].hash = paths[place].hash | (place > 0) << place
    return wide(paths[length].hash if paths[length].end < NO_LIMIT else 0)
