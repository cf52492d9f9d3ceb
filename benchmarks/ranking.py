"""System selection on tables of scored outputs, as in docs/selection.md.

python benchmarks/ranking.py TABLE... [--target chrf] [--embed] [--unseen]
"""

import argparse
import random
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tunegate.plugins.ranking.command import EMBEDDER, cells, labelled
from tunegate.plugins.ranking.evaluation import BASELINE, Trial, cross_validate, summary, trials
from tunegate.plugins.ranking.features import Extractor
from tunegate.plugins.ranking.neural import Embedder
from tunegate.plugins.ranking.ranker import Ranker
from tunegate.plugins.ranking.segments import Segment, identity
from tunegate.plugins.ranking.training import Lessons, scores_of


def for_development(segment: Segment) -> bool:
    """The third of the sources whose results chose the features and the settings. The tables leave it out."""
    return identity(segment.source) % 3 == 0


def only(segment: Segment, systems: Sequence[str]) -> Segment:
    kept = [place for place, system in enumerate(segment.systems) if system in systems]
    outputs, scores, names = (
        [each[at] for at in kept] for each in (segment.outputs, segment.scores, segment.systems)
    )
    return Segment(segment.source, outputs, scores, segment.reference, names)


def among_unseen(segments: Sequence[Segment], extractor: Extractor) -> list[Trial]:
    """Trains on half of the systems in the development third, and picks among the other half in the rest.

    Training knows none of these, so its "best system" is merely the first. Compare with the one in hindsight.
    """
    systems, found = sorted(segments[0].systems), []
    scored = [each for each, score in zip(segments, scores_of(segments), strict=True) if not np.isnan(score).any()]
    for seed in range(3):
        half = random.Random(seed).sample(systems, len(systems) // 2)
        rest = [system for system in systems if system not in half]
        for seen, unseen in (half, rest), (rest, half):
            lessons = Lessons.of([only(each, seen) for each in segments if for_development(each)], (), extractor)
            tested = [only(each, unseen) for each in scored if not for_development(each)]
            found += trials(lessons, tested, scores_of(tested))
    return found


def show(found: Sequence[Trial]) -> None:
    print("| Selector | Score | Kendall | Pairwise | With ties | Best pick | Gap closed | 95% interval |")
    print("| --- |" + " --: |" * 7)
    for name, row in summary(found)["selectors"].items():
        print("|", " | ".join([name, *cells(row)]), "|")


def show_noise(found: Sequence[Trial]) -> None:
    """An oracle that may only swap the best system's output for the very same text gains nothing real."""
    same, differing, gain, gap = 0, 0, 0.0, 0.0
    for trial in found:
        outputs, scores, first = np.array(trial.segment.outputs), trial.scores, trial.merits[BASELINE].argmax()
        twins = np.triu(outputs[:, None] == outputs, 1)
        same, differing = same + twins.sum(), differing + (twins & (scores[:, None] != scores)).sum()
        gain, gap = (
            gain + scores[outputs == outputs[first]].max() - scores[first],
            gap + scores.max() - scores[first],
        )
    print(f"\nOf {same:,} pairs of identical outputs, {differing / max(same, 1):.0%} differ in score.")
    print(f"Choosing among copies of the best system's output, the oracle closes {gain / gap:.0%} of the gap.")


def show_times(segments: Sequence[Segment]) -> None:
    started = time.process_time()
    ranker = Ranker.train(segments)
    trained = time.process_time()
    for segment in segments:
        ranker.best([segment.source], [segment.outputs])
    each = (time.process_time() - trained) / sum(len(segment.outputs) for segment in segments)
    print(f"Training takes {trained - started:.1f} CPU s, and `best` {1000 * each:.2f} ms a candidate.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--target", choices=["human", "chrf"])
    parser.add_argument("--embed", action="store_true")
    parser.add_argument("--unseen", action="store_true", help="pick among systems that training did not see")
    options = parser.parse_args()
    extractor = Extractor(embedder=Embedder.named(EMBEDDER) if options.embed else None)
    for table in options.tables:
        segments, target = labelled(table, options.target)
        everything = (among_unseen if options.unseen else cross_validate)(segments, extractor)
        found = [trial for trial in everything if not for_development(trial.segment)]
        print(f"\n{table.name}, {target} scores, {len(found):,} choices\n")
        show(found)
        for name, row in summary(everything)["selectors"].items():
            if name.startswith(("consensus", "pairwise")) and not options.unseen:
                print(f"With the development third, {name} closes", "{} ({})".format(*cells(row)[-2:]))
        if target == "human" and not (options.unseen or options.embed):
            show_noise(found)
            show_times(segments)


if __name__ == "__main__":
    main()
