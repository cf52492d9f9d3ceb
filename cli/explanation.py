"""A decision in plain words."""

from typing import Any

from tunegate.cli.output import moment, prices_of, say, table

_STATES = {
    "planned": "would be {action}",
    "queued": "is queued; follow it with 'tunegate explain {id}'",
    "declined": "was to wait (nop)",
    "advised": "was to advise {action}; {advice}",
    "awaiting": "is {action}, once you run 'tunegate approve {id}'",
    "superseded": "was {action}, but a later decision replaced it before it was approved",
    "running": "was {action}, which is running",
    "promoted": "was {action}, and the gate promoted the result",
    "rejected": "was {action}, and the gate rejected the result",
    "interrupted": "was {action}, but it was stopped before it ended",
    "pending": "was {action}. 'tunegate jobs {id}' fetches its file, and 'tunegate import' takes that back",
    "fulfilled": "was {action}, and the labels have come",
    "lapsed": "was {action}, but the labels never came",
    "reported": "was {action}, which its owner carried out",
    "failed": "failed: {error}",
}


def explain_decision(decision: dict[str, Any]) -> None:
    action = f"{decision['tactic']} on {decision['domain']}" if decision["domain"] else "to wait (nop)"
    advice = f"'tunegate adapt --tactic {decision['tactic']}' carries it out"
    if decision["served_elsewhere"]:
        advice = f"once you have done so, run 'tunegate systems retrained {decision['system']}'"
    name = f"Decision {decision['id']}" if decision["id"] else "The decision"
    summary = _STATES[decision["state"]].format(**decision, action=action, advice=advice)
    say(f"{name} for {decision['system']} ({moment(decision['time'])}) {summary}.")
    if decision["why"]:
        say(f"\nWhy: {decision['why']}")
    if decision["course"]:
        _course(decision)
    for prospect in [] if decision["course"] else decision["prospects"]:
        _prediction(prospect, decision["weights"])
    if len(decision["costs"]) > 1:
        _costs(decision)
    if decision["outcome"]:
        _outcome(decision["outcome"], decision["promoted"], bool(decision["course"]))


def _interval(forecast: list[float]) -> str:
    low, median, high = forecast
    return f"{median:+.1f} ({low:+.1f} to {high:+.1f})"


def _course(decision: dict[str, Any]) -> None:
    say("\nPredicted, with 90% intervals:")
    rows = [
        (f"nop, step {number}", *(f"{median:.1f} ({low:.1f} to {high:.1f})" for low, median, high in step.values()))
        for number, step in enumerate(decision["course"], 1)
    ]
    rows += [(f"gain of {it['tactic']}", *map(_interval, it["gain"].values())) for it in decision["prospects"]]
    table(("", *decision["course"][0]), rows)


def _prediction(prospect: dict[str, Any], weights: dict[str, float]) -> None:
    metric, gain = next(iter(prospect["gain"].items()))
    subject = f"{prospect['tactic']} from {prospect['parent']}"
    if prospect["exploring"]:
        say(f"\nAssumed for {subject}, with no prediction yet: {_interval(gain)} {metric}.")
        return
    say(f"\nPredicted for {subject}, with 90% intervals:")
    rows = (
        (
            domain,
            f"{weights[domain]:.0%}" if domain in weights else None,
            _interval(forecast),
            prospect["basis"][domain],
        )
        for domain, forecast in prospect["forecasts"][metric].items()
    )
    table(("domain", "weight", f"{metric} gain", "predictor"), rows)
    say(f"Weighted, and counted only where the gate would promote: {_interval(gain)} {metric}.")


def _costs(decision: dict[str, Any]) -> None:
    length = f" of {decision['step_seconds'] / 60:g} minutes" if decision["step_seconds"] else ""
    span = f"{decision['horizon']} steps{length}"
    say(f"\nExpected cost of each option over the next {span}, from Storm:")
    chances = {tactic: f"{chance:.0%}" for tactic, chance in decision["chances"].items()}
    times = {each["tactic"]: f"{each['seconds']:,.0f} s" for each in decision["prospects"]}
    rows = ((name, f"{cost:.2f}", times.get(name), chances.get(name)) for name, cost in decision["costs"].items())
    table(("option", "cost", "takes", "chance that it pays"), rows)
    say(f"Assumed prices: {prices_of(decision)}. Adaptations left in the budget: {decision['budget']}.")


def _outcome(outcome: dict[str, Any], promoted: list[str], is_stream: bool) -> None:
    say(f"\nWhat happened: {outcome['version']} took {outcome['seconds']:.0f} s to make. On the test sets:")
    rows, metric = [], ""
    for domain, verdict in outcome["verdicts"].items():
        metric = next(iter(verdict["after"]))
        before, after = verdict["before"][metric], verdict["after"][metric]
        refusal = verdict["objection"] or ("worse" if verdict["high"] < 0 else "not clearly better")
        result = "promoted" if domain in promoted else f"keeps {verdict['against']}: {refusal}"
        gain = _interval([verdict["low"], after - before, verdict["high"]])
        rows.append((domain, verdict["examples"], f"{before:.1f}", f"{after:.1f}", gain, result))
    table(("domain", "tests", f"{metric} before", "after", "gain", "result"), rows)
    if is_stream:
        [verdict] = outcome["verdicts"].values()
        say(", ".join(f"{it} {verdict['before'][it]:.1f} to {verdict['after'][it]:.1f}" for it in verdict["after"]))
    elif outcome["became_default"]:
        say(f"{outcome['version']} won on the pooled test sets too, so it also serves the domains that have none.")
    for convention in outcome["recipe"].get("style", ()):
        say(f"House style: {convention}")
    if outcome["recipe"].get("sampled_to_fit_time_cap"):
        say("The data was sampled to fit the time cap.")
