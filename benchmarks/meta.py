"""M1 and M2 beside their baselines: on tables held out of M2's rows, and on streams that it never saw.

python -m benchmarks.meta validate
python -m benchmarks.meta streams FOLDER CACHE

FOLDER holds streams/ and fraud/. CACHE keeps each stream's measurements, so that a run can go on.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from tunegate.fip.meta.generic import Generic, shipped, shipped_runs
from tunegate.fip.meta.history import Trained, error_at, landmarks, matrix, regressors
from tunegate.fip.meta.live import error_ahead
from tunegate.fip.meta.replay import Block, SameAsLast, compare, measure
from tunegate.fip.meta.specific import WARM_UP, Specific
from tunegate.plugins.meta.columns import read_columns

STREAMS = {
    "streams/electricity.csv.gz": None,
    "streams/airlines_2007.csv.gz": None,
    "streams/aws_spot_2022.csv.gz": "timestamp",
    "streams/noaa_weather.csv.gz": None,
    "streams/eeg_eye_state.csv.gz": None,
    "fraud/sparkov_drifting.parquet": "timestamp",
}
FOLDS = 5


def held_out():
    """Each run, with an M2 and a forest like the paper's that saw no row of its table."""
    tables = [[[row for row in run if row["spread"]] for run in runs] for runs in shipped_runs().values()]
    names = [name for name in regressors(tables[0][0][0]) if not name.startswith(("trees", "forest"))]
    names.remove("linear")
    for fold in range(FOLDS):
        seen = [run for number, runs in enumerate(tables) if number % FOLDS != fold for run in runs]
        rows = [row for run in seen for row in run]
        forest = RandomForestRegressor(20, max_depth=20, random_state=0)
        forest.fit(matrix(rows, names), [Trained(row, row["error"], None).level for row in rows])
        generic = Generic(seen)
        for run in (run for runs in tables[fold::FOLDS] for run in runs):
            yield run, generic, forest.predict(matrix(run, names))


def validate() -> None:
    misses, covered = defaultdict(list), defaultdict(list)
    for run, generic, papers in held_out():
        models = {"same as last": SameAsLast(), "M2": generic, "M1": Specific()}
        trained = [Trained(row, row["error"], row["units"]) for row in run]
        for at, row in enumerate(run):
            errors = {
                ("no model", "pymfe and a forest"): error_at(papers[at], row),
                ("no model", "the landmark"): error_at(landmarks([row])[0], row),
                ("no model", "M2"): generic.error(row, []),
            }
            for known, count in (
                ("the first", 1),
                ("the first 10", WARM_UP),
                ("all, 10 or more", max(at, WARM_UP)),
            ):
                for name, model in models.items():
                    if at >= count and (name != "M1" or count >= WARM_UP):
                        errors[known, name] = model.error(row, trained[:count])
            for key, error in errors.items():
                misses[key].append(abs(error - row["error"]) / row["spread"])
            if row["ahead"] is not None:
                low, _, high = error_ahead(row, [Trained(it, it["ahead"], None) for it in run[:at]], generic)
                own = "no" if not at else "1 to 9" if at < WARM_UP else "10 or more"
                covered[own].append(low <= row["ahead"] <= high)
    for (known, name), found in misses.items():
        print(f"| {known} | {name} | {len(found)} | {fmean(found):.4f} |")
    for own, found in covered.items():
        print(f"With {own} own models, the 90% interval held {np.mean(found):.0%} of {len(found)} errors.")


def cells(row: dict, *keys: tuple[str, str]) -> list[str]:
    beside = row.get("same_as_last", {})
    return [format(row[key], style) + (f" ({beside[key]:{style}})" if beside else "") for key, style in keys]


def streams(folder: Path, cache: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    tables = defaultdict(list)
    forecasts = ("error", ".4f"), ("time_error", ".0%")
    for file, time in STREAMS.items():
        name = Path(file).name.split(".")[0]
        if not (kept := cache / f"{name}.json").exists():
            kept.write_text(json.dumps(list(measure(*read_columns(folder / file, "target", time, 10_000), 200))))
        blocks = [Block(*each) for each in json.loads(kept.read_text())]
        for rule, either_way in (("a fall", False), ("a change", True)):
            rows = compare(blocks, shipped(), either_way)
            never = {row["share"]: f"{row['accuracy']:.0%}" for row in rows if row["predictor"] == "never"}
            for row in (row for row in rows if row["share"] and row["predictor"] != "never"):
                line = [name, row["predictor"], *cells(row, *forecasts, ("accuracy", ".0%")), never[row["share"]]]
                line += [f"{row['avoided']:.0%}", f"{row['needless']}, {row['missed']}"]
                tables[f"{rule} of {row['share']:.0%}"].append(line)
        always = [cell for row in rows if not row["share"] for cell in cells(row, *forecasts)]
        tables["always"].append([name, *always])
        errors = (f"{blocks[at].error:.3f}" for at in (0, WARM_UP - 1, -1))
        spent = (
            f"{sum(each):.1f}" for each in zip(*((it.seconds, it.feature_seconds) for it in blocks), strict=True)
        )
        tables["costs"].append([name, *errors, *spent])
    for title, lines in tables.items():
        print(f"\n{title}", *(f"| {' | '.join(line)} |" for line in lines), sep="\n")


if __name__ == "__main__":
    {"validate": validate, "streams": streams}[sys.argv[1]](*map(Path, sys.argv[2:]))
