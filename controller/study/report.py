"""A simulation as one HTML page that needs no script and no network."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from statistics import fmean
from typing import Any

import jinja2

from tunegate.controller.study.accuracy import Prediction

_MOST_TICKS = 6


class Axis:
    """Maps values onto a stretch of a plot, between round numbers."""

    def __init__(self, values: Iterable[float], start: float, end: float) -> None:
        every = [0.0, *values]
        low, high = min(every), max(*every, min(every) + 1)
        unit = 10 ** math.floor(math.log10((high - low) / _MOST_TICKS))
        stride = next(unit * times for times in (1, 2, 5, 10) if (high - low) / (unit * times) <= _MOST_TICKS)
        self.ticks = [round(n * stride, 6) for n in range(math.floor(low / stride), math.ceil(high / stride) + 1)]
        self.start, self.end = start, end

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return float(round(self.start + share * (self.end - self.start), 1))


def grid_means(cells: Sequence[Mapping[str, Mapping[str, Any]]]) -> dict[str, dict[str, float]]:
    keys = "cost", "adaptations", "seconds", "mean_gain"
    return {name: {key: fmean(cell[name][key] for cell in cells) for key in keys} for name in cells[0]}


def render(
    result: Mapping[str, Any], costs: Mapping[str, Sequence[float]], predictions: Mapping[str, Sequence[Prediction]]
) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    spent = {name: [0.0, *itertools.accumulate(steps)] for name, steps in costs.items()}
    return template.render(result, grid=result.get("grid"), spent=spent, predictions=predictions, Axis=Axis)
