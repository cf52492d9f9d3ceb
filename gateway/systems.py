"""`/systems/{name}/predict`, `/labels` and `/scores`: any system that is not a translator."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field
from pydantic_core import from_json, to_json

from tunegate.core import Rows, Spec, TunegateError, Unit
from tunegate.core.access import Key, system_name, tenant_of
from tunegate.core.http import read_body
from tunegate.core.records import GENERAL, Feedback
from tunegate.gateway.parameters import described
from tunegate.gateway.service import Service

MOST_ROWS = 10_000
MOST_BYTES = 16 * 2**20
_BYTES_WORTH_A_THREAD = 2**12


class RowsRequest(BaseModel):
    """A bare list of rows, or one bare row, is taken too."""

    rows: list[Any] = Field(min_length=1, max_length=MOST_ROWS)


class PlainRows:
    """For a kind that has no `Rows` of its own."""

    def inputs(self, rows: Sequence[Any]) -> Sequence[Any]:
        return rows

    def answers(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> Sequence[Any]:
        return outputs

    def ids(self, inputs: Sequence[Any]) -> Sequence[str]:
        return []

    def units(self, rows: Sequence[Any]) -> Sequence[Unit]:
        for number, row in enumerate(rows):
            if not (isinstance(row, dict) and row.keys() >= {"input", "label"}):
                raise TunegateError(f"Invalid request: rows.{number} needs an input and a label.")
        return [Unit(row["input"], row["label"]) for row in rows]


def _labelled(spec: Spec, rows: Rows, given: list[Any]) -> Sequence[Unit]:
    units = rows.units(given)
    for number, unit in enumerate(units, 1):
        if unit.id and unit.label is None:
            raise TunegateError(f"Row {number} has no label. Send rows that wait for one to /systems/NAME/scores.")
    return units


def routes(service: Service) -> APIRouter:
    router, known = APIRouter(), dict[str, tuple[Spec, Rows]]()

    def find(name: str | None, key: Key) -> tuple[Spec, Rows]:
        snapshot = service.releases.snapshot
        own = {it: each.spec for it, each in snapshot.systems.items() if tenant_of(it) == key.tenant}
        own = {it: spec for it, spec in own.items() if not spec.languages}
        wanted = system_name(key.tenant, name) if name else next(iter(own)) if len(own) == 1 else ""
        if not (spec := own.get(wanted) or own.get(wanted.lower())):
            if wanted in snapshot.unavailable and tenant_of(wanted) == key.tenant:
                raise TunegateError(f"{wanted} is not available. {snapshot.unavailable[wanted]}", 503)
            fault = f"There is no system {name[:80]!r} that takes rows" if name else "Name a system with ?system="
            raise TunegateError(f"{fault}. Served: {', '.join(own) or 'none'}.", 404 if name else 400)
        if spec.name not in known or (known[spec.name][0] is not spec and known[spec.name][0] != spec):
            known[spec.name] = spec, getattr(service.kind_of(spec), "rows", lambda _: PlainRows())(spec)
        known[spec.name] = spec, known[spec.name][1]
        return known[spec.name]

    @router.post("/systems/{name}/predict", openapi_extra=described(RowsRequest))
    async def predict(request: Request, name: str) -> Response:
        spec, rows = find(name, service.callers.admit(request, None, "translate"))
        if spec.served_elsewhere:
            raise TunegateError(
                f"{name} is served elsewhere. Send what it answered to /systems/{name}/scores.", 409
            )
        body = await read_body(request, MOST_BYTES)
        with service.admission.place(len(body) // 8):
            served = await service.releases.get(spec.name)
            if served.release.number < 0:  # what is loaded in its place may pass every row
                raise TunegateError(f"The model of {name} cannot be loaded. 'tunegate status' says why.", 503)
            version = served.release.version_for(GENERAL)
            model = served.models[version]

            def answer() -> bytes:
                inputs = rows.inputs(_rows_in(body))
                answers = rows.answers(inputs, model.predict(inputs))
                service.traffic.record_rows(spec.name, inputs, rows.ids(inputs))
                return to_json({"predictions": answers, "version": version})

            is_quick = len(body) < _BYTES_WORTH_A_THREAD and getattr(model, "quick", False)
            return Response(
                answer() if is_quick else await to_thread.run_sync(answer), media_type="application/json"
            )

    async def store(
        request: Request, name: str | None, read: Callable[[Spec, Rows, list[Any]], Sequence[Unit]]
    ) -> int:
        spec, rows = find(name, service.callers.admit(request, None, "feedback"))
        body = await read_body(request, MOST_BYTES)

        def event() -> tuple[Feedback, int]:
            units = read(spec, rows, given := _rows_in(body))
            return Feedback(
                system=spec.name, rows=[(*it[:2], it.context, it.position, it.id) for it in units]
            ), len(given)

        feedback, count = await to_thread.run_sync(event)
        if retry_key := request.headers.get("idempotency-key"):
            feedback.id = hashlib.sha256(f"{retry_key}\n{spec.name}\n".encode() + body).hexdigest()
        if feedback.rows:
            await service.teach(feedback)
        return count

    @router.post("/systems/{system}/labels", openapi_extra=described(RowsRequest))
    async def labels(request: Request, system: str) -> dict[str, int]:
        return {"accepted": await store(request, system, _labelled)}

    @router.post("/labels", openapi_extra=described(RowsRequest))
    async def labels_of_any(request: Request, system: str | None = None) -> dict[str, int]:
        return {"accepted": await store(request, system, _labelled)}

    @router.post("/systems/{name}/scores", openapi_extra=described(RowsRequest))
    async def scores(request: Request, name: str) -> dict[str, int]:
        def logged(spec: Spec, rows: Rows, given: list[Any]) -> Sequence[Unit]:
            """Only those with ids can meet their labels, so only they are stored."""
            inputs = rows.inputs(given)
            units = rows.units(given) if rows.ids(inputs) else []
            service.traffic.record_rows(spec.name, inputs, [])
            return units

        return {"accepted": await store(request, name, logged)}

    return router


def _rows_in(body: bytes) -> list[Any]:
    try:
        given = from_json(body)
    except ValueError as error:
        raise TunegateError(f"Invalid request: the body is not JSON ({error}).") from None
    rows = given["rows"] if isinstance(given, dict) and isinstance(given.get("rows"), list) else given
    rows = rows if isinstance(rows, list) else [rows]
    if not 0 < len(rows) <= MOST_ROWS:
        raise TunegateError(f"A request has from 1 to {MOST_ROWS:,} rows.", 413 if rows else 400)
    return rows
