"""FLEXICO's content-aware features: how two bodies of text differ in wording and in meaning."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import distance
from sklearn.utils import murmurhash3_32

from tunegate.core.systems import Features

Hashes = NDArray[np.uint32]

_LONGEST_NGRAM = 4
# Chinese and Japanese have no spaces, so there a character counts as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


@dataclass(frozen=True)
class Sketch:
    """One sentence, counted and embedded. It holds hashes, not the text."""

    identity: int
    words: Hashes
    embedding: NDArray[np.float32] | None

    @classmethod
    def of(cls, sentence: str, embedding: NDArray[np.float32] | None) -> "Sketch":
        words = _WORD.findall(sentence.casefold())
        hashes = np.array([murmurhash3_32(word, positive=True) for word in words], dtype=np.uint32)
        return cls(murmurhash3_32(" ".join(words), positive=True), hashes, embedding)


class Profile:
    """A body of text, summed from its sentences' sketches."""

    def __init__(self, sketches: Sequence[Sketch]) -> None:
        self.size = len(sketches)
        self.identities = np.unique([sketch.identity for sketch in sketches])
        embeddings = [sketch.embedding for sketch in sketches if sketch.embedding is not None]
        self.centroid = np.mean(embeddings, axis=0) if embeddings else None
        words = np.concatenate([np.zeros(0, np.uint32), *(sketch.words for sketch in sketches)])
        owners = np.repeat(np.arange(self.size), [len(sketch.words) for sketch in sketches])
        self.mean_words = len(words) / max(1, self.size)
        self.ngrams: dict[int, tuple[NDArray[np.uint64], NDArray[np.intp]]] = {}
        keys = words.astype(np.uint64)
        for order in range(1, _LONGEST_NGRAM + 1):
            within_a_sentence = owners[: len(keys)] == owners[order - 1 :]
            self.ngrams[order] = np.unique(keys[within_a_sentence], return_counts=True)
            keys = keys[:-1] * np.uint64(0x9E3779B97F4A7C15) + words[order:]


def compare(text: Profile, reference: Profile) -> Features:
    """Distances run from 0 (alike) up. Overlaps are the share of `text` that `reference` has too."""
    features = {
        f"js_{order}gram": _jensen_shannon(text, reference, order) for order in range(2, _LONGEST_NGRAM + 1)
    }
    features["sentence_overlap"] = _share_in(text.identities, reference.identities)
    features["word_overlap"] = _share_in(text.ngrams[1][0], reference.ngrams[1][0])
    if text.centroid is None or reference.centroid is None:
        return features | {"embedding_cosine": 1.0, "embedding_euclidean": 1.0}
    return features | {
        "embedding_cosine": float(distance.cosine(text.centroid, reference.centroid)),
        "embedding_euclidean": float(distance.euclidean(text.centroid, reference.centroid)),
    }


def _jensen_shannon(first: Profile, second: Profile, order: int) -> float:
    sides = first.ngrams[order], second.ngrams[order]
    if not all(len(keys) for keys, _ in sides):
        return 1.0
    union = np.union1d(sides[0][0], sides[1][0])
    counts = np.zeros((2, len(union)))
    for row, (keys, frequencies) in zip(counts, sides, strict=True):
        row[np.searchsorted(union, keys)] = frequencies
    # Rounding can leave the divergence of equal distributions just below zero.
    with np.errstate(invalid="ignore"):
        return float(np.nan_to_num(distance.jensenshannon(*counts, base=2)))


def _share_in(items: NDArray[np.generic], others: NDArray[np.generic]) -> float:
    return float(np.isin(items, others).mean()) if len(items) else 0.0
