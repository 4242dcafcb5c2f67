"""Draw docs/images/speed.png from a run's results:

python -m pytest benchmarks --benchmark-json results.json
python benchmarks/chart.py results.json
"""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure
from racing import duration

PANELS = {
    "`roc_auc`, 10M rows, float64, 50% positives": "Exact AUC of 10 million rows in memory",
    "`eval --only auc --memory 512MiB`, 50M rows of Parquet": "50 million rows of Parquet",
}
NAMES = {"np.sort": "np.sort alone", "Polars and rapidstats": "Polars + rapidstats"}
LEFT_OUT = ("one thread", "default figures", "decoding alone")

races = [each["extra_info"] for each in json.loads(Path(sys.argv[1]).read_text())["benchmarks"]]
seconds = {race["work"]: race["seconds"] for race in races if race}
figure = Figure(figsize=(7.5, 4), layout="constrained")
for ax, (work, title) in zip(figure.subplots(2, height_ratios=[2, 1]), PANELS.items(), strict=True):
    times = {NAMES.get(name, name): t for name, t in seconds[work].items() if name not in LEFT_OUT}
    names = sorted(times, key=times.get, reverse=True)
    colours = ["#0072b2" if name == "fastroc" else "#b4bac2" for name in names]
    bars = ax.barh(names, [times[name] for name in names], 0.7, color=colours)
    ax.bar_label(bars, [duration(times[name]) for name in names], padding=4)
    ax.set_title(f"{title}, 2 cores", loc="left", fontsize=11, fontweight="bold")
    ax.set(xticks=[], xlim=(0, 1.1 * max(times.values())))
    ax.tick_params(length=0)
    ax.spines[["top", "right", "bottom"]].set_visible(False)
figure.savefig(Path(__file__).parent.parent / "docs" / "images" / "speed.png", dpi=110)
