"""Whether a complaint stays negative inside a letter. The styles are model-written.

None was used to build the rules for e-mail, or to train a model.
"""

import random

from tonemeter.model import Model

OPENINGS = [
    "Hi folks! Hope your week is off to a brilliant start.",
    "Dear Customer Happiness Team,",
    "Good afternoon, and thank you for the wonderful newsletter.",
    "Hello dear friends, warm wishes from Lisbon!",
    "Hey Marta, great chatting earlier!",
    "Greetings! I trust this note finds you in excellent spirits.",
    "Morning! Happy Friday :)",
    "To the lovely people at Support,",
    "hi there hope ur doing great",
    "Dear Sirs, first of all, thank you for your kind assistance so far.",
    "Hello, I hope you and the family are keeping safe and enjoying the sunshine.",
    "Thanks for the super quick reply!",
]
CLOSINGS = [
    "Thanks a million, you guys are always so helpful!",
    "With warmest wishes and much gratitude,\nFelicity Hart",
    "Cheers and have an awesome weekend!\nDan",
    "Thank you so much!",
    "I appreciate your help and look forward to hearing from you.\nYours sincerely,\nA. Patel",
    "Best,\nSunny\n\nSunny Bright | Director of Fun | Happy Trails Inc.\nDream big. Smile often.",
    "thx in advance, have a good one",
    "Stay awesome!\n--\nLeo Fortune\nAward-winning wedding photographer",
    "Respectfully yours,\nDr. Hope Goodwin\nSent from my Galaxy",
    "Take care and God bless,\nMary",
    "Kind regards\nTom\n\nNOTICE: This message is for the named addressee only and may hold "
    "privileged material. We are proud to be a great place to work.",
    "Thanks!!",
]
REPLIES = [
    "On Wed, Jun 3, 2026 at 4:02 PM Support <help@shop.example> wrote:\n"
    "> Great news! Your order is on its way. We hope you love it.",
    "-------- Original message --------\nFrom: Shop\nWe are thrilled to welcome you. Enjoy!",
    "________________________________\nFrom: Care Team\nSent: 3 June 2026 10:00\nTo: Me\n"
    "Subject: Welcome\n\nWe are delighted to have you with us!",
    "> Thanks for being an amazing customer!\n> We love hearing from you.",
]


def letter(complaint: str, chance: random.Random) -> str:
    """With some of an opening, a closing and a quoted reply; on several lines, or on one."""
    wanted = chance.choice([(1, 1, 0), (1, 1, 0), (1, 1, 1), (1, 0, 0), (0, 1, 0), (0, 1, 1)])
    parts = (OPENINGS, CLOSINGS, REPLIES)
    opening, closing, reply = (chance.choice(p) * n for p, n in zip(parts, wanted, strict=True))
    text = "\n\n".join(filter(None, [opening, complaint, closing, reply]))
    return " ".join(text.split()) if chance.random() < 0.4 else text


def complaints_kept(model: Model, complaints: list[str]) -> float:
    """Of those that the model calls negative when bare, the share that it still does."""
    chance, answers = random.Random(0), model.predict_batch(complaints)
    right = [
        t for t, answer in zip(complaints, answers, strict=True) if answer.sentiment == "negative"
    ]
    wrapped = model.predict_batch([letter(text, chance) for text in right])
    return sum(answer.sentiment == "negative" for answer in wrapped) / len(right)
