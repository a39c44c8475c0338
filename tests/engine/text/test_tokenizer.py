import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tonemeter.engine.hashing import hash_spelling
from tonemeter_training.features.vocabulary import spell, tokenized

PIECES = [*"<>&;:/@#'’.!?()-_ \n\0x3D😀İß", "&lt;", "&#", "http://", "www.", "n't", "can", "\ud83d"]
PIECES += [":+1:", "#AbCd", "#isit", "Hi", "thanks", "wrote:", "--", "ooo", "<br>", "Regards,"]
AWKWARD = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join)


def tokens(text):
    return next(tokenized([text]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good, not GREAT.", "good not great"),
        ("isn't won’t dont cannot", "is not will not do not can not"),
        ("sooooo goooood 1000", "so good 1000"),
        ("awwwful grrreat tooo hmmm xxx çoook", "awful great too hmm xx c\u0327ook"),
        ("was n't, ca n't, wo n't, n't", "was not can not will not not"),
        (":thumbsdown: a:+1::skin-tone-3: :PINK_HEART:", "👎 a 👍 🩷"),
        (":nonesuch: 12:100:3 a:b:c", "nonesuch 12 100 3 a b c"),
        (
            "#WorstCourierEver #neveragain #DontBuy #top10",
            "worst courier ever never again do not buy top 10",
        ),
        ("#iPhone #therapist #xqzvk C#", "iphone therapist xqzvk c"),
        ("what?! wow!!!! hmm... hm…", "what ? ! wow !! hmm … hm …"),
        (":-))) :D ;) &lt;3 </3 -_-", ":) :d ;) <3 </3 -_-"),
        ("(see this): 12:30 note:Done", "see this 12 30 note done"),
        ("#Happy @some_one https://a.b/c?d=1 www.x.org WW.ii", "happy ww ii"),
        ("a<br />b <i>c</i> 1 < 2 d<e", "a b c 1 2 d e"),
        ("caf&eacute; it&#39;s R&D &nope;", "cafe\u0301 it's r d nope"),
        ("👍🏽❤️fine", "👍 ❤ fine"),
        ("很差 9/10 3.5", "很 差 9/10 3.5"),
        ("İYİ KIZ kız ΣΟΦΟΣ σοφος Straße", "iyi kiz kiz σοφοσ σοφοσ strasse"),
        ("ｇｏｏｄ 𝐠𝐨𝐨𝐝 go\u00adod good\0bad", "good good good good bad"),
    ],
)
def test_reads(text, expected):
    assert tokens(text) == expected.split()


@given(st.text(st.characters(max_codepoint=0x52F, categories=["Lu", "Ll", "Zs"])))
def test_case_and_composition_do_not_matter(text):
    assert tokens(text.lower()) == tokens(text) == tokens(unicodedata.normalize("NFD", text))


@given(st.text("abAB' ", max_size=80))
def test_plain_letters_read_as_full_width_ones_do(text):
    wide = text.translate(str.maketrans("abAB", "ａｂＡＢ"))
    assert spell([text]) == spell([wide])


@given(AWKWARD | st.text("abé", min_size=14, max_size=50))
def test_a_hash_depends_on_the_spelling_alone(text):
    assert all(key == hash_spelling(word) for key, word in spell([text]).items())


@given(st.lists(AWKWARD, max_size=5))
def test_a_text_never_runs_into_the_next(texts):
    assert list(tokenized(texts)) == [tokens(text) for text in texts]


@given(AWKWARD)
def test_offsets_are_code_points_in_order(general, text):
    answer = general.predict(text, explain=True, sentences=True)
    for items in (answer.words, answer.sentences):
        assert all(item.text and item.text == text[item.start : item.end] for item in items)
        edges = [edge for item in items for edge in (item.start, item.end)]
        assert edges == sorted(edges)
