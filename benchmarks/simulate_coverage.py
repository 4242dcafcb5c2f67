"""Print the tables of docs/uncertainty.md: coverage, width and power, and the gate's errors.

Usage: python benchmarks/simulate_coverage.py [SAMPLES]
"""

import sys
from pathlib import Path

import numpy as np

import fastroc

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
import populations
import simulation

SAMPLES = int(sys.argv[1]) if len(sys.argv) > 1 else 4000
AIMS = {20: 0.9, 50: 0.9, 100: 0.9, 200: 0.93}  # of the coverage, by the size of the smaller class
POPULATIONS = (*populations.REAL, *populations.MADE)


def print_table(*rows):
    print()
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def summary_row(size, kind, found):
    cells = [cell for (_, own, *what), cell in found.items() if (own, what[0]) == (size, kind)]
    coverage, plain, width, power, plain_power, _ = np.array(cells).T
    row = [size, kind]
    for shares in coverage, plain:
        row.append(f"{np.median(shares):.1%}, {np.sum(shares < AIMS[size])} of {len(cells)}")
    powers = f"{power.mean():.0%}, {plain_power.mean():.0%}" if kind == "difference" else ""
    return [*row, f"{np.median(width):.2f}", powers]


def print_intervals():
    found = {
        (make.__name__, size, *what): cell
        for make in POPULATIONS
        for size in AIMS
        for what, cell in simulation.cells(make, size, SAMPLES).items()
    }
    header = "Size", "Interval of", "Coverage, misses", "Plain t", "Width", "Power, plain t's"
    print_table(
        header, *(summary_row(s, kind, found) for kind in ("value", "difference") for s in AIMS)
    )
    misses = [
        [*what, f"{cell.coverage:.1%}", f"{cell.plain_coverage:.0%}", f"{cell.warned:.0%}"]
        for what, cell in found.items()
        if cell.coverage < AIMS[what[1]]
    ]
    print_table(("Population", "Size", "Of", "Figure", "Coverage", "Plain t", "Noted"), *misses)
    widths = [
        [figure]
        + [
            f"{np.median([found[m.__name__, 100, kind, figure].width for m in POPULATIONS]):.2f}"
            for kind in ("value", "difference")
        ]
        for figure in simulation.FIGURES
    ]
    print_table(("Width at 100", "Value", "Difference"), *widths)


def print_gates():
    runs, figures = SAMPLES // 10, ["average_precision", "fpr@threshold=0.3"]
    rows = simulation.draw(np.random.default_rng(99), 20_000_000, simulation.GATED_AUC)
    truths = fastroc.evaluate(**rows, figures=figures, level=None).table["value"].to_pylist()
    cases = {
        "auc, average_precision": {},
        "precision, F1, MCC": {
            "figures": [f"{m}@threshold=0.3" for m in ("precision", "f1", "mcc")]
        },
        "ks, log_loss, recall@fpr": {"figures": ["ks", "log_loss", "recall@fpr=0.1"]},
        "minimum": {"figures": figures[0], "minimum": {figures[0]: truths[0]}},
        "maximum": {"figures": figures[1], "maximum": {figures[1]: truths[1]}},
    }
    shares = (
        [name, *(f"{simulation.false_alarms(runs, d, **case):.1%}" for d in simulation.DESIGNS)]
        for name, case in cases.items()
    )
    print_table(("False alarms", *simulation.DESIGNS), *shares)
    print(f"One worse slice caught: {simulation.caught(runs // 20):.0%}")


if __name__ == "__main__":
    print_intervals()
    print_gates()
