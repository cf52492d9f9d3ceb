"""Picks the texts whose translations would teach most for the words that they cost."""

import heapq
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from tunegate.engine.segmentation import split_sentences

_HAN_AND_KANA = "\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
_THAI_AND_KIN = "\u0e00-\u0eff\u0f40-\u0fbc\u1000-\u109f\u1780-\u17ff"  # with Lao, Tibetan, Burmese and Khmer
_UNSPACED = _HAN_AND_KANA + _THAI_AND_KIN
_CHARACTERS_A_WORD = {re.compile(f"[{_HAN_AND_KANA}]"): 2, re.compile(f"[{_THAI_AND_KIN}]"): 6}
_RUN = re.compile(rf"[^\s{_UNSPACED}]+")
_TOKEN = re.compile(rf"[^\W\d_{_UNSPACED}]+|[^\W\d_]|\n")
_EDGE = 0  # the token between texts

_LONGEST_WHOLE_TEXT = 600  # characters
_LONGEST_PHRASE = 3
_WORTH_LEFT_BY_A_LABEL = 0.7
_CHANCE_SIGHTINGS = 0.75  # a phrase seen once will seldom come again
_NEAR_DUPLICATE = 0.75  # the share of a text's word pairs that one other text holds


class _Phrases(NamedTuple):
    held: Any
    """Texts by phrases, sparse."""
    pairs: Any
    """Its columns for two tokens. A text's first and last word also pair with its edges."""
    letters: Any
    """In each phrase; 0 for one that includes an edge."""
    wordings: list[str]
    """Each text's letters alone, as the holdout compares them."""


def words_in(text: str) -> int:
    """What stands between spaces and has a letter or a digit. Scripts without spaces go by their length."""
    spaced = sum(any(map(str.isalnum, run)) for run in _RUN.findall(text))
    return spaced + math.ceil(sum(len(script.findall(text)) / size for script, size in _CHARACTERS_A_WORD.items()))


def pick(traffic: Sequence[str], known: Sequence[str], words: int, language: str) -> list[str]:
    """Greedily, the most useful first. A phrase is worth its letters in the traffic, and less with each label."""
    repeats = Counter(piece for text in traffic for piece in _pieces(text, language))
    if not (texts := list(repeats)):
        return []
    held, pairs, letters, wordings = _phrases([*texts, *known], len(texts))
    sightings, labels = np.array(list(repeats.values())) @ held[: len(texts)], held[len(texts) :].sum(axis=0)
    worth = letters * (sightings - _CHANCE_SIGHTINGS) * _WORTH_LEFT_BY_A_LABEL**labels
    costs, holders = list(map(words_in, texts)), pairs.T.tocsr()
    labelled = np.arange(pairs.shape[0]) >= len(texts)
    had = set(wordings[len(texts) :])

    def rank(index: int) -> tuple[float, int]:
        return -float(worth[_row(held, index)].sum()) / costs[index], index

    def is_near_duplicate(index: int) -> bool:
        own = _row(pairs, index)
        others = np.concatenate([_row(holders, pair) for pair in own])
        return bool(np.bincount(others[labelled[others]], minlength=1).max() >= _NEAR_DUPLICATE * len(own))

    picked, queue = [], sorted(map(rank, range(len(texts))))
    while queue:
        _, index = heapq.heappop(queue)
        if costs[index] > words:
            continue
        # Worth only falls, so a text that still leads when rescored is the best.
        if queue and (rescored := rank(index)) > queue[0]:
            heapq.heappush(queue, rescored)
        elif wordings[index] not in had and not is_near_duplicate(index):
            picked.append(texts[index])
            words -= costs[index]
            labelled[index] = True
            had.add(wordings[index])
            worth[_row(held, index)] *= _WORTH_LEFT_BY_A_LABEL
    return picked


def _pieces(text: str, language: str) -> Iterator[str]:
    """A short text stays whole, which gives the translator its context."""
    pieces = [text.strip()] if len(text) <= _LONGEST_WHOLE_TEXT else split_sentences(text, language)
    return (piece for piece in pieces if any(map(str.isalpha, piece)))


def _phrases(texts: Sequence[str], candidates: int) -> _Phrases:
    """Those of the first `candidates` texts, ignoring case, digits and punctuation."""
    lines = "\n".join(text.replace("\n", " ") for text in texts)
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", f"\n{lines}\n").casefold())
    numbers = {token: number for number, token in enumerate(dict.fromkeys(tokens))}
    ids = np.fromiter(map(numbers.__getitem__, tokens), np.int64, len(tokens))
    sizes = np.array([-np.inf if token == "\n" else len(token) for token in numbers])
    rows = np.cumsum(ids == _EDGE) - 1
    starts = np.arange(len(ids) - 1)
    phrases, tables, letters = np.zeros_like(starts), [], [np.zeros(1)]
    # Each round lengthens the phrase at every start by a token, and numbers the results anew.
    for length in range(_LONGEST_PHRASE):
        if length > 1:
            goes_on = ids[starts + length - 1] != _EDGE
            starts, phrases = starts[goes_on], phrases[goes_on]
        keys = phrases * len(numbers) + ids[starts + length]
        wanted = np.unique(keys[rows[starts] < candidates])
        found = np.isin(keys, wanted)
        starts, phrases = starts[found], np.searchsorted(wanted, keys[found])
        tables.append(csr_array((np.ones(len(starts), bool), (rows[starts], phrases)), (len(texts), len(wanted))))
        letters.append(letters[-1][wanted // len(numbers)] + sizes[wanted % len(numbers)])
    wordings = "".join(tokens).split("\n")[1:-1]
    return _Phrases(hstack(tables, format="csr"), tables[1], np.concatenate(letters[1:]).clip(min=0), wordings)


def _row(table: Any, index: int) -> Any:
    return table.indices[table.indptr[index] : table.indptr[index + 1]]
