"""`keys` and `glossaries`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from tunegate.cli.options import AsJson, DomainName, SystemName
from tunegate.cli.output import emit, moment, say, table

app = typer.Typer()
keys = typer.Typer(help="Make, list and revoke API keys.", invoke_without_command=True)
glossaries = typer.Typer(help="Add, list and delete glossaries.", invoke_without_command=True)
app.add_typer(keys, name="keys")
app.add_typer(glossaries, name="glossaries")

TenantName = Annotated[str | None, typer.Option(help="Whose data it is. Tenants share nothing but base models.")]


def _admin(method: str, route: str, body: Any = None, **query: Any) -> Any:
    from tunegate.cli.client import Client

    return Client().admin(method, route, body, **query)


@keys.callback()
def keys_alone(context: typer.Context, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        list_keys(as_json)


@keys.command()
def create(
    name: Annotated[str, typer.Argument(help="What it is for.")] = "",
    scope: Annotated[
        list[str] | None, typer.Option(help="translate (default), feedback or admin. Repeatable.")
    ] = None,
    tenant: TenantName = None,
    domain: DomainName = None,
    glossary: Annotated[str | None, typer.Option(help="The name or id of its default glossary.")] = None,
    rate: Annotated[int | None, typer.Option(help="Requests a minute.")] = None,
    adopt: Annotated[str | None, typer.Option(help="An existing key to take over; - reads standard input.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make a key. Only its hash is kept, so it is shown this once."""
    body = {
        "name": name,
        "scopes": sorted({part.strip().lower() for each in scope or ["translate"] for part in each.split(",")}),
        "tenant": tenant,
        "domain": domain,
        "glossary": glossary,
        "requests_per_minute": rate,
        "secret": sys.stdin.readline().strip() if adopt == "-" else adopt,
    }
    made = _admin("POST", "keys", body)
    emit(made, as_json, lambda _: say(f"Key {made['id']} ({', '.join(made['scopes'])}): {made['key']}"))


@keys.command("list")
def list_keys(as_json: AsJson = False) -> None:
    """List the keys, without their secrets."""
    found, columns = _admin("GET", "keys"), ("id", "name", "tenant", "domain", "glossary")
    rows = [
        (*(it[name] for name in columns), " ".join(it["scopes"]), moment(it["created"])) for it in found["keys"]
    ]
    emit(found, as_json, lambda _: table((*columns, "scopes", "created"), rows))


@keys.command()
def revoke(key: Annotated[str, typer.Argument(help="Its id or name.")], as_json: AsJson = False) -> None:
    """Revoke a key, on every replica."""
    revoked = _admin("POST", "keys/revoke", key=key)
    emit(revoked, as_json, lambda _: say(f"Revoked {revoked['id']}."))


@glossaries.callback()
def glossaries_alone(context: typer.Context, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        list_glossaries(None, as_json)


@glossaries.command()
def add(
    file: Annotated[Path, typer.Argument(help="TBX, CSV, TSV, JSON Lines or xlsx.")],
    name: Annotated[str | None, typer.Option(help="Default: the file's.")] = None,
    system: SystemName = None,
    as_json: AsJson = False,
) -> None:
    """Make a glossary of a file's terms, or replace that pair's terms in the glossary of this name."""
    from tunegate.cli.client import Client
    from tunegate.core import TunegateError
    from tunegate.core.access import tenant_of
    from tunegate.core.readers import format_of
    from tunegate.core.registry import Registry
    from tunegate.core.settings import load_settings
    from tunegate.engine.languages import language

    settings, entries = load_settings(), dict[str, str]()
    client = Client(settings)
    if not (spec := client.spec(system)).languages:
        raise TunegateError(f"{spec.name} does not translate.")
    reading = format_of(file, Registry(settings).readers.values(), "glossary").read(file, spec)
    for term, translation in (map(" ".join, map(str.split, unit[:2])) for unit in reading.examples):
        if entries.setdefault(term, translation) != translation:
            reading.skipped["a term's second translation"] += 1
    if not entries:
        raise TunegateError(f"{file} holds no terms.")
    name, tenant, (source, target) = name or file.stem, tenant_of(spec.name), spec.languages
    exists = any(each["name"] == name for each in client.admin("GET", "glossaries", tenant=tenant)["glossaries"])
    terms = {"source": language(source).code, "target": language(target).code, "entries": entries}
    body = {"name": name, "dictionaries": [terms]}
    made = client.admin("POST", "glossaries", body, tenant=tenant, glossary=name if exists else None)
    skipped = "".join(f" Skipped {count:,}: {reason}." for reason, count in reading.skipped.items())
    summary = f"The glossary {name} ({made['id']}) has {len(entries):,} terms for {spec.name}.{skipped}"
    emit(made | {"reasons": reading.skipped}, as_json, lambda _: say(summary))


@glossaries.command("list")
def list_glossaries(tenant: TenantName = None, as_json: AsJson = False) -> None:
    """List the glossaries."""
    found = _admin("GET", "glossaries", tenant=tenant)
    rows = [
        (it["id"], it["name"], *each) for it in found["glossaries"] for each in it["entries"].items() or [("", 0)]
    ]
    emit(found, as_json, lambda _: table(("id", "name", "pair", "terms"), rows))


@glossaries.command()
def delete(
    glossary: Annotated[str, typer.Argument(help="Its name or id.")],
    tenant: TenantName = None,
    as_json: AsJson = False,
) -> None:
    """Delete a glossary."""
    deleted = _admin("POST", "glossaries/delete", glossary=glossary, tenant=tenant)
    emit(deleted, as_json, lambda _: say(f"Deleted {deleted['name']}."))
