"""Only the writer's own message counts. The texts are made up and model-labelled."""

import pytest

COMPLAINT = "The heater is noisy and the remote is useless."


def counted(model, text):
    """The words that are read."""
    return " ".join(word.text for word in model.predict(text, explain=True).words if word.weight)


@pytest.mark.parametrize(
    "letter",
    [
        "Hi team, hope you are well. {} Many thanks, best regards",
        "Dear Ms. Adeyemi,\r\n\r\nI trust you are well.\r\n\r\n{}\r\n\r\nYours truly,\r\nJoy",
        "<p>Good evening!</p><p>{}</p><p>Have a wonderful weekend 😊</p>",
        "{}\n\nCheers,\nHope Bright\nHappiness Officer | Sunny Ltd\nMaking life wonderful!",
        "{}\n-- \nGrace Love\nBest Florist 2025",
        "{}\n\nGrace Love\nHead of Delight, Lovely Gifts Ltd\n+44 20 7946 0000",
        "{}\n\nSent from my iPhone",
        "Hello, thank you for the excellent newsletter. {}",
        "Hey Marta, great chatting earlier! {} Thanks a million, you are all so helpful!",
        "{} This e-mail is confidential. We proudly deliver excellent, award-winning service.",
        "{}\n\nOn Tue, 5 May at 09:14, Care <care@a.example> wrote:\n> We are delighted!\n> Enjoy",
        "{} On 5 May, Care wrote: We are delighted that you love it!",
        "> Are you happy with your lovely new heater?\n\n{}",
        "&gt; We love it!\n{}\n&gt; So glad to help",
        "{}\n\n-----Original Message-----\nGreat news, it is perfect!",
        "{}\n\nFrom: Care\nSent: Monday\nTo: Me\nSubject: Great news\n\nWe are delighted!",
        "{}\n\nBegin forwarded message:\n\nWe are delighted!",
        "Begin forwarded message:\n\nFrom: Ann\nSubject: Hello\n\nHi,\n{}\nBest wishes,\nAnn",
        "Re: A wonderful offer\n{}",
        "{}\n\nAm 02.02.2026 um 10:14 schrieb Care <care@a.example>:\nWe are delighted!",
        "{}\n\nLe 2 février 2026, Care a écrit :\nWe are delighted!",
        "{}\n\nVon: Care\nGesendet: Montag\nBetreff: Great news\n\nWe are delighted!",
        "Hi,\n\n{}\n\nJoy Okafor",
        "CAUTION: This e-mail is from outside. Do not click links if unsure.\n\n{}",
        "FYI\n\nThanks,\nTom\n\n---------- Forwarded message ---------\nFrom: Ann\n\n{}",
        "Can you take this one? Thanks!\n\nBegin forwarded message:\n\n{}",
        "Can you take this one?\n\nTom Reed\nSales Manager\n\nBegin forwarded message:\n\n{}",
        "Hello,\nOn 4 May, Ann wrote:\n{}\n\nOn 3 May, Care wrote:\nWe are delighted!",
    ],
)
def test_a_letter_gets_the_answer_of_its_message(general, letter):
    text = letter.format(COMPLAINT)
    answer, bare = general.predict(text, sentences=True), general.predict(COMPLAINT)
    assert answer.probabilities == bare.probabilities
    assert [text[s.start : s.end] for s in answer.sentences] == [COMPLAINT]
    assert answer.mixed is False


def test_what_was_passed_over_is_shown_without_weight(general):
    text = "Hello 😊\nThe room was filthy.\nBest wishes,\nZoë"
    words = general.predict(text, explain=True).words
    assert [text[w.start : w.end] for w in words] == text.replace(",", "").replace(".", "").split()
    assert counted(general, text) == "The room was filthy"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("The box was torn. Thanks for nothing", "nothing"),
        ("Hi, the parcel came. Thank you for the excellent service", "excellent"),
        ("Best hotel in town. Clean rooms", "Best"),
        ("It came. I hope you go bankrupt", "bankrupt"),
        ("We went on Friday. We had a lovely day", "lovely"),
        ("Hello,\nTerrible service\nLate again", "Terrible"),
        ("Hi team,\n\nTerrible.", "Terrible"),
        ("That fixed it. Thanks!", "Thanks"),
        ("Hi, the food was great. The service was terrible.", "great"),
        ("On Monday I wrote: please cancel. The answer was rude", "rude"),
        ("From: London To: Paris. The train was filthy", "filthy"),
        ("From: Ann\nSubject: Order\n\nThe lamp is broken", "broken"),
        ("Wait times\n> 3 hours, which is awful", "awful"),
        ("Any news?\nRegards,\nAnn\nPS I am furious", "furious"),
        ("Hi,\n\nThe lamp came.\n\nVERY GOOD", "GOOD"),
        ("The lamp came.\n\nGreat Service", "Great"),
        ("Hi,\n\nThe lamp came.\n\nWonderful", "Wonderful"),
        ("Re: your service, it is awful", "awful"),
        ("Warning: the attachments fall off outside.\n\nAvoid", "fall"),
        ("External drive: it is awful.\n\nThe links are dead", "awful"),
        ("External drive: it is awful, and the links are dead.\n\nAny news?", "awful"),
        ("New enquiry\nFrom: Ann Lee\nSubject: Order\nMessage: the lamp is broken", "broken"),
        ("Nice lamp.\n\nGreat Price\nFast Delivery", "Fast"),
        ("You sent my confidential file to a stranger, which is appalling", "appalling"),
    ],
)
def test_what_only_resembles_a_letter_is_read(general, text, kept):
    assert kept in counted(general, text).split()


@pytest.mark.parametrize(
    "text",
    [
        "Thanks so much!",
        "Thank you, Priya!",
        "Hi Sam,\n\nThanks so much!\n\nBest regards,\nLee\n\nSent from my iPhone",
        "Many thanks!\n\nOn 4 May, Support wrote:\n> Sorry that it is broken and awful.",
    ],
)
def test_nothing_but_thanks_is_positive(general, text):
    assert general.predict(text).sentiment == "positive"


def test_a_request_is_read_above_forwarded_praise(general):
    text = "Please cancel my order.\n\nBegin forwarded message:\n\nWe are delighted to welcome you!"
    assert counted(general, text) == "Please cancel my order"


def test_nothing_but_a_quotation_is_read(general):
    assert general.predict(f"> {COMPLAINT}").sentiment == "negative"


@pytest.mark.parametrize(
    "above",
    [
        "Fwd: order 1182\n---------- Forwarded message ---------\nFrom: Ann\nDate: 4 May\n\n",
        "FW: Heater\n\nFrom: Ann\nSent: Monday\nTo: Care\nSubject: Heater\n\n",
        "Order 1182\nBegin forwarded message:\n\n",
        "FYI\n\n-----Original Message-----\n",
        "Hi Priya,\n\nplease see the message below.\n\nOn 4 May, Ann wrote:\n> ",
        "Hi,\n\nyour agent wrote:\nWe will look at it.\n\n",
        "I asked for help.\nOn Monday the courier wrote:\nWe will see.\n",
    ],
)
def test_a_message_is_read_below_words_that_only_lead_to_it(general, above):
    assert "useless" in counted(general, above + COMPLAINT).split()
    assert general.predict(above + COMPLAINT).sentiment == "negative"


@pytest.mark.parametrize(
    "above",
    [
        "Works now\n\nOn 4 May, Ann wrote:\n",
        "Hi, Fixed\n\n-----Original Message-----\n",
        "Fwd: heater\nExcellent, it is perfect now\n\nBegin forwarded message:\n\n",
        "Unacceptable\nBegin forwarded message:\n\n",
        "Any news?\n\nOn 4 May, Ann wrote:\n",
        "Thanks!\n\nOn 4 May, The Care Team wrote:\n",
        "Sorted.\n\nOn 4 May, the care team wrote:\n> ",
    ],
)
def test_a_message_is_passed_over_below_any_words_of_the_writers_own(general, above):
    assert "useless" not in counted(general, above + COMPLAINT).split()
