"""The demo's text: Django's interface, as its French translation team wrote it (BSD 3-Clause)."""

import random
from importlib.resources import files
from pathlib import Path

from babel.messages.mofile import read_mo

_LONGEST = 160


def django_pairs() -> list[tuple[str, str]]:
    """In a fixed random order."""
    pairs = {}
    for path in sorted(Path(str(files("django"))).glob("**/locale/fr/LC_MESSAGES/*.mo")):
        with path.open("rb") as file:
            for message in read_mo(file):
                source, target = message.id, message.string
                plain = isinstance(source, str) and isinstance(target, str)
                # T5 has no braces or angle brackets in its vocabulary.
                if plain and source and target and len(source) <= _LONGEST and not set(source) & set("{<\n"):
                    pairs[str(source)] = str(target)
    return random.Random(0).sample(sorted(pairs.items()), len(pairs))
