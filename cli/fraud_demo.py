"""`demo fraud`: a classifier that meets drift, on a real server and simulated transactions."""

from typing import Any

from tunegate.cli.client import Client
from tunegate.cli.explanation import explain_decision
from tunegate.cli.fraud_stream import as_csv, transactions
from tunegate.cli.output import say
from tunegate.cli.throwaway import throwaway_server
from tunegate.core import NOP, TunegateError

_USUAL, _LATER = ("electronics", "travel"), ("gift cards", "fuel")
_FIRST_WEEKS = 4
_SCHEDULE = [_USUAL] * (_FIRST_WEEKS + 2) + [_LATER] * 5
_SETTINGS = """
[systems.fraud]
kind = "classifier"
table = "history.csv"
label = "fraud"
time = "time"
step = "1w"
"""


def run_demo(narrate: bool) -> dict[str, Any]:
    tell = say if narrate else lambda _: None
    weeks, report = transactions(_SCHEDULE), []
    history = [row for week in weeks[:_FIRST_WEEKS] for row in week]
    tell(f"== Training a fraud classifier on {len(history):,} simulated transactions, in a throw-away home.")
    tell("Its SLA: catch 70% of fraud, and flag at most 1% of the rest. Labels come a week late.\n")
    with throwaway_server([], {"tunegate.toml": _SETTINGS, "history.csv": as_csv(history)}) as client:
        client.admin("POST", "pause")  # each pass is asked for, to keep in step with the story
        for number, week in enumerate(weeks[_FIRST_WEEKS:], _FIRST_WEEKS):
            if _SCHEDULE[number] != _SCHEDULE[number - 1]:
                tell(f"\n== The fraudsters move from {' and '.join(_USUAL)} to {' and '.join(_LATER)}.\n")
            report.append(_served(client, week) | {"week": number + 1})
            if number > _FIRST_WEEKS:
                client.call("POST", "/systems/fraud/labels", {"rows": weeks[number - 1]})
            decision = report[-1]["decision"] = client.outcome_of(client.admin("POST", "adapt"))
            if decision["error"]:
                raise TunegateError(decision["error"])
            line = "Week {week}: {version} caught {tpr:.0f}% of fraud, and flagged {fpr:.1f}% of the rest."
            tell(f"{line.format(**report[-1])} Decision: {decision['tactic']}.")
            if narrate and decision["tactic"] != NOP:
                say()
                explain_decision(decision)
                say()
    tell("\n== Done, and the home is deleted. For your own table: tunegate systems add --help.")
    return {"weeks": report}


def _served(client: Client, week: list[dict[str, Any]]) -> dict[str, Any]:
    unlabelled = [{name: cell for name, cell in row.items() if name != "fraud"} for row in week]
    answer = client.call("POST", "/systems/fraud/predict", {"rows": unlabelled})

    def flagged(label: int) -> float:
        flags = [
            it["flagged"] for it, row in zip(answer["predictions"], week, strict=True) if row["fraud"] == label
        ]
        return float(100 * sum(flags) / len(flags))

    return {"version": answer["version"], "tpr": flagged(1), "fpr": flagged(0)}
