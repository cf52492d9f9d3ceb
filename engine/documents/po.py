"""Gettext catalogs: messages with no translation get a fuzzy one."""

from collections.abc import Sequence

from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from tunegate.core.errors import TunegateError
from tunegate.engine.documents.declared_language import require_language
from tunegate.engine.documents.document import Document
from tunegate.engine.documents.po_file import PLURAL_CONTEXT, PluralRule, Unit, plural_rule, read_po
from tunegate.engine.languages import primary_language


def open_po(content: bytes, target: str) -> Document:
    catalog = read_po(content)
    language = catalog.parseheader().get("Language", "")
    require_language(language, target, "target")
    header = {"Language": language or target.replace("-", "_"), "Content_Type": "text/plain; charset=UTF-8"}
    units = [unit for unit in catalog.unit_iter() if unit.source and not any(_strings(unit.target))]

    takes_singular: list[bool] = []
    if any(unit.hasplural() for unit in units):
        if not (rule := plural_rule(catalog)):
            rule = _usual_rule(target)
            header["Plural_Forms"] = f"nplurals={rule.forms}; plural={rule.expression};"
        # A lone form serves every number, so it needs the plural's placeholder.
        takes_singular = [rule.forms > 1 and index == rule.index(1) for index in range(rule.forms)]
    catalog.updateheader(add=True, **header)
    catalog.encoding = "utf-8"

    def assemble(translations: Sequence[str]) -> bytes:
        remaining = iter(translations)
        for unit in units:
            singular = next(remaining)
            if unit.hasplural():
                plural = next(remaining)
                unit.target = [singular if chosen else plural for chosen in takes_singular]
            else:
                unit.target = singular
            unit.markfuzzy()  # so that an import never takes it for a correction
        return bytes(catalog)

    texts = [text for unit in units for text in _strings(unit.source)]
    return Document(
        texts, assemble, contexts=[context for unit in units for context in _contexts(unit)], target=language
    )


def _strings(message: object) -> list[str]:
    return [str(form) for form in getattr(message, "strings", [message])]


def _contexts(unit: Unit) -> list[str]:
    context = unit.getcontext()
    singular, *plurals = _strings(unit.source)
    return [context, *(context + PLURAL_CONTEXT if plural == singular else context for plural in plurals)]


def _usual_rule(language: str) -> PluralRule:
    try:
        usual = get_plural(primary_language(language) if language != "pt-BR" else "pt_BR")
    except (UnknownLocaleError, ValueError):
        raise TunegateError(f"No plural rule is known for {language}. Add Plural-Forms to the header.") from None
    return PluralRule(usual.num_plurals, usual.plural_expr)
