"""Checks what a plugin's methods return, so that a fault is laid at the right door."""

import math
from typing import Annotated, Any

from pydantic import AfterValidator, Field, FiniteFloat, InstanceOf, TypeAdapter, ValidationError

from tunegate.core.errors import TunegateError, describe
from tunegate.core.records import Forecast
from tunegate.core.tactics import Start, Terms


def _ordered(forecast: Forecast) -> Forecast:
    if not all(map(math.isfinite, forecast)) or [*forecast] != sorted(forecast):
        raise ValueError("a forecast is three finite numbers: low, median and high, in that order")
    return forecast


def _sound(terms: Terms) -> Terms:
    if not all(
        0 <= each < math.inf
        for each in (
            terms.seconds,
            terms.price,
            terms.min_new,
            terms.latency or 0,
            terms.fee,
            terms.seconds_a_segment,
        )
    ):
        raise ValueError("terms are finite and not negative")
    return terms


_Forecast = Annotated[Forecast, AfterValidator(_ordered)]
_FORECASTS: TypeAdapter[Any] = TypeAdapter(list[dict[str, _Forecast]])
_SHAPES: dict[str, TypeAdapter[Any]] = {
    "prior": TypeAdapter(_Forecast | dict[str, _Forecast]),
    "terms": TypeAdapter(Annotated[Terms, AfterValidator(_sound)]),
    "start": TypeAdapter(InstanceOf[Start] | None),
    "probe": TypeAdapter(dict[str, dict[str, float]]),
    "measure": TypeAdapter(dict[str, float]),
    "gains": _FORECASTS,
    "course": _FORECASTS,
    "seconds": TypeAdapter(Annotated[FiniteFloat, Field(ge=0)] | None),
}


def checked_answer(member: str, answer: Any) -> Any:
    try:
        return _SHAPES[member].validate_python(answer) if member in _SHAPES else answer
    except ValidationError as error:
        raise TunegateError(f"its {member} is not as the Protocol says: {describe(error)}") from None
