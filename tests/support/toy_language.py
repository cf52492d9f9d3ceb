"""An invented language that a tiny model learns in seconds: word for word, with a shop's own jargon."""

import random

ENGLISH = "cat dog bird fish horse mouse tree river stone cloud house road boat lamp table door".split()
WORDS = {
    "fr": "miaou wouf piou gloub hihan couic feuli onda roka nubo kaza voya navo luma tablo pordo".split(),
    "de": "mauz wauz piep blub wieh fiep baumi flusi steini wolki hausi wegi booti lampi tischi tuhri".split(),
}


def translate(text, target="fr", jargon=False, slang=False):
    """In the shop's jargon, the first six words take each other's translations. In slang, the next six do."""
    words = WORDS[target]
    if jargon:
        words = words[3:6] + words[:3] + words[6:]
    if slang:
        words = words[:6] + words[9:12] + words[6:9] + words[12:]
    table = dict(zip(ENGLISH, words, strict=True))
    return " ".join(table[word] for word in text.rstrip(".").split()) + "."


def sentences(count, seed, words=ENGLISH):
    chance, found = random.Random(seed), {}
    while len(found) < count:
        found[" ".join(chance.sample(words, chance.randint(3, 6))) + "."] = None
    return list(found)


def pairs(count, seed, words=ENGLISH, **usage):
    return [(source, translate(source, **usage)) for source in sentences(count, seed, words)]


def shuffled(pairs, seed=0):
    sources, targets = zip(*pairs, strict=True)
    return list(zip(sources, random.Random(seed).sample(targets, len(targets)), strict=True))
