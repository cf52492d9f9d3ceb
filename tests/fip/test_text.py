from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon

from tunegate.fip.text import Profile, Sketch, compare

bodies = st.lists(st.lists(st.sampled_from("abc"), max_size=7).map(" ".join), max_size=6)


def profile(sentences, embedding=(1, 0)):
    return Profile([Sketch.of(sentence, np.array(embedding, np.float32)) for sentence in sentences])


def test_overlaps_and_embedding_distances():
    found = compare(profile(["The cat sat.", "A dog ran."]), profile(["the CAT sat"], embedding=(0, 1)))
    assert (found["sentence_overlap"], found["word_overlap"]) == (0.5, 0.5)
    assert (found["embedding_cosine"], found["embedding_euclidean"]) == pytest.approx((1, 2**0.5))


@given(bodies, bodies, st.integers(2, 4))
def test_ngram_distances_equal_those_of_plain_counts(first, second, order):
    counts = [
        Counter(
            tuple(words[at : at + order]) for words in map(str.split, body) for at in range(len(words) - order + 1)
        )
        for body in (first, second)
    ]
    ngrams = list(counts[0] | counts[1])
    expected = jensenshannon(*([side[each] for each in ngrams] for side in counts), base=2) if all(counts) else 1
    assert compare(profile(first), profile(second))[f"js_{order}gram"] == pytest.approx(expected, abs=1e-6)
