import pytest
from hypothesis import given
from hypothesis import strategies as st

from tonemeter.engine import corpus
from tonemeter.engine.text.sentences import sentence_spans
from tonemeter.engine.text.tokenizer.tokens import SENTENCE


@pytest.mark.parametrize(
    "marked",
    [
        "Great starter. 😍| |The soup was cold.",
        "Really?! :(| |Yes.",
        "Bad.|\n|😍 Good",
        "no fees|\n|fast app|\n|kind staff",
        "Pros:|\n|- cheap|\n|2. light",
        "No ads|<br /><br />|Great app",
        "The soup was not\ngood at all",
        "We had booked the table a month before, and were told on arrival\r\nthat it had gone",
        "很好。||很差。",
        "Dr. Lee at No. 5 was late, e.g. at 5 p.m. today.| |See shop.com for more.",
        "I said no.| |So did I.| |Then we left",
        'He said "never."| |(Fine.)| |@bob see 50%',
        "It was good.||service was bad",
        "Hmm... maybe",
    ],
)
def test_sentences_end_where_a_reader_would_end_them(marked):
    text = marked.replace("|", "")
    assert [text[start:end] for start, end in sentence_spans(text)] == marked.split("|")[::2]


@given(st.lists(st.sampled_from([*".!?\n ,😀。", "a", "Dr", "no", "5", "<br>"])).map("".join))
def test_the_tokeniser_ends_the_same_sentences(text):
    [(tokens, *_)] = corpus.tokens([text])
    starts = [t["start"] for n, t in enumerate(tokens) if not n or t["gap"] & SENTENCE]
    spans = sentence_spans(text)
    assert all(first <= start < end for start, (first, end) in zip(starts, spans, strict=True))
