"""Reads a house style off a domain's translations."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from tunegate.engine.text.sentences import blocks
from tunegate.engine.text.typography import Typography
from tunegate.engine.text.typography_spots import read_prose, spots, with_punctuation

_CLEAR_MAJORITY = 0.8
_LEAST_LEAD = 5
"""Five texts that all agree would do so by chance one time in sixteen."""

FormT = TypeVar("FormT")


def learn(targets: Sequence[str]) -> Typography:
    """A text has one vote for each form that it uses, so that no long or repeated text decides alone."""
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for target in dict.fromkeys(targets):
        for convention, form in dict.fromkeys(usage(target)):
            votes[convention][form] += 1
    adopted = {convention: _winner(forms) for convention, forms in votes.items()}
    quotes = {name: adopted.pop(name, None) for name in ("opening_quote", "closing_quote", "inside_quotes")}
    if quotes["inside_quotes"] is None:
        quotes["inside_quotes"] = _some_space(votes["inside_quotes"])
    if quotes["opening_quote"] and quotes["closing_quote"]:  # the spaces of one kind of mark do not suit another
        adopted |= quotes
    return Typography.model_validate(adopted)


def usage(text: str) -> Iterator[tuple[str, str]]:
    """Each place where a convention shows: its name, and the form that the text has there."""
    for block in map(with_punctuation, blocks(read_prose(text))):
        for start, end, convention in spots(block) if block.has_words else ():
            yield convention, block.text[start:end]


def _winner(votes: Mapping[FormT, int]) -> FormT | None:
    total = sum(votes.values())
    clear = (
        it for it, count in votes.items() if count >= _CLEAR_MAJORITY * total and 2 * count - total >= _LEAST_LEAD
    )
    return next(clear, None)


def _some_space(votes: Counter[str]) -> str | None:
    """Where all write a space inside quotation marks but differ on its kind, any is better than none."""
    spaced = _winner({True: votes.total() - votes[""], False: votes[""]})
    return max(sorted(filter(None, votes)), key=votes.__getitem__) if spaced else None
