"""One order for translation, whichever dialect it came in."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from anyio import to_thread

from tunegate.core import BASE, Model, TunegateError
from tunegate.core.access import Key
from tunegate.core.glossaries import find_glossary
from tunegate.core.records import GENERAL
from tunegate.engine import Glossary, TextOptions
from tunegate.engine.detection import Guess, detect
from tunegate.engine.languages import Language, language
from tunegate.gateway.callers import ANONYMOUS
from tunegate.gateway.library import Terms
from tunegate.gateway.memory import Memory
from tunegate.gateway.pairs import PIVOT, Leg
from tunegate.gateway.residents import Served
from tunegate.gateway.routing import Route, commonest, routes_of
from tunegate.gateway.service import Service

MOST_CANDIDATES = 4


@dataclass(frozen=True)
class Order:
    key: Key
    texts: Sequence[str]
    source: str | None
    """None to detect it, from all the texts together."""
    target: str
    domain: str | None = None
    options: TextOptions = field(default_factory=TextOptions)
    glossaries: Sequence[str] = ()
    contexts: Sequence[str] | None = None
    alternatives: int = 0
    best: bool = False
    quality: bool = False


@dataclass(frozen=True)
class Result:
    texts: Sequence[str]
    alternatives: Sequence[Sequence[str]]
    source: Guess
    version: str = BASE
    domain: str | None = None
    """If the router found one."""
    quality: Sequence[float | None] = ()


async def translate(service: Service, order: Order) -> Result:
    characters = sum(map(len, order.texts))
    with service.admission.place(characters * (order.alternatives + (MOST_CANDIDATES if order.best else 1))):
        guess = Guess(order.source, 100) if order.source else await source_of(service, order)
        source, target = language(guess.language), language(order.target)
        result = Result(order.texts, [[] for _ in order.texts], guess, quality=[None] * len(order.texts))
        if service.pairs(order.key).needs_no_model(source, target):
            return result
        *first, last = service.pairs(order.key).route(source, target)
        glossary = _glossary(service, order, source, target)
        for leg in first:
            result = await _run(service, replace(order, alternatives=0, quality=False), leg, "", glossary, result)
            glossary = glossary and glossary.of_translations
        result = await _run(service, order, last, target.region, glossary, result)
    service.callers.characters[order.key.id] += characters
    return result


async def source_of(service: Service, order: Order) -> Guess:
    sources = service.pairs(order.key).sources_for(language(order.target))
    guesses = await to_thread.run_sync(detect, "\n".join(order.texts), sources, [order.target])
    if not guesses:
        return Guess(sources[0] if sources else PIVOT.code, 0)
    served = next((each for each in sources if language(each).code == guesses[0].language), None)
    return guesses[0]._replace(language=served or guesses[0].language)


def named_glossary(service: Service, key: Key, wanted: str) -> Terms:
    held = service.library.glossaries if key is not ANONYMOUS else {}
    return held[find_glossary((terms.stored for terms in held.values()), key.tenant, wanted).id]


def _glossary(service: Service, order: Order, source: Language, target: Language) -> Glossary | None:
    pair = source.code, target.code
    if not order.glossaries:
        try:
            return (
                named_glossary(service, order.key, name).by_pair.get(pair) if (name := order.key.glossary) else None
            )
        except TunegateError:  # the key's default has been deleted
            return None
    named = [named_glossary(service, order.key, wanted) for wanted in order.glossaries]
    for terms in named:
        if pair not in terms.by_pair:
            raise TunegateError(f"The glossary {terms.stored.name!r} has no terms for {'-'.join(pair)}.")
    return Glossary.together([terms.by_pair[pair] for terms in named])


async def _run(
    service: Service, order: Order, leg: Leg, region: str, glossary: Glossary | None, before: Result
) -> Result:
    served, texts = await service.releases.get(leg.system), before.texts
    routes = await routes_of(
        texts, order.domain or order.key.domain, served.release, service.library.routers.get(leg.system)
    )
    options, memory = (
        replace(order.options, glossary=glossary),
        service.library.memories.get(leg.system) or Memory(),
    )
    places: dict[tuple[Route, str], list[int]] = defaultdict(list)
    for place, group in enumerate(zip(routes, order.contexts or [""] * len(texts), strict=True)):
        places[group].append(place)
    outputs, alternatives, quality = list(texts), list(before.alternatives), [0.0] * len(texts)

    async def within(group: tuple[Route, str]) -> None:
        (route, context), some = group, [texts[place] for place in places[group]]
        model = served.models[route.version]
        recalling = replace(options, recall=memory.recaller(route.domain, context, leg.target.code, region))
        done = await (
            _best(served, route.version, some, recalling) if order.best else _translated(model, some, recalling)
        )
        for place, output in zip(places[group], done, strict=True):
            outputs[place] = output
        if order.alternatives and (alternatives_async := getattr(model, "alternatives_async", None)):
            for place, others in zip(
                places[group], await alternatives_async(some, order.alternatives, options), strict=True
            ):
                alternatives[place] = [each for each in others if each != outputs[place]][: order.alternatives]
        if order.quality:
            for place, estimate in zip(
                places[group], await to_thread.run_sync(_able(model, "estimate"), some, done), strict=True
            ):
                quality[place] = round(estimate, 1)
        service.traffic.record(leg.system, route.domain, some, route.found)

    await (within(*places) if len(places) == 1 else asyncio.gather(*map(within, places)))
    main = commonest(routes) or Route(GENERAL, served.release.version_for(order.domain or GENERAL))
    return Result(outputs, alternatives, before.source, main.version, main.domain if main.found else None, quality)


async def _translated(model: Model, texts: Sequence[str], options: TextOptions) -> Sequence[str]:
    if hasattr(model, "translate_async"):
        return list(await model.translate_async(texts, options))
    return await to_thread.run_sync(model.predict, texts)


async def _best(served: Served, version: str, texts: Sequence[str], options: TextOptions) -> Sequence[str]:
    """The domain's own version comes first, and wins a tie. Other models come before other domains' versions."""
    if getattr(served.models[version], "rivals", None):  # it has a ranker that was trained for just those
        return await _translated(served.models[version], texts, options)
    best, names = (
        _able(served.models[version], "best"),
        [*dict.fromkeys([version, *served.models])][:MOST_CANDIDATES],
    )
    found = await asyncio.gather(*(_translated(served.models[name], texts, options) for name in names))
    return list(await to_thread.run_sync(best, texts, found))


def _able(model: Model, method: str) -> Any:
    if not hasattr(model, method):
        raise TunegateError("This pair's model cannot estimate the quality of a translation.")
    return getattr(model, method)
