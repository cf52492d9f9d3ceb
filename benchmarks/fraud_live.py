"""Runs a table of transactions through a real server, a week at a time, with labels a week late.

python -m benchmarks.fraud_live TABLE.parquet

The loop runs by itself, with the default settings but for a shorter pause after labels have come.
"""

import argparse
import json
import tempfile
import threading
import time
from pathlib import Path

import pandas as pd

from tests.support.processes import Tunegate, eventually

_FIRST_WEEKS = 8
_ROWS_A_REQUEST, _LABELS_A_REQUEST = 500, 10_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    table = pd.read_parquet(parser.parse_args().table)
    week = (table.timestamp - table.timestamp[0].normalize()).dt.days // 7
    weeks = [json.loads(rows.to_json(orient="records", date_format="iso")) for _, rows in table.groupby(week)]
    with (
        tempfile.TemporaryDirectory() as folder,
        Tunegate(Path(folder), "[loop]\nsettle_seconds = 1.5\n") as server,
    ):
        table[week < _FIRST_WEEKS].to_parquet(first := Path(folder, "first.parquet"))
        server.json("systems", "add", "fraud", first, "--label", "target", "--time", "timestamp")
        server.serve()
        answers, stop = [], threading.Event()

        def post(route: str, rows: list[dict]):
            answers.append(
                (answer := server.request("POST", f"/systems/fraud/{route}", json={"rows": rows})).is_success
            )
            return answer.json()

        def keep_asking() -> None:
            while not stop.wait(0.05):
                post("predict", [{**weeks[0][0], "timestamp": None}])

        (asking := threading.Thread(target=keep_asking)).start()
        try:
            for number, rows in enumerate(weeks[_FIRST_WEEKS:], _FIRST_WEEKS):
                parts = [
                    post("predict", rows[at : at + _ROWS_A_REQUEST]) for at in range(0, len(rows), _ROWS_A_REQUEST)
                ]
                flagged = pd.Series([each["flagged"] for part in parts for each in part["predictions"]])
                fpr, tpr = 100 * flagged.groupby([row["target"] for row in rows]).mean()
                decided = ""
                if number > _FIRST_WEEKS:
                    sent = time.time()
                    for at in range(0, len(weeks[number - 1]), _LABELS_A_REQUEST):
                        post("labels", weeks[number - 1][at : at + _LABELS_A_REQUEST])
                    decided = _outcome(server, sent)
                print(
                    f"week {number + 1}: {parts[-1]['version']} TPR {tpr:.1f} FPR {fpr:.2f} {decided}", flush=True
                )
        finally:
            stop.set()
            asking.join()
        print(f"{len(answers):,} requests, {answers.count(False)} failed")


def _outcome(server: Tunegate, since: float) -> str:
    def ended() -> list[dict]:
        return [
            each for each in server.decisions("declined", "promoted", "rejected", "failed") if each["time"] > since
        ]

    return ", ".join(f"{it['tactic']} {it['state']}" for it in eventually(ended, 300) if it["tactic"] != "nop")


if __name__ == "__main__":
    main()
