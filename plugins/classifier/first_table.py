"""Fixes a system's columns and its step from its first table."""

import itertools
import statistics
from collections import Counter
from collections.abc import Sequence

from tunegate.core import Example, TunegateError, Unit
from tunegate.plugins.classifier.model import Logged
from tunegate.plugins.classifier.options import FRESH_STEPS, Bounds, Options, Setup
from tunegate.plugins.classifier.steps import seconds_of
from tunegate.plugins.tabular.schema import Roles

_RARER_A_STEP = 100
_LEAST_ROWS_A_STEP = 500
_ROUND_STEPS = ("1m", "10m", "1h", "3h", "6h", "12h", "1d", "2d", "1w", "2w", "4w", "13w", "26w", "52w")
_EARLIEST_DATE = 1e8  # a smaller time is taken for a count, not for seconds since 1970
_STEPS_IN_VIEW = 3


def new_setup(name: str, chosen: Options) -> Setup:
    from tunegate.plugins.tabular.tables import infer_schema, read_units

    if not chosen.table:
        raise TunegateError(f"{name} needs a table to start from. See 'tunegate systems add --help'.")
    schema = infer_schema(chosen.table, chosen)
    units = [each for each in read_units(chosen.table, schema).examples if None not in each[:2]]
    units.sort(key=lambda unit: unit.position or 0)
    positives = sum(unit.label for unit in units)
    if not (rarer := min(positives, len(units) - positives)):
        raise TunegateError(f"{chosen.table} has no whole rows of both classes of {schema.label!r}.")
    step, rows = _step(chosen, units, max(_LEAST_ROWS_A_STEP, _RARER_A_STEP * len(units) // rarer))
    fixed: dict[str, object] = {
        "schema": schema,
        "step": step,
        "rows_a_step": rows,
        "origin": _origin(step, units[0]),
    }
    if "window" not in chosen.model_fields_set:
        fixed["window"] = min(2_000_000, max(chosen.window, _STEPS_IN_VIEW * rows))
    if schema.score:
        first = [Example(0, "", *unit[:2]) for unit in units[: FRESH_STEPS * rows]]
        fixed["fresh"] = Logged(schema.score, chosen.threshold).rates_on(first)
    return _checked(Setup.model_validate(chosen.model_dump() | fixed))


def kept_setup(chosen: Options, before: Setup) -> Setup:
    if chosen.step not in (None, before.step):
        raise TunegateError(f"The step stays {before.step}, as the record of each step's quality rests on it.")
    for role in (each for each in Roles.model_fields if getattr(chosen, each) != getattr(before, each)):
        raise TunegateError(f"{role} cannot change, as the stored rows rest on it. Add a system of another name.")
    changes = chosen.model_dump(exclude={"step", *{"window"} - chosen.model_fields_set})
    if chosen.threshold != before.threshold:
        changes["fresh"] = {}
    return _checked(Setup.model_validate(before.stored() | changes))


def _step(chosen: Options, units: Sequence[Unit], enough: int) -> tuple[int | str, int]:
    """And about how many rows it has."""
    first, last = units[0].position or 0, units[-1].position or 0
    if isinstance(chosen.step, int):
        return chosen.step, chosen.step
    if abs(first) < _EARLIEST_DATE > abs(last) or last == first:
        if chosen.step:
            raise TunegateError(f"A step of {chosen.step} needs a time column of dates. Give a number of rows.")
        return enough, enough
    # Medians, so that neither a placeholder date nor a pause fixes a wrong step for good.
    times = [unit.position or 0 for unit in units]
    grain = statistics.median(later - earlier for earlier, later in itertools.pairwise(dict.fromkeys(times)))

    def rows_in(step: str) -> int:
        length, origin = seconds_of(step), _origin(step, units[0])
        spans = [(time - origin) // length for time in times]
        return statistics.median_low(map(Counter(spans).__getitem__, spans))

    fitting = (it for it in _ROUND_STEPS if seconds_of(it) >= grain and rows_in(it) >= enough)
    step = chosen.step or next(fitting, _ROUND_STEPS[-1])
    if seconds_of(step) < grain:
        raise TunegateError(f"A step of {step} is shorter than the usual gap between the table's times.")
    if (rows := rows_in(step)) < 100:
        raise TunegateError(f"A step of {step} has about {rows} rows. Give one with 100 or more.")
    return step, rows


def _origin(step: int | str, first: Unit) -> float:
    """The midnight before the first row, so that steps are whole hours, days or weeks."""
    return (first.position or 0) // 86400 * 86400 if isinstance(step, str) else 0.0


def _checked(setup: Setup) -> Setup:
    if setup.window < 2 * setup.rows_a_step:
        raise TunegateError(f"The window must hold two steps, which is {2 * setup.rows_a_step:,} rows.")
    for column, condition in (each for rule in setup.rules for each in rule.items()):
        is_range = isinstance(condition, Bounds)
        if column not in (known := setup.columns.numbers if is_range else setup.columns.texts):
            sort = "number" if is_range else "text"
            raise TunegateError(f"A rule needs {column!r} to be a {sort} column. Those are: {', '.join(known)}.")
    return setup
