"""Picks the texts whose translations would teach most for the words that they cost."""

import heapq
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from tunegate.engine.segmentation import split_sentences

_HAN_AND_KANA = "\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
_THAI_AND_KIN = "\u0e00-\u0eff\u0f40-\u0fbc\u1000-\u109f\u1780-\u17ff"  # with Lao, Tibetan, Burmese and Khmer
_UNSPACED = _HAN_AND_KANA + _THAI_AND_KIN
_CHARACTERS_A_WORD = {re.compile(f"[{_HAN_AND_KANA}]"): 2, re.compile(f"[{_THAI_AND_KIN}]"): 6}
_RUN = re.compile(rf"[^\s{_UNSPACED}]+")
_TOKEN = re.compile(rf"[^\W\d_{_UNSPACED}]+|[{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff]|\n")

_LONGEST_WHOLE_TEXT = 600  # characters
_LONGEST_PHRASE = 3
_WORTH_LEFT_BY_A_SIGHTING = 0.5
_CHANCE_SIGHTINGS = 0.75  # a phrase seen once will seldom come again
_NEAR_DUPLICATE = 0.75  # share of a text's word pairs that one other text holds


def words_in(text: str) -> int:
    """What stands between spaces and has a letter or a digit. Scripts without spaces go by their length."""
    spaced = sum(any(map(str.isalnum, run)) for run in _RUN.findall(text))
    return spaced + math.ceil(sum(len(script.findall(text)) / size for script, size in _CHARACTERS_A_WORD.items()))


def pick(traffic: Sequence[str], known: Sequence[str], words: int, language: str) -> list[str]:
    """Greedily, the most useful first. A phrase is worth more the commoner it is, and less each time it is had."""
    repeats = Counter(piece for text in traffic for piece in _pieces(text, language))
    texts = list(repeats)
    if not texts:
        return []
    phrases, pairs = _phrases([*texts, *known], len(texts))
    frequency = np.array(list(repeats.values())) @ phrases[: len(texts)]
    worth = (frequency - _CHANCE_SIGHTINGS) * _WORTH_LEFT_BY_A_SIGHTING ** phrases[len(texts) :].sum(axis=0)
    costs, holders = list(map(words_in, texts)), pairs.T.tocsr()
    labelled = np.arange(pairs.shape[0]) >= len(texts)

    def rank(index: int) -> tuple[float, int]:
        return -float(worth[_row(phrases, index)].sum()) / costs[index], index

    def is_had(index: int) -> bool:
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
        elif not is_had(index):
            picked.append(texts[index])
            words -= costs[index]
            labelled[index] = True
            worth[_row(phrases, index)] *= _WORTH_LEFT_BY_A_SIGHTING
    return picked


def _pieces(text: str, language: str) -> Iterator[str]:
    """A short text stays whole, which gives the translator its context."""
    pieces = [text.strip()] if len(text) <= _LONGEST_WHOLE_TEXT else split_sentences(text, language)
    return (piece for piece in pieces if any(map(str.isalpha, piece)))


def _phrases(texts: Sequence[str], candidates: int) -> tuple[Any, Any]:
    """Which text holds which of the candidates' phrases, and which of their word pairs."""
    lines = "\n".join(text.replace("\n", " ") for text in texts)
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", f"\n{lines}\n").casefold())
    numbers = {token: number for number, token in enumerate(dict.fromkeys(tokens))}
    ids = np.fromiter(map(numbers.__getitem__, tokens), np.int64, len(tokens))
    rows = np.cumsum(ids == 0) - 1
    tables, codes, starts = [], np.zeros(len(ids), np.int64), np.arange(len(ids))
    for length in range(_LONGEST_PHRASE):
        inside = starts + length < len(ids)
        if length > 1:
            inside &= ids[np.minimum(starts + length - 1, len(ids) - 1)] != 0
        starts, codes = starts[inside], codes[inside]
        keys = codes * len(numbers) + ids[starts + length]
        wanted = np.unique(keys[rows[starts] < candidates])
        codes = np.searchsorted(wanted, keys).clip(max=len(wanted) - 1)
        found = wanted[codes] == keys
        starts, codes = starts[found], codes[found]
        table = csr_array((np.ones(len(codes), bool), (rows[starts], codes)), (len(texts) + 1, len(wanted)))
        tables.append(table[: len(texts)])
    from scipy.sparse import hstack

    return hstack(tables, format="csr"), tables[1]


def _row(table: Any, index: int) -> Any:
    return table.indices[table.indptr[index] : table.indptr[index + 1]]
