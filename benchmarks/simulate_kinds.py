"""Print the coverage that docs/kinds.md gives. A share in brackets is of samples with an interval.

Usage: python benchmarks/simulate_kinds.py [SAMPLES]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from simulated_kinds import classes, coverage, money, queries, tasks

SAMPLES = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
CASES = {
    "5 tasks of 30 positives": (tasks(5, 0.1), 300),
    "14 tasks of 200 positives": (tasks(14, 0.1), 2000),
    "50 tasks of 30 positives": (tasks(50, 0.05), 600),
    "3 classes in 100 rows": (classes(3), 100),
    "10 classes in 1,000 rows": (classes(10), 1000),
    "50 classes in 1,000 rows": (classes(50), 1000),
    "30 queries": (queries(20), 600),
    "300 queries": (queries(20), 6000),
    "500 payments, calibrated": (money(0), 500),
    "5,000 payments, calibrated": (money(0), 5000),
    "500 payments, overrated": (money(0.7), 500),
    "5,000 payments, overrated": (money(0.7), 5000),
}


def cell(shown, holds):
    return "none" if not shown else f"{holds:.1%}" + f" ({shown:.0%})" * (shown < 0.995)


if __name__ == "__main__":
    print("| Case | Figure | Values | Differences |\n|---|---|---|---|")
    for name, (kind, rows) in CASES.items():
        for figure, found in coverage(kind, rows, SAMPLES).items():
            print(
                f"| {name} | {figure} | {' | '.join(cell(*each) for each in found)} |", flush=True
            )
