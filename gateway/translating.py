"""One order for translation, whichever dialect it came in."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from anyio import to_thread

from tunegate.core import BASE, TunegateError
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
from tunegate.gateway.service import Service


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


@dataclass(frozen=True)
class Result:
    texts: Sequence[str]
    alternatives: Sequence[Sequence[str]]
    source: Guess
    version: str = BASE


async def translate(service: Service, order: Order) -> Result:
    characters = sum(map(len, order.texts))
    with service.admission.place(characters * (1 + order.alternatives)):
        guess = Guess(order.source, 100) if order.source else await source_of(service, order)
        source, target = language(guess.language), language(order.target)
        result = Result(order.texts, [[] for _ in order.texts], guess)
        if service.pairs(order.key).needs_no_model(source, target):
            return result
        *first, last = service.pairs(order.key).route(source, target)
        glossary = _glossary(service, order, source, target)
        for leg in first:
            result = await _run(service, replace(order, alternatives=0), leg, "", glossary, result)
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
    served, domain = await service.releases.get(leg.system), order.domain or order.key.domain or GENERAL
    version, texts = served.release.version_for(domain), before.texts
    model, options = served.models[version], replace(order.options, glossary=glossary)
    memory = service.library.memories.get(leg.system) or Memory()
    places: dict[str, list[int]] = defaultdict(list)
    for place, context in enumerate(order.contexts or [""] * len(texts)):
        places[context].append(place)
    outputs, alternatives = list(texts), before.alternatives

    async def within(context: str) -> None:
        some = [texts[place] for place in places[context]]
        if translate_async := getattr(model, "translate_async", None):
            recall = memory.recaller(domain, context, leg.target.code, region)
            done = await translate_async(some, replace(options, recall=recall))
        else:
            done = await to_thread.run_sync(model.predict, some)
        for place, output in zip(places[context], done, strict=True):
            outputs[place] = output

    await (within(*places) if len(places) == 1 else asyncio.gather(*map(within, places)))
    if order.alternatives and (alternatives_async := getattr(model, "alternatives_async", None)):
        found = zip(outputs, await alternatives_async(texts, order.alternatives, options), strict=True)
        alternatives = [[each for each in others if each != best][: order.alternatives] for best, others in found]
    service.traffic.record(leg.system, domain, texts)
    return Result(outputs, alternatives, before.source, version)
