"""The text pipeline around a model that does just what a test tells it to."""

import re

from tunegate.engine import TextOptions
from tunegate.engine.text.pipeline import Pipeline

FRENCH = {
    "the": "la",
    "red": "rouge",
    "door": "porte",
    "open": "ouvrez",
    "close": "fermez",
    "save": "enregistrer",
    "file": "fichier",
    "now": "maintenant",
    "and": "et",
}


class Speller:
    def __init__(self, source="en", target="fr", most=200):
        self.source, self.target, self._most = source, target, most

    def fits(self, sentence):
        return len(sentence) <= self._most

    def can_spell(self, text):
        return all(letter.isspace() or letter in "é。你好再见" or " " < letter < "{" for letter in text)

    def is_word(self, word):
        return word in {*FRENCH, "user", "name", "username"}


def word_for_word(text):
    """With the adjective after its noun."""

    def word(match):
        french = FRENCH.get(match[0].lower(), match[0])
        return french.capitalize() if match[0].istitle() else french

    return re.sub(r"\w+", word, text.replace("red door", "door red").replace("Red door", "Door red"))


def translate(text, model=word_for_word, asked=None, speller=None, **options):
    steps = Pipeline(speller or Speller(), TextOptions(**options), 1).translate(text)
    try:
        questions = next(steps)
        while True:
            if asked is not None:
                asked += [question.text for question in questions]
            questions = steps.send([model(question.text) for question in questions])
    except StopIteration as end:
        return end.value
