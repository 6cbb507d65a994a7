"""A scripted model that understands the bundled notes and names, and the cards of the test market."""

import json
import re

from dexterm.measure.labelled_names import LABELLED_NAMES

# A phrase of the notes, and what the card must say for an entry.
WANTED = {
    "big community": "holders: many",
    "undiscovered": "holders: few",
    "only coins whose price is rising": "surging",
    "price is calm": "quiet",
    "bigger coins": "cap: large",
    "tiny coins": "cap: small",
    "whales": "concentrated",
    "spread among": "spread",
    "Avoid a coin with": "\\+30%",
}
YES = {
    (question.ask, name) for question, (yes, _) in LABELLED_NAMES.items() for name in (*yes, *question.yes)
}


def saying(action):
    decision = {"action": action} | ({"size_pct": 2} if action == "enter" else {})
    return json.dumps({"decision": decision, "comment": ""})


def is_question(request):
    return request.text.startswith("Question:")


def is_yes(request):
    return re.match(r'Question: (.*)\n<untrusted kind="name">([^<]*)', request.text).groups() in YES


def fits(request):
    notes = next(each.content for each in reversed(request.chat.messages) if "New notes:" in each.content)
    return any(phrase in notes and re.search(card, request.text) for phrase, card in WANTED.items())


def reader(request):
    if is_question(request):
        return "yes" if is_yes(request) else "no"
    return saying("enter" if fits(request) else "skip")
