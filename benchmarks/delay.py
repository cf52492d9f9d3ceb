"""The errors of the delayed, ATC and CB-ATC estimates of a step's TPR and TNR, by the delay of the labels.

python -m benchmarks.delay TABLE --label COLUMN [--time COLUMN] [--step N]

Six models are made along the stream, and each is followed to its end.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from tunegate.core import Answers, Example
from tunegate.plugins.classifier.confusion import confusion, rates
from tunegate.plugins.classifier.first_table import new_setup
from tunegate.plugins.classifier.monitor import ClassifierMonitor
from tunegate.plugins.classifier.options import Options
from tunegate.plugins.classifier.training import train
from tunegate.plugins.tabular.tables import read_units

_DELAYS = (1, 2, 4, 8)
_MODELS = 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--label", required=True)
    parser.add_argument("--time")
    parser.add_argument("--step", type=int)
    setup = new_setup("benchmark", options := Options(**vars(parser.parse_args())))
    units = sorted(read_units(options.table, setup.columns).examples, key=lambda unit: unit.position or 0)
    examples, monitor = [Example(id, "", *unit[:2]) for id, unit in enumerate(units)], ClassifierMonitor(setup)
    steps, errors = [*monitor.timeline(examples, 0, []).steps.values()], defaultdict(list)
    for made in (len(steps) * number // (_MODELS + 2) for number in range(1, _MODELS + 1)):
        model = train(setup, examples[: steps[made][0].id][-setup.window :], 2, made)
        later = [Answers(step, model.predict([each.input for each in step])) for step in steps[made:]]
        for delay in _DELAYS:
            for labelled, latest in zip(later, later[delay:], strict=False):
                real = rates(confusion(latest.outputs, latest.examples).sum(0))
                for name, estimate in monitor.present(labelled, [], latest.outputs).items():
                    if name.startswith("estimate."):
                        _, method, metric = name.split(".")
                        errors[delay, metric, method].append(abs(estimate - real[metric]))
    for delay in _DELAYS:
        found = (f"{key[1]} {key[2]} {fmean(it):.2f}" for key, it in sorted(errors.items()) if key[0] == delay)
        print(f"delay {delay}: {', '.join(found)}")


if __name__ == "__main__":
    main()
