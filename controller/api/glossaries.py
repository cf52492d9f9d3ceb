"""Routes that change glossaries. They change translations, so they need the scope `feedback`."""

import threading
from typing import Annotated, Any

from fastapi import APIRouter, Depends

from tunegate.controller.api.callers import Teacher
from tunegate.controller.releasing import publish_access
from tunegate.controller.workspace import Workspace
from tunegate.core import TunegateError
from tunegate.core.access import Tenant
from tunegate.core.glossaries import MOST_ENTRIES, MOST_GLOSSARIES, GlossaryChange, StoredGlossary, find_glossary


def _owner(key: Teacher, tenant: Tenant | None = None) -> str | None:
    if tenant not in (None, key.tenant) and (key.tenant or "admin" not in key.scopes):
        raise TunegateError("This API key cannot act for that tenant.", 403)
    return tenant or key.tenant


Owner = Annotated[str | None, Depends(_owner)]


def _changed(glossary: StoredGlossary, change: GlossaryChange) -> StoredGlossary:
    by_pair = {(each.source, each.target): each for each in glossary.dictionaries}
    for each in change.dictionaries:
        before = glossary.entries(each.source, each.target) if change.merge else {}
        by_pair[each.source, each.target] = each.model_copy(update={"entries": before | each.entries})
    if sum(len(each.entries) for each in by_pair.values()) > MOST_ENTRIES:
        raise TunegateError(f"The glossary is over the limit of {MOST_ENTRIES:,} entries.")
    dictionaries = [each for each in by_pair.values() if each.entries]
    news = {"name": change.name or glossary.name, "revision": glossary.revision + 1, "dictionaries": dictionaries}
    return glossary.model_copy(update=news)


def _summary(glossary: StoredGlossary) -> dict[str, Any]:
    counts = {f"{each.source}-{each.target}": len(each.entries) for each in glossary.dictionaries}
    return {**glossary.model_dump(include={"id", "name", "tenant", "created"}), "entries": counts}


def routes(workspace: Workspace) -> APIRouter:
    router, changing = APIRouter(), threading.Lock()

    def keep(id: str, glossary: StoredGlossary | None) -> None:
        others = {other: each for other, each in workspace.glossaries.items() if other != id}
        if glossary:
            workspace.store.write(glossary.artifact, glossary)
            workspace.knowledge.glossaries.save(glossary)
        else:
            workspace.knowledge.glossaries.remove(id)
        workspace.glossaries = others | ({id: glossary} if glossary else {})

    @router.get("/glossaries")
    def glossaries(owner: Owner) -> dict[str, Any]:
        return {"glossaries": [_summary(each) for each in workspace.glossaries.values() if each.tenant == owner]}

    @router.post("/glossaries")
    def change(owner: Owner, given: GlossaryChange, glossary: str | None = None) -> dict[str, Any]:
        """Makes a new one if none is named."""
        with changing:
            if glossary is not None:
                before = find_glossary(workspace.glossaries.values(), owner, glossary)
            elif sum(each.tenant == owner for each in workspace.glossaries.values()) >= MOST_GLOSSARIES:
                raise TunegateError(f"There are {MOST_GLOSSARIES:,} glossaries, which is the limit. Delete one.")
            else:
                before = StoredGlossary(name=given.name or "unnamed", tenant=owner)
            keep(before.id, after := _changed(before, given))
        publish_access(workspace)
        return _summary(after)

    @router.post("/glossaries/delete")
    def delete(owner: Owner, glossary: str) -> dict[str, Any]:
        with changing:
            found = find_glossary(workspace.glossaries.values(), owner, glossary)
            keep(found.id, None)
        publish_access(workspace)
        return _summary(found)

    return router
