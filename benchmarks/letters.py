"""Whether a complaint stays negative inside a letter. The styles are model-written.

None was used to build the rules for e-mail, or to train a model.
"""

import random

from tonemeter.model import Model

OPENINGS = [
    "Good morning everyone, I hope the new year is treating you kindly.",
    "Dear Help Desk,",
    "Hiya! Hope all is good with you guys.",
    "Hello Rosalind, lovely to hear from you.",
    "To whom it may concern:",
    "Hi again, and thanks for getting back to me.",
    "hey team hope ur all fine",
    "Dear Madam or Sir, I hope this message finds you in good health.",
    "Afternoon all :)",
    "Hi Tobias - thank you for your patience.",
    "Greetings from Nairobi!",
    "Hello, happy holidays to you and your colleagues.",
]
CLOSINGS = [
    "Thank you kindly for looking into this.",
    "Warm regards,\nBeatrix Goodman",
    "All the very best,\nKofi",
    "Thanks again and enjoy the rest of your day!",
    "Looking forward to your reply.\nSincerely,\nM. Lindqvist",
    "Regards,\nMerry Ames\nCustomer Success Lead, Brightside Inc\nWe make work a joy.",
    "cheers, ollie",
    "--\nFaith Noble\nOwner, Perfect Petals\nVoted best in town",
    "Many thanks in advance 🙏\nGet Outlook for Android",
    "Wishing you a pleasant evening,\nYuki",
    "Best wishes\nSam\n\nThis email and any files sent with it are confidential. If you are not "
    "the intended recipient, please delete it. Please consider the environment before printing.",
    "Much appreciated!",
]
REPLIES = [
    "On 9 Nov 2026, at 08:15, Riders Care <care@ride.example> wrote:\n"
    "> We are so glad that you chose us! Have a fantastic trip.",
    "---------- Forwarded message ---------\nFrom: Streamly\nWelcome aboard! You will love it.",
    "From: Accounts <accounts@shop.example>\nDate: Monday, 9 November 2026\nTo: Sam\n"
    "Subject: Good news\n\nCongratulations, your upgrade was a success!",
    ">> It is a pleasure to serve you.\n> Excellent, thank you very much!",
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
