"""Commands that report: `status`, `history`, `explain` and `versions`."""

from typing import Annotated, Any

import typer

from tunegate.cli.explanation import explain_decision
from tunegate.cli.options import AsJson, SystemName
from tunegate.cli.output import emit, figure, moment, say, table

app = typer.Typer()


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show each system's data, quality, drift and release."""
    emit(_ask("status"), as_json, _show_status)


@app.command()
def history(
    system: SystemName = None,
    limit: Annotated[int, typer.Option(help="How many of the latest.")] = 20,
    as_json: AsJson = False,
) -> None:
    """List past decisions, newest first."""
    emit(_ask("decisions", system=system, limit=limit), as_json, _show_history)


@app.command()
def explain(
    id: Annotated[int, typer.Argument(help="A decision's number, from 'history'.")], as_json: AsJson = False
) -> None:
    """Say what a decision predicted, what each option would cost, and what happened."""
    emit(_ask(f"decisions/{id}"), as_json, explain_decision)


@app.command()
def versions(system: SystemName = None, as_json: AsJson = False) -> None:
    """List a system's versions and releases."""
    emit(_ask("versions", system=system), as_json, _show_versions)


def _ask(route: str, **query: Any) -> Any:
    from tunegate.cli.client import Client

    return Client().admin("GET", route, **query)


def _show_status(report: dict[str, Any]) -> None:
    for name, system in report["systems"].items():
        mode = "paused" if system["paused"] else system["mode"]
        model = system["options"].get("model", system["kind"]) if system["kind"] != "external" else "external"
        unit = "rows" if "steps" in system else "pairs"
        say(f"{name}: {model}, release {system['release']['number']}, {system['pairs']:,} {unit}, {mode}")
        if activity := system["activity"]:
            say(f"Now {activity['doing']}" + (f" ({activity['done']:.0%})" if activity["done"] else ""))
        for id in system["awaiting"]:
            say(f"Decision {id} awaits 'tunegate approve'.")
        for id in system["jobs"]:
            say(f"A job waits for translators: 'tunegate jobs {id}' fetches it.")
        if (routing := system["routing"]) and (asked := routing["routed"] + routing["unknown"]):
            shares = f"{routing['unknown'] / asked:.0%}, against the usual {routing['usual_unknown']:.0%}"
            news = " A new topic may have come." * routing["new_topic"]
            say(f"Of the last day's {asked:,} texts with no domain, those like none are {shares}.{news}")
        if system["error"]:
            say(f"The last pass failed: {system['error']}")
        for part, fault in system["set_aside"].items():
            say(f"The {part} is set aside: {fault}.")
        if unmatched := system.get("unmatched", {}).get("labels"):
            say(f"{unmatched:,} labels came by id and wait for their rows. Send each again with its whole row.")
        if system["domains"]:
            headings = (
                "domain",
                "version",
                unit,
                "test",
                "new",
                "lacks",
                "weight",
                *system["quality"],
                "drift",
            )
            table(headings, (_domain_row(domain, system) for domain in system["domains"]))
        else:
            say("No feedback yet. Try 'tunegate import FILE'.")
        if steps := system.get("steps"):
            metrics = [*steps[next(reversed(steps))]]
            say()
            table(
                ("step", *metrics),
                ((step, *(figure(it.get(each), 1) for each in metrics)) for step, it in steps.items()),
            )
        say()
    for plugin, fault in report["set_aside"].items():
        say(f"The plugin {plugin} is set aside: {fault}.")
    for name, reason in report["unavailable"].items():
        say(f"{name} is not available. {reason}")
    for replica in report["replicas"]:
        for name, error in replica["errors"].items():
            say(f"{name} on replica {replica['replica']}: {error}")
    say(f"Replicas: {len(report['replicas'])}. Event log: {report['event_log']}.")


def _domain_row(name: str, system: dict[str, Any]) -> list[object]:
    domain, quality = system["domains"][name], system["quality"]
    counts = (domain[key] for key in ("pairs", "test", "new", "lacking"))
    scores = (f"{row[name]:.1f}" if name in row else None for row in quality.values())
    drift = domain["drift"] or {}
    keys = [key for key in ("js_2gram", "embedding_cosine") if key in drift] or [*drift][:2]
    shown = ", ".join(f"{key} {drift[key]:.2f}" for key in keys)
    return [name, domain["version"], *counts, f"{domain['weight']:.0%}", *scores, shown]


def _show_history(report: dict[str, Any]) -> None:
    rows = []
    for each in report["decisions"]:
        own = (each["outcome"] or {}).get("verdicts", {}).get(each["domain"])
        metric = own and next(iter(own["after"]))
        gain = own and f"{own['after'][metric] - own['before'][metric]:+.1f} {metric}"
        rows.append(
            (
                each["id"],
                moment(each["time"]),
                *(each[key] for key in ("system", "tactic", "domain", "state")),
                gain,
            )
        )
    table(("id", "time", "system", "tactic", "domain", "state", "gain"), rows)


def _show_versions(report: dict[str, Any]) -> None:
    rows = []
    for each in report["versions"]:
        metric, scores = next(iter(each["quality"].items()), ("", {}))
        quality = ", ".join(f"{domain} {score:.1f} {metric}" for domain, score in scores.items())
        serves = ", ".join(
            each["serves"] + ["any other domain"] * each["default"] + ["withdrawn"] * each.get("withdrawn", 0)
        )
        rows.append(
            (
                each["name"],
                each.get("tactic"),
                each.get("parent"),
                each.get("domain"),
                each.get("decision"),
                serves,
                quality,
            )
        )
    table(("version", "tactic", "parent", "trained on", "decision", "serves", "quality"), rows)
    say()
    table(("release", "reason"), ((each["number"], each["reason"]) for each in report["releases"]))
