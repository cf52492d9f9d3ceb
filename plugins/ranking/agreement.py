"""Pseudo-reference features: each candidate scored against the others."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from tunegate.plugins.ranking.overlap import character_overlaps, f_score, mean_of_others, overlaps
from tunegate.plugins.ranking.segments import Columns, Floats
from tunegate.plugins.ranking.text import Text


def agreement(outputs: Sequence[Text]) -> tuple[Columns, Floats]:
    """Also the chrF, from 0 to 1, of each against each."""
    others = max(len(outputs) - 1, 1)
    precision, recall = character_overlaps([output.raw for output in outputs])
    chrf = f_score(precision, recall)
    bleu = f_score(*overlaps([np.array(output.hashes, np.uint32) for output in outputs], 4), beta=1)
    edits = np.array([[Levenshtein.normalized_similarity(a.stems, b.stems) for b in outputs] for a in outputs])
    stems = [set(output.stems) for output in outputs]
    votes = Counter(stem for each in stems for stem in each)
    agreed = {stem for stem, count in votes.items() if count > len(outputs) / 2}
    lengths = np.log([len(output.raw) + 5 for output in outputs])
    columns = {
        "chrF agreement": mean_of_others(chrf),
        "chrF precision": mean_of_others(precision),
        "nearest chrF": (chrf * (1 - np.eye(len(outputs)))).max(1),
        "word agreement": mean_of_others(bleu),
        "edit agreement": mean_of_others(edits),
        "twins": mean_of_others((edits == 1).astype(float)),
        "own words": np.array([sum(votes[stem] == 1 for stem in each) / max(len(each), 1) for each in stems]),
        "word votes": np.array([sum(votes[stem] - 1 for stem in each) / max(len(each), 1) for each in stems])
        / others,
        "agreed words missed": np.array([len(agreed - each) / max(len(agreed), 1) for each in stems]),
        "shorter than most": (np.median(lengths) - lengths).clip(0),
        "longer than most": (lengths - np.median(lengths)).clip(0),
    }
    return columns, chrf
